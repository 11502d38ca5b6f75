import type { Clock } from '@rekindle/core';
import { Alarm } from '../support/waiting.js';
import { PROBE_INTERVAL, type ThreadMonitor } from './thread-monitor.js';

export type ThreadTimes = Pick<ThreadMonitor, 'heldUpMs' | 'afterProbe'>;

/** Times a batch's running job, leaving out the time for which others blocked its thread. */
export class JobTimer {
  readonly #clock: Clock;
  readonly #thread: ThreadTimes;
  readonly #batch: number;
  readonly #alarm: Alarm;
  readonly #startedAt: number;
  readonly #heldUpBefore: number;
  #isStopped = false;

  constructor(clock: Clock, thread: ThreadTimes, batch: number, limit: number, ranOut: () => void) {
    this.#clock = clock;
    this.#thread = thread;
    this.#batch = batch;
    this.#alarm = new Alarm(clock);
    this.#startedAt = clock.now();
    this.#heldUpBefore = thread.heldUpMs(batch);
    this.#wait(limit, limit, ranOut);
  }

  stop(): void {
    this.#isStopped = true;
    this.#alarm.clear();
  }

  #wait(ms: number, limit: number, ranOut: () => void): void {
    this.#alarm.set(ms, () =>
      this.#thread.afterProbe(() => {
        if (this.#isStopped) return;
        const heldUp = this.#thread.heldUpMs(this.#batch) - this.#heldUpBefore;
        // A block may have begun a whole interval before the ping that found it. Under 1 ms is rounding.
        const left = heldUp < 1 ? 0 : this.#startedAt + limit + heldUp + PROBE_INTERVAL - this.#clock.now();
        if (left > 0) this.#wait(left, limit, ranOut);
        else ranOut();
      }),
    );
  }
}
