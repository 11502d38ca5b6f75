/**
 * Entries in the `lasting` area stay until removed. Those in `expiring` also go with age.
 * Those in `queue` stay until removed, and can be handed out with `take`.
 * The `history` area is bounded, and drops its oldest entries. Using it does not create the others.
 */
export type StoreArea = 'lasting' | 'expiring' | 'queue' | 'history';

/** How many entries a log of the `history` area keeps. */
export const HISTORY_LOG_LENGTH = 256;

export interface StoreEntry {
  /** Above 0, and higher than that of every earlier entry in the area. */
  readonly revision: number;
  readonly data: Uint8Array;
}

export interface TakenEntry extends StoreEntry {
  /** For `settle`, by any process. */
  readonly receipt: string;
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
  /** The log's newest entry. */
  last(area: StoreArea, key: string): Promise<StoreEntry | undefined>;
  /**
   * The log's next entries above `after`, in order: a few MiB at most, and none only at the log's end.
   * One call costs as much as several of `next`, so it is for long logs.
   */
  read(area: StoreArea, key: string, after: number): Promise<StoreEntry[]>;
  /**
   * Removes the entry that was given this revision, if it is still there. Remove a log's entries oldest first,
   * or NATS 2.9 loses track of its ends. A queue's may go in any order, if it is then only counted and taken from.
   * Unlike `trim`, it can be undone by a lone 2.9 server that crashes within a minute.
   */
  remove(area: StoreArea, revision: number): Promise<void>;
  /** Removes the log's entries with a revision below `before`, or all of them. */
  trim(area: StoreArea, key: string, before?: number): Promise<void>;
  /** The keys of the logs that hold entries and start with `prefix` and a dot. */
  keys(area: StoreArea, prefix: string): Promise<string[]>;
  /** How many entries each log that `keys` would list holds, taken ones included. */
  counts(area: StoreArea, prefix: string): Promise<Record<string, number>>;
  /** Removes every log that `keys` would list. */
  removeAll(area: StoreArea, prefix: string): Promise<void>;
  /** Appends to a log of the `queue` area whatever it holds, and gives the new revision. */
  enqueue(key: string, data: Uint8Array): Promise<number>;
  /**
   * Up to `most` of the oldest entries of that `queue` log which nobody holds, without waiting for new ones.
   * The caller holds them for `leaseMs`, which must be the same for all callers; then they are handed out again.
   * Rarely, an entry is handed out twice, only by a later call, or under a new revision.
   */
  take(key: string, most: number, leaseMs: number): Promise<TakenEntry[]>;
  /** Removes a taken entry (`done`), or lets it be taken again at once (`again`). */
  settle(receipt: string, outcome: 'done' | 'again'): Promise<void>;
  /** Appends to a log of the `history` area whatever it holds, and gives the new revision. */
  record(key: string, data: Uint8Array): Promise<number>;
  /** The store's own wall clock in ms, which all processes share whatever theirs say. Reading it uses `area`. */
  now(area?: 'expiring' | 'history'): Promise<number>;
}

export type StoreMethod = Exclude<keyof Store, 'maxEntryBytes'>;

const STORE_METHODS: Record<StoreMethod, true> = {
  append: true,
  next: true,
  trim: true,
  keys: true,
  removeAll: true,
  last: true,
  read: true,
  remove: true,
  counts: true,
  enqueue: true,
  take: true,
  settle: true,
  record: true,
  now: true,
};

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
