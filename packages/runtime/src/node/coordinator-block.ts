import { NO_TASK } from '../ipc/coordinator-messages.js';
import { PROBE_INTERVAL } from './thread-monitor.js';

const SAMPLES_KEPT = 10;

/**
 * What the watchdog has seen while a coordinator leaves one ping unanswered. One sample says little: an endless chain of
 * promises leaves the thread between its steps, and several tasks may each take a while.
 */
export class CoordinatorBlock {
  readonly #seen = new Set<number>();
  readonly #latest: number[] = [];
  #samples = 0;

  /** Counts from when another task last got the thread, since that is progress. */
  get ms(): number {
    return this.#samples * PROBE_INTERVAL;
  }

  /** The tag of the task that has had the thread for most of the last second, or `NO_TASK`. */
  get holder(): number {
    const latest = this.#latest;
    return latest.find((tag) => 2 * latest.filter((other) => other === tag).length > latest.length) ?? NO_TASK;
  }

  sampled(tag: number): void {
    if (!this.#seen.has(tag)) this.#samples = 0;
    this.#seen.add(tag);
    this.#samples++;
    if (this.#latest.push(tag) > SAMPLES_KEPT) this.#latest.shift();
  }
}
