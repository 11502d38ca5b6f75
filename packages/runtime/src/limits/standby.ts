import type { Clock } from '@rekindle/core';
import { LEAD } from './start-timing.js';

/** Beside jobs that take this many leads, a permit's way to the next job hardly counts. */
const LONGEST_JOB_IN_LEADS = 7;
const NEW_WEIGHT = 0.2;
const SHORTEST_PATIENCE = 50;
const PATIENCE_IN_JOBS = 3;

/**
 * Under a concurrency limit, a permit is idle while the next job travels to its executor and asks to start. So where
 * jobs are short, a few are sent before their permits are free, and stand by with that question open.
 */
export class Standby {
  readonly #clock: Clock;
  /** Oldest first. */
  readonly #waiting = new Set<() => void>();
  #jobMs: number | undefined;
  #leadMs = LEAD;

  constructor(clock: Clock) {
    this.#clock = clock;
  }

  /** `ms` is how long an attempt had its permit. */
  ended(ms: number, roundTripMs: number): void {
    this.#jobMs = NEW_WEIGHT * ms + (1 - NEW_WEIGHT) * (this.#jobMs ?? ms);
    this.#leadMs = LEAD + roundTripMs;
  }

  /** How many jobs should stand by behind those that run. */
  countBehind(running: number): number {
    if (this.#jobMs === undefined || this.#jobMs > LONGEST_JOB_IN_LEADS * this.#leadMs) return 0;
    return Math.ceil(running * Math.min(1, this.#leadMs / this.#jobMs));
  }

  /** Resolves when a permit may be free. Gives `undefined` to a job that has held a slot in vain for too long `since` it asked. */
  wait(since: number): Promise<void> | undefined {
    const jobMs = Math.min(this.#jobMs ?? 0, LONGEST_JOB_IN_LEADS * this.#leadMs);
    const ms = since + Math.max(SHORTEST_PATIENCE, PATIENCE_IN_JOBS * jobMs) - this.#clock.now();
    if (ms <= 0) {
      // The jobs that run are not as short as those before them.
      this.#jobMs = undefined;
      return undefined;
    }
    return new Promise((resolve) => {
      const wake = (): void => {
        this.#clock.clearTimeout(timer);
        this.#waiting.delete(wake);
        resolve();
      };
      const timer = this.#clock.setTimeout(wake, Math.ceil(ms));
      this.#waiting.add(wake);
    });
  }

  wake(count = this.#waiting.size): void {
    let left = count;
    for (const wake of this.#waiting) {
      if (left-- <= 0) return;
      wake();
    }
  }
}
