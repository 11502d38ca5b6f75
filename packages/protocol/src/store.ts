/** Entries in the `lasting` area stay until removed. Those in `expiring` also go with age. */
export type StoreArea = 'lasting' | 'expiring';

export interface StoreEntry {
  /** Above 0, and higher than that of every earlier entry in the area. */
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
  append(area: StoreArea, key: string, data: Uint8Array, after: number): Promise<number | undefined>;
  /** The log's first entry with a revision above `after`. */
  next(area: StoreArea, key: string, after: number): Promise<StoreEntry | undefined>;
  /** Removes the log's entries with a revision below `before`, or all of them. */
  trim(area: StoreArea, key: string, before?: number): Promise<void>;
  /** The keys of the logs that hold entries and start with `prefix` and a dot. */
  keys(area: StoreArea, prefix: string): Promise<string[]>;
  /** Removes every log that `keys` would list. */
  removeAll(area: StoreArea, prefix: string): Promise<void>;
}

export type StoreMethod = Exclude<keyof Store, 'maxEntryBytes'>;

const STORE_METHODS: Record<StoreMethod, true> = { append: true, next: true, trim: true, keys: true, removeAll: true };

/** A store that hands every call to `call`, for retrying it or relaying it to another process. */
export function forwardingStore(
  maxEntryBytes: () => number,
  call: (method: StoreMethod, args: unknown[]) => Promise<unknown>,
): Store {
  const methods = Object.keys(STORE_METHODS).map((method) => [
    method,
    (...args: unknown[]) => call(method as StoreMethod, args),
  ]);
  return Object.defineProperty(Object.fromEntries(methods), 'maxEntryBytes', { get: maxEntryBytes });
}
