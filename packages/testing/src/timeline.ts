import type { Clock } from '@rekindle/core';

interface Timer {
  readonly at: number;
  readonly callback: () => void;
}

/** Virtual time, which moves only in `step`. Timers that are due together fire in the order in which they were set. */
export class Timeline implements Clock {
  /** Latest first, since most timers are due soon and the end of an array is the cheap one. */
  readonly #timers: Timer[] = [];
  #now: number;

  constructor(start = 0) {
    this.#now = start;
  }

  now(): number {
    return this.#now;
  }

  setTimeout(callback: () => void, ms: number): unknown {
    const timer = { at: this.#now + Math.max(0, ms), callback };
    const timers = this.#timers;
    let place = timers.length;
    for (; place > 0 && (timers[place - 1] as Timer).at <= timer.at; place--)
      timers[place] = timers[place - 1] as Timer;
    timers[place] = timer;
    return timer;
  }

  clearTimeout(timer: unknown): void {
    const place = this.#timers.indexOf(timer as Timer);
    if (place >= 0) this.#timers.splice(place, 1);
  }

  defer(callback: () => void): void {
    this.setTimeout(callback, 0);
  }

  /** Fires the next timer if it is due by the time `limit`, and says whether there was one. */
  step(limit: number): boolean {
    const timer = this.#timers.at(-1);
    if (!timer || timer.at > limit) return false;
    this.#timers.pop();
    this.#now = timer.at;
    timer.callback();
    return true;
  }
}
