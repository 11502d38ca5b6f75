import type { JobMove } from '../events.js';

const MOVES_KEPT = 1000;

/** A run's latest policy decisions. */
export class MoveLog {
  /** Every move ever made. A refusal is kept, but is not one. */
  count = 0;
  #kept: JobMove[] = [];

  add(move: JobMove): void {
    if (move.to) this.count++;
    if (this.#kept.push(move) >= 2 * MOVES_KEPT) this.#kept = this.latest();
  }

  /** Carries on from the count that an earlier owner had reached. */
  restore(count: number): void {
    this.count = count;
  }

  latest(): JobMove[] {
    return this.#kept.slice(-MOVES_KEPT);
  }
}
