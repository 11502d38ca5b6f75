const SHORTEST_WINDOW = 20_000;
const SHORTEST_MEASUREMENT = 1500;
/** The window spans this many of the longest pauses between completions, and needs at least the lesser number. */
const PAUSES_IN_WINDOW = 6;
const PAUSES_NEEDED = 2;
/** A count that has stood still for twice as long as it usually does, and for this long, has stalled. */
const SHORTEST_STALL = 3000;
/** After a long wait for the first completions, so much is needed to tell steady work from a first wave. */
const LONGEST_WARM_UP = 10_000;
/** Readings further apart than this do not show when the work was done. */
const LONGEST_STEP = 5000;
const RISES_KEPT = 2000;

/** The count rose by `amount` between two readings. */
interface Rise {
  readonly from: number;
  readonly to: number;
  readonly amount: number;
}

/** The area under a Hann window of area 1, up to `share` of its width. */
function weightUpTo(share: number): number {
  const x = Math.max(0, Math.min(1, share));
  return x - Math.sin(2 * Math.PI * x) / (2 * Math.PI);
}

/**
 * How fast a count of finished jobs rises.
 *
 * Equal jobs finish in waves, so a plain window holds now one wave more and now one less. This one is several waves
 * wide, and fades towards both ends, so that a wave which enters or leaves it barely moves the result.
 */
export class RateMeter {
  #rises: Rise[] = [];
  #first = 0;
  #last: { readonly at: number; readonly count: number } | undefined;

  add(at: number, count: number): void {
    const last = this.#last;
    this.#last = { at, count };
    // A count that falls has started again, as when a durable task is replayed.
    if (!last || count < last.count || at - last.at > LONGEST_STEP) {
      this.#rises = [];
      this.#first = at;
    } else if (count > last.count && at > last.at) {
      if (this.#rises.push({ from: last.at, to: at, amount: count - last.count }) > RISES_KEPT) this.#rises.shift();
    } else if (count > last.count) this.#last = last;
  }

  /** `undefined` until enough has been seen, and while nothing finishes. */
  get perSecond(): number | undefined {
    const [first] = this.#rises;
    const now = this.#last?.at ?? 0;
    if (!first || now - first.to < Math.min(LONGEST_WARM_UP, first.from - this.#first)) return undefined;
    const pause = this.#usualPause(now);
    if (this.#idle > Math.max(SHORTEST_STALL, 2 * pause)) return undefined;
    const seen = now - Math.max(this.#first, first.to - pause);
    // An unusual pause may be the first of many, and its length is not known yet.
    const needed =
      this.#idle > 1.5 * pause ? PAUSES_IN_WINDOW * this.#idle : PAUSES_NEEDED * (pause + first.to - first.from);
    if (pause === 0 || seen < Math.max(SHORTEST_MEASUREMENT, needed)) return undefined;
    const width = Math.min(seen, Math.max(SHORTEST_WINDOW, PAUSES_IN_WINDOW * pause));
    const upTo = (at: number): number => weightUpTo(1 - (now - at) / width);
    const weighted = ({ from, to, amount }: Rise): number => (amount * (upTo(to) - upTo(from))) / (to - from);
    return 1000 * this.#rises.reduce((sum, rise) => sum + weighted(rise), 0) || undefined;
  }

  /** How many ms `remaining` jobs will take. Those under way have been running since the last ones finished. */
  timeLeft(remaining: number): number | undefined {
    const rate = this.perSecond;
    const ms = rate && (1000 * remaining) / rate - this.#idle;
    return ms !== undefined && ms > 0 ? ms : undefined;
  }

  get #idle(): number {
    return (this.#last?.at ?? 0) - (this.#rises.at(-1)?.to ?? 0);
  }

  /** The longest time between two rises, as far back as a window of that many pauses would reach. */
  #usualPause(now: number): number {
    const rises = this.#rises;
    let longest = 0;
    for (let at = rises.length - 1; at > 0; at--) {
      const { to } = rises[at] as Rise;
      if (now - to > Math.max(SHORTEST_WINDOW, PAUSES_IN_WINDOW * Math.max(longest, this.#idle))) break;
      longest = Math.max(longest, to - (rises[at - 1] as Rise).to);
    }
    return longest;
  }
}
