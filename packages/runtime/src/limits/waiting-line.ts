/** So that a higher priority starves nobody. */
const LOWER_PRIORITY_WINS_EVERY = 4;

/** Runs that are alike, in the order in which they came. */
interface Place<TRun> {
  readonly priority: number;
  readonly permits: number;
  readonly runs: Set<TRun>;
  /** Kept, since a new iterator would first have to pass over all that have left. */
  readonly front: Iterator<TRun>;
  /** When it last had a turn, or was made. */
  turn: number;
}

/** Runs that wait for a permit. First is the highest priority, then the fewest permits, then the longest wait. */
export class WaitingLine<TRun> {
  readonly #places = new Map<string, Place<TRun>>();
  readonly #keyOf = new Map<TRun, string>();
  #turns = 0;

  get size(): number {
    return this.#keyOf.size;
  }

  runs(): Iterable<TRun> {
    return this.#keyOf.keys();
  }

  add(run: TRun, priority: number, permits: number): void {
    const key = `${priority} ${permits}`;
    const known = this.#places.get(key);
    const runs = (known?.runs ?? new Set<TRun>()).add(run);
    if (!known) this.#places.set(key, { priority, permits, runs, front: runs.values(), turn: this.#turns });
    this.#keyOf.set(run, key);
  }

  /** Says whether it was waiting. */
  delete(run: TRun): boolean {
    const key = this.#keyOf.get(run);
    if (key === undefined) return false;
    const { runs } = this.#places.get(key) as Place<TRun>;
    runs.delete(run);
    if (runs.size === 0) this.#places.delete(key);
    return this.#keyOf.delete(run);
  }

  shift(): TRun | undefined {
    const places = [...this.#places.values()].sort((a, b) => b.priority - a.priority || a.permits - b.permits);
    const [best] = places;
    if (!best) return undefined;
    const lower =
      ++this.#turns % LOWER_PRIORITY_WINS_EVERY === 0 ? places.filter(({ priority }) => priority < best.priority) : [];
    const place = lower.sort((a, b) => a.turn - b.turn)[0] ?? best;
    const run: TRun = place.front.next().value;
    place.turn = this.#turns;
    this.delete(run);
    return run;
  }
}
