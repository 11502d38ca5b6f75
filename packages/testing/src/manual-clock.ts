import { setImmediate as nextTurn } from 'node:timers/promises';
import { type Clock, setting, settingsCheck } from '@rekindle/core';
import { delay } from '@rekindle/runtime';
import { Timeline } from './timeline.js';

/** A test grid's time, in ms. It stands still until the test moves it. */
export interface ManualClock {
  now(): number;
  /** Moves time on, and lets the grid react to each timer before the next one fires. */
  advance(ms: number): Promise<void>;
  /** Moves time on until `work` settles, and gives its outcome. Fails after `limit` (default: ten minutes). */
  until<TValue>(work: PromiseLike<TValue>, options?: { readonly limit?: number }): Promise<TValue>;
  /** Resolves once time has moved on by `ms`. It lets a job take time without taking any. */
  sleep(ms: number): Promise<void>;
}

const DEFAULT_LIMIT = 600_000;
const checkTimes = settingsCheck({ ms: setting.milliseconds(0), limit: setting.milliseconds(0) });

/** Timers are virtual and turns of the event loop are real, so work that needs no time runs by itself. */
export class TestClock extends Timeline implements Clock, ManualClock {
  #turnsAwaited = 0;

  override defer(callback: () => void): void {
    this.#turnsAwaited++;
    setImmediate(() => {
      this.#turnsAwaited--;
      callback();
    });
  }

  async advance(ms: number): Promise<void> {
    checkTimes('advance()', { ms: ms ?? null });
    const end = this.now() + ms;
    this.setTimeout(() => {}, ms);
    await this.#run(end, () => false);
  }

  async until<TValue>(work: PromiseLike<TValue>, { limit = DEFAULT_LIMIT } = {}): Promise<TValue> {
    checkTimes('until()', { limit });
    let settled = false;
    const settle = (): void => {
      settled = true;
    };
    work.then(settle, settle);
    await this.#run(this.now() + limit, () => settled);
    if (settled) return work;
    throw new Error(
      `The promise was still pending after ${limit} ms on the test grid's clock. ` +
        'If it waits for real timers or I/O, await it directly. Otherwise raise the limit, or heal what it waits for.',
    );
  }

  sleep(ms: number): Promise<void> {
    checkTimes('sleep()', { ms: ms ?? null });
    return delay(this, ms);
  }

  async #run(end: number, isDone: () => boolean): Promise<void> {
    do {
      do await nextTurn();
      while (this.#turnsAwaited > 0 && !isDone());
    } while (!isDone() && this.step(end));
  }
}
