/** So that a higher priority starves nobody. */
const LONGEST_WAIT_WINS_EVERY = 4;

interface Place<TRun> {
  readonly priority: number;
  readonly permits: number;
  readonly runs: Set<TRun>;
}

/** Runs that wait for a permit. First is the highest priority, then the fewest permits, then the longest wait. */
export class WaitingLine<TRun> {
  /** Few, however many runs there are, since runs that are alike share one. */
  readonly #places = new Map<string, Place<TRun>>();
  /** In the order in which they came. */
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
    const place = this.#places.get(key) ?? { priority, permits, runs: new Set() };
    this.#places.set(key, place);
    this.#keyOf.set(run, key);
    place.runs.add(run);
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
    let best: Place<TRun> | undefined;
    for (const place of this.#places.values()) {
      if (!best || (place.priority - best.priority || best.permits - place.permits) > 0) best = place;
    }
    const oldest = this.#places.get(this.#keyOf.values().next().value ?? '');
    if (best && oldest && ++this.#turns % LONGEST_WAIT_WINS_EVERY === 0 && oldest.priority < best.priority)
      best = oldest;
    const run = best?.runs.values().next().value;
    if (run !== undefined) this.delete(run);
    return run;
  }
}
