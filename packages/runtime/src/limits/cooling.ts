import type { CoolingGroup } from './records.js';

/** How finely an origin times its own permits, and how finely it tells others, as parts of the longest wait. */
const OWN_STEPS = 1000;
const STORED_STEPS = 32;

/** Rounds times up so that few groups are left, however many there were. */
export function coarsened(groups: readonly CoolingGroup[]): CoolingGroup[] {
  const sorted = groups.toSorted(([one], [other]) => one - other);
  const span = (sorted.at(-1)?.[0] ?? 0) / STORED_STEPS;
  const merged: CoolingGroup[] = [];
  let firstOfGroup = Number.NEGATIVE_INFINITY;
  for (const [ms, count] of sorted) {
    const joins = ms - firstOfGroup <= span;
    if (!joins) firstOfGroup = ms;
    merged.push([Math.ceil(ms), count + (joins ? (merged.pop() as CoolingGroup)[1] : 0)]);
  }
  return merged;
}

export function countOf(groups: readonly CoolingGroup[]): number {
  return groups.reduce((sum, [, count]) => sum + count, 0);
}

/** The permits of a rate limit that have been used, by the time at which each is free again. */
export class Cooling {
  /** Earliest first. */
  readonly #groups: { readonly until: number; count: number }[] = [];
  #size = 0;

  get nextFreeAt(): number | undefined {
    return this.#groups[0]?.until;
  }

  sizeAt(now: number): number {
    while ((this.nextFreeAt ?? Number.POSITIVE_INFINITY) <= now) this.#size -= this.#groups.shift()?.count ?? 0;
    return this.#size;
  }

  freeBy(time: number): number {
    let count = 0;
    for (const group of this.#groups) {
      if (group.until > time) break;
      count += group.count;
    }
    return count;
  }

  /** Gives the time at which the permit is free, by which `remove` finds it. */
  add(startedBy: number, per: number): number {
    const step = per / OWN_STEPS;
    const until = Math.ceil((startedBy + per) / step) * step;
    const before = this.#groups.findLastIndex((group) => group.until <= until);
    const same = this.#groups[before];
    if (same?.until === until) same.count++;
    else this.#groups.splice(before + 1, 0, { until, count: 1 });
    this.#size++;
    return until;
  }

  /** Does nothing if the permit has come free. */
  remove(until: number, now: number): void {
    const at = until > now ? this.#groups.findLastIndex((group) => group.until === until) : -1;
    const group = this.#groups[at];
    if (!group) return;
    if (--group.count === 0) this.#groups.splice(at, 1);
    this.#size--;
  }

  /** For a holder's entry. Until its lease ends, any permit's time may still move by as much as the lease. */
  storedAt(now: number, leaseMs: number): CoolingGroup[] {
    const lasting = this.#groups.filter(({ until }) => until - now > 2 * leaseMs);
    return coarsened(lasting.map(({ until, count }) => [until - now + leaseMs, count]));
  }
}
