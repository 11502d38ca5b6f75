import type { Clock } from '@rekindle/core';

/** Executors report ten times a second, so a verdict takes one or two seconds to form. */
const WEIGHT_OF_A_SAMPLE = 0.08;
const VERDICT_AT = 0.6;
const STALE_AFTER = 2000;

/** Finds the tasks whose jobs keep a node's slots full and hardly use the CPU. */
export class SlotWatch {
  readonly #clock: Pick<Clock, 'now'>;
  /** By task, the recent share of samples that found it so. */
  readonly #shares = new Map<string, { readonly share: number; readonly at: number }>();

  constructor(clock: Pick<Clock, 'now'>) {
    this.#clock = clock;
  }

  get onlyWaiting(): string[] {
    return [...this.#shares.keys()].filter((name) => this.#shareOf(name) >= VERDICT_AT);
  }

  sample(taskName: string, isOnlyWaiting: boolean): void {
    const share = this.#shareOf(taskName);
    const next = share + WEIGHT_OF_A_SAMPLE * (Number(isOnlyWaiting) - share);
    this.#shares.set(taskName, { share: next, at: this.#clock.now() });
  }

  #shareOf(taskName: string): number {
    const known = this.#shares.get(taskName);
    return known && this.#clock.now() - known.at < STALE_AFTER ? known.share : 0;
  }
}
