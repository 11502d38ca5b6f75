import type { Clock } from '@rekindle/core';
import type { Member } from './member.js';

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

/** Keeps a node that fails every job of a task from swallowing that task, as fast failures would. */
export class RestRoster {
  readonly #clock: Clock;
  readonly #streaks = new Map<Member, Streak>();
  #successes = 0;

  constructor(clock: Clock) {
    this.#clock = clock;
  }

  succeeded(member: Member): void {
    this.#successes++;
    if (this.#streaks.size > 0) this.#streaks.delete(member);
  }

  /** Gives the length of the rest that this failure starts, if it starts one. */
  failed(member: Member, eligible: readonly Member[]): number | undefined {
    const streak = this.#streaks.get(member) ?? { failures: 0, rests: 0, restsUntil: 0, successesAtRest: -1 };
    this.#streaks.set(member, streak);
    if (++streak.failures < FAILURES_BEFORE_REST || this.isResting(member, eligible)) return undefined;
    // It gets one rest on suspicion. Unless other nodes succeed meanwhile, the input may just be bad.
    if (!this.#anyHealthy(eligible) || streak.successesAtRest === this.#successes) return undefined;
    streak.successesAtRest = this.#successes;
    const ms = Math.min(LONGEST_REST, FIRST_REST * 2 ** streak.rests++);
    streak.restsUntil = this.#clock.now() + ms;
    return ms;
  }

  isFailing(member: Member): boolean {
    return this.#streaks.size > 0 && (this.#streaks.get(member)?.failures ?? 0) >= FAILURES_BEFORE_REST;
  }

  /** If every node is failing, the jobs are to blame and nobody rests. */
  isResting(member: Member, eligible: readonly Member[]): boolean {
    if (!this.isFailing(member)) return false;
    return (this.#streaks.get(member)?.restsUntil ?? 0) > this.#clock.now() && this.#anyHealthy(eligible);
  }

  keepOnly(eligible: readonly Member[]): void {
    for (const member of this.#streaks.keys()) if (!eligible.includes(member)) this.#streaks.delete(member);
  }

  #anyHealthy(eligible: readonly Member[]): boolean {
    return eligible.some((member) => !this.isFailing(member));
  }
}
