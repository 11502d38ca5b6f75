const WINDOW_MS = 4000;

/** How fast a counter has risen lately. */
export class Rate {
  #readings: { at: number; count: number }[] = [];

  add(at: number, count: number): void {
    // A counter that falls has started again, as when a durable task is replayed.
    this.#readings = this.#readings.filter((old) => at - old.at <= WINDOW_MS && old.count <= count);
    this.#readings.push({ at, count });
  }

  get perSecond(): number {
    const [first] = this.#readings;
    const last = this.#readings.at(-1);
    return first && last && last.at > first.at ? ((last.count - first.count) * 1000) / (last.at - first.at) : 0;
  }
}
