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
  /** The broker would not let this process reconnect, and has not `forMs`. The transport goes on trying. */
  | { readonly type: 'denied'; readonly reason: string; readonly forMs: number };

/** A message's bytes, whole or in parts that arrive joined. */
export type MessageData = Uint8Array | readonly Uint8Array[];

export function partsOf(data: MessageData): readonly Uint8Array[] {
  return ArrayBuffer.isView(data) ? [data] : data;
}

/**
 * At-most-once publish and subscribe on literal subjects. Publishers hear their own messages, and
 * never from inside `publish`. A publisher must not change the bytes afterwards.
 */
export interface Transport {
  /** The most bytes that one `publish` takes. */
  readonly maxPayload: number;
  /** To the broker and back, as last measured. A transport that does not measure it counts as fast. */
  readonly roundTripMs?: number;
  /** Never throws. While disconnected, or after `close`, the message is dropped. */
  publish(subject: string, data: MessageData): void;
  /** Returns the function that unsubscribes. A message's bytes last only until `onMessage` returns. */
  subscribe(subject: string, onMessage: (data: Uint8Array) => void): () => void;
  /** Publishes an empty message, and reports `no-listener` if it reached nobody. */
  probe(subject: string): void;
  /** Returns the function that stops listening. */
  onEvent(listener: (event: TransportEvent) => void): () => void;
  /** Resolves once the broker has all that was published, or as soon as it proves out of reach. */
  flush(): Promise<void>;
  close(): Promise<void>;
}
