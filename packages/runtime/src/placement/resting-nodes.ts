import type { Clock, GridNode } from '@rekindle/core';

const FAILURES_BEFORE_REST = 5;
const FIRST_REST = 1000;
const LONGEST_REST = 30_000;

interface Streak {
  failures: number;
  rests: number;
  restsUntil: number;
  /** How many jobs had succeeded anywhere when its last rest began. */
  successesAtRest: number;
}

/** A node that fails every job of a task at once always has room, and would get all of them. This gives it a rest. */
export class RestingNodes {
  readonly #clock: Pick<Clock, 'now'>;
  readonly #streaks = new Map<GridNode, Streak>();
  #successes = 0;

  constructor(clock: Pick<Clock, 'now'>) {
    this.#clock = clock;
  }

  succeeded(node: GridNode): void {
    this.#successes++;
    if (this.#streaks.size > 0) this.#streaks.delete(node);
  }

  /** Gives the length of the rest that this failure starts, if it starts one. */
  failed(node: GridNode, eligible: readonly GridNode[]): number | undefined {
    for (const known of this.#streaks.keys()) if (!eligible.includes(known)) this.#streaks.delete(known);
    if (!eligible.includes(node)) return undefined;
    const streak = this.#streaks.get(node) ?? { failures: 0, rests: 0, restsUntil: 0, successesAtRest: -1 };
    this.#streaks.set(node, streak);
    if (++streak.failures < FAILURES_BEFORE_REST || this.isResting(node, eligible)) return undefined;
    // It gets one rest on suspicion. Unless other nodes succeed meanwhile, the input may just be bad.
    if (!this.#anyHealthy(eligible) || streak.successesAtRest === this.#successes) return undefined;
    streak.successesAtRest = this.#successes;
    const ms = Math.min(LONGEST_REST, FIRST_REST * 2 ** streak.rests++);
    streak.restsUntil = this.#clock.now() + ms;
    return ms;
  }

  isFailing(node: GridNode): boolean {
    return this.#streaks.size > 0 && (this.#streaks.get(node)?.failures ?? 0) >= FAILURES_BEFORE_REST;
  }

  /** If every node is failing, the jobs are to blame and nobody rests. */
  isResting(node: GridNode, eligible: readonly GridNode[]): boolean {
    if (!this.isFailing(node)) return false;
    return (this.#streaks.get(node)?.restsUntil ?? 0) > this.#clock.now() && this.#anyHealthy(eligible);
  }

  #anyHealthy(eligible: readonly GridNode[]): boolean {
    return eligible.some((node) => !this.isFailing(node));
  }
}
