import type { Clock } from '@rekindle/core';
import { countOf } from './cooling.js';
import type { CoolingGroup, Holder, LimitKind } from './records.js';

/** The most by which two readings of the store's clock are taken to disagree. */
const CLOCK_ERROR = 2000;

/**
 * One version of another holder's entry. Its age is counted on this process's steady clock from when it was first read,
 * which is never before it was written. So no two clocks need agree, and a lease never ends here before it does there.
 */
export class OtherHolder {
  readonly entry: Holder;
  /** It has written since this process first read of it, so it is no leftover of one that died. */
  readonly wasRenewed: boolean;
  /** Once its lease is over: the most attempts of its that nodes can still be running. */
  running: number;
  readonly #clock: Pick<Clock, 'now'>;
  readonly #readAt: number;
  readonly #ageWhenRead: number;
  readonly #holdUntil: number;

  /** `storeTime` is given for an entry that was there before this process came, and may be of any age. */
  constructor(entry: Holder, clock: Pick<Clock, 'now'>, earlier?: OtherHolder, storeTime = entry.writtenAt) {
    this.entry = entry;
    this.wasRenewed = earlier !== undefined;
    this.running = entry.concurrencyLimit?.share ?? 0;
    this.#clock = clock;
    this.#readAt = clock.now();
    this.#ageWhenRead = Math.max(0, storeTime - entry.writtenAt - CLOCK_ERROR);
    // A renewal may be read long after it was written, and must not lengthen the hold.
    const isSameHold = earlier !== undefined && earlier.entry.holdSince === entry.holdSince;
    this.#holdUntil = isSameHold ? earlier.#holdUntil : this.#readAt + entry.holdMs - this.#ageWhenRead;
  }

  get knownFor(): number {
    return this.#clock.now() - this.#readAt;
  }

  get hasLease(): boolean {
    return this.knownFor < this.entry.leaseMs;
  }

  get holdMs(): number {
    return Math.max(0, this.#holdUntil - this.#clock.now());
  }

  /** Its permits of the rate limit that are not free yet, as if its lease were over. */
  get cooling(): CoolingGroup[] {
    const { rateLimit, leaseMs } = this.entry;
    if (!rateLimit) return [];
    const age = this.#age;
    const usedLast: CoolingGroup = [
      leaseMs + (rateLimit.limit?.per ?? 0),
      rateLimit.share - countOf(rateLimit.cooling),
    ];
    return [...rateLimit.cooling, usedLast].flatMap(([ms, count]) =>
      ms > age && count > 0 ? [[ms - age, count]] : [],
    );
  }

  /** Whether nothing of it would be left to mind once its lease is over. */
  get isSpent(): boolean {
    return this.entry.leaseMs <= this.#age && this.running + this.holdMs + this.cooling.length === 0;
  }

  /** How many permits must be left to it. */
  shareOf(kind: LimitKind): number {
    if (this.hasLease) return this.entry[kind]?.share ?? 0;
    return kind === 'rateLimit' ? countOf(this.cooling) : this.running;
  }

  get #age(): number {
    return this.#ageWhenRead + this.knownFor;
  }
}
