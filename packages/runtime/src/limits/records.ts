/* The stored state of one key's limits. Times are in ms, and count from when the holder wrote its entry. */

export type LimitKind = 'concurrencyLimit' | 'rateLimit';

/** A limit is `jobs` permits. One can be used again `per` ms after a start or, if `per` is 0, when its attempt ends. */
export interface Limit {
  readonly jobs: number;
  readonly per: number;
}

/** So many permits of a rate limit have been used, and are free again after `ms`. */
export type CoolingGroup = readonly [ms: number, count: number];

/** What a holder has of one limit, and what it would like. */
export interface Claim {
  /** Absent while another holder has a different one for the key. */
  readonly limit?: Limit | undefined;
  /** How many permits the others must leave to it. */
  readonly share: number;
  /** Those of them that it cannot use again within its lease. The rest it may use until the lease ends. */
  readonly cooling: readonly CoolingGroup[];
  /** How many runs have the limit, and how many of those use it just now. */
  readonly runs: number;
  readonly activeRuns: number;
  /** Its jobs wait for permits. */
  readonly isWaiting: boolean;
  /** Grows with the permits that each of its runs has had. */
  readonly served: number;
}

/** An origin that uses the key, or what one has left behind. */
export interface Holder extends Readonly<Partial<Record<LimitKind, Claim>>> {
  readonly id: string;
  readonly origin: string;
  /** Rises with each of its writes. */
  readonly version: number;
  /** By the store's clock. */
  readonly writtenAt: number;
  /** It lets no job start after this, unless it has written again. */
  readonly leaseMs: number;
  /** An error's `retryAfter` holds the key back for this long. */
  readonly holdMs: number;
  /** The version that first told of that hold. */
  readonly holdSince?: number;
  /** Set if it stands for a durable task's attempts, which ran on when their owner let the task go. */
  readonly leftRunning?: { readonly task: string; readonly nodes: readonly string[] };
}

export interface LedgerRecord {
  /** Counts the writes. */
  readonly serial: number;
  readonly holders: readonly Holder[];
}

export const NO_CLAIM: Claim = { share: 0, cooling: [], runs: 0, activeRuns: 0, isWaiting: false, served: 0 };

export function isSameLimit(one: Limit | undefined, other: Limit | undefined): boolean {
  return one?.jobs === other?.jobs && one?.per === other?.per;
}
