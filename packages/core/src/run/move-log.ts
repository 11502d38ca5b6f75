import type { JobMove } from '../events.js';
import { kindOfMove, type MoveKind } from '../reports.js';

const MOVES_KEPT = 1000;
const NONE = Object.freeze({});

/** A run's latest policy decisions. */
export class MoveLog {
  /** Every move ever made. A refusal is kept, but is not one. */
  count = 0;
  readonly #byKind: Partial<Record<MoveKind, number>> = {};
  #kept: JobMove[] = [];

  /** Those made under this owner. */
  get byKind(): Readonly<Partial<Record<MoveKind, number>>> {
    return this.count === 0 ? NONE : { ...this.#byKind };
  }

  add(move: JobMove): void {
    if (move.to) {
      const kind = kindOfMove(move);
      this.count++;
      this.#byKind[kind] = (this.#byKind[kind] ?? 0) + 1;
    }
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
