/** What a transport reports besides messages. */
export type TransportEvent =
  /** Nothing was subscribed to a subject given to `probe`. */
  | { readonly type: 'no-listener'; readonly subject: string }
  | { readonly type: 'disconnected' }
  /** Connected again, with every subscription restored. */
  | { readonly type: 'reconnected' }
  /** A server left the cluster, so its clients are about to reconnect elsewhere. */
  | { readonly type: 'server-removed' }
  /** The broker refused something, such as a subject that this user may not use. */
  | { readonly type: 'refused'; readonly reason: string }
  /** The connection ended for good without `close`, for example because its credential was revoked. */
  | { readonly type: 'lost'; readonly reason: string };

/**
 * At-most-once publish and subscribe on literal subjects. Publishers hear their own messages, and
 * never from inside `publish`. Neither side may change the bytes afterwards.
 */
export interface Transport {
  /** The most bytes that one `publish` takes. */
  readonly maxPayload: number;
  /** Never throws. While disconnected, or after `close`, the message is dropped. */
  publish(subject: string, data: Uint8Array): void;
  /** Returns the function that unsubscribes. */
  subscribe(subject: string, onMessage: (data: Uint8Array) => void): () => void;
  /** Publishes an empty message, and reports `no-listener` if it reached nobody. */
  probe(subject: string): void;
  /** Returns the function that stops listening. */
  onEvent(listener: (event: TransportEvent) => void): () => void;
  /** Resolves once the broker has all that was published, or as soon as it proves out of reach. */
  flush(): Promise<void>;
  close(): Promise<void>;
}

/** Entries on the `lasting` shelf stay until removed. Those on `expiring` also go with age. */
export type Shelf = 'lasting' | 'expiring';

export interface StoreEntry {
  /** Above 0, and higher than that of every earlier entry on the shelf. */
  readonly revision: number;
  readonly data: Uint8Array;
}

/**
 * Append-only logs, named by keys of dot-separated subject tokens.
 *
 * Calls reject with a `GridError`: only `STORE_UNAVAILABLE` may pass by itself, and after it a write
 * may or may not have happened. Others, such as `NO_JETSTREAM` and `STORE_FULL`, need an operator.
 */
export interface Store {
  /** The most bytes that one `append` takes. */
  readonly maxEntryBytes: number;
  /**
   * Appends if the log's last revision is `after` (0 for an empty log), and gives the new revision.
   * Gives `undefined` if the log has moved on.
   */
  append(shelf: Shelf, key: string, data: Uint8Array, after: number): Promise<number | undefined>;
  /** The log's first entry with a revision above `after`. */
  next(shelf: Shelf, key: string, after: number): Promise<StoreEntry | undefined>;
  /** Removes the log's entries with a revision below `before`, or all of them. */
  trim(shelf: Shelf, key: string, before?: number): Promise<void>;
  /** The keys of the logs that hold entries and start with `prefix` and a dot. */
  keys(shelf: Shelf, prefix: string): Promise<string[]>;
  /** Removes every log that `keys` would list. */
  removeAll(shelf: Shelf, prefix: string): Promise<void>;
}
