import { type Clock, LONGEST_DELAY } from '@rekindle/core';
import { Alarm } from '../support/waiting.js';
import { Cooling } from './cooling.js';
import type { Limit } from './records.js';
import { Standby } from './standby.js';
import { StartTiming } from './start-timing.js';
import { WaitingLine } from './waiting-line.js';

/** What a pool needs of a run. */
export interface PermitTaker {
  readonly priority: number;
  readonly hasJobsToPlace: boolean;
  /** It waited, and has now been given a permit. */
  permitted(): void;
  fail(error: unknown): void;
}

export interface PoolOwner {
  readonly clock: Clock;
  /** Whether the key lets any job start now. */
  readonly isOpen: boolean;
  atTurnEnd(work: () => void): void;
  /** The pool has handed out all that it can for now. */
  poolSettled(): void;
}

/** The permits of one limit that an origin has for itself. Runs take and return them with no word to anybody. */
export class PermitPool {
  limit: Limit;
  /** How many the store has set aside for this origin. */
  share = 0;
  /** How many would be fair. Above that it hands out none, so that its share can shrink. */
  fairShare = 0;
  readonly timing = new StartTiming();
  readonly cooling = new Cooling();
  readonly standby: Standby;
  readonly runs = new Set<PermitTaker>();

  readonly #owner: PoolOwner;
  readonly #line = new WaitingLine<PermitTaker>();
  /** The permits that each run has taken. One of a rate limit moves to `cooling` as its job starts. */
  readonly #takenBy = new Map<PermitTaker, number>();
  readonly #alarm: Alarm;
  #taken = 0;
  /** Of those, the ones whose jobs run. */
  #running = 0;
  /** In this tick, and in the last one. */
  #usage: [Usage, Usage] = [newUsage(0), newUsage(0)];
  #willServe = false;

  constructor(limit: Limit, owner: PoolOwner) {
    this.limit = limit;
    this.#owner = owner;
    this.#alarm = new Alarm(owner.clock);
    this.standby = new Standby(owner.clock);
  }

  /** The permits whose jobs run, or have started within `per`. */
  get spent(): number {
    return this.#running + this.cooling.sizeAt(this.#owner.clock.now());
  }

  /** A permit that was taken just before it is free counts once. */
  get inUse(): number {
    return this.cooling.sizeAt(this.#owner.clock.now()) + Math.max(this.#running, this.#taken - this.#freeSoon);
  }

  /** A job that asks to start must wait for a running one to end. */
  get isFull(): boolean {
    return this.#owner.isOpen && this.#running > 0 && this.#running >= this.share;
  }

  get runsInLine(): number {
    return this.#line.size;
  }

  get activeRuns(): number {
    return new Set([...this.#takenBy.keys(), ...this.#usage[0].waited]).size;
  }

  /** A run that takes permits as fast as it gets them is in line only between its turns, so recent waits count too. */
  get isWaiting(): boolean {
    if (this.#line.size > 0) return true;
    for (const { waited } of this.#usage) for (const run of waited) if (run.hasJobsToPlace) return true;
    return false;
  }

  /** The most that have lately been in use at once. */
  get peak(): number {
    return Math.max(this.#usage[0].peak, this.#usage[1].peak);
  }

  get recentTakes(): number {
    return this.#usage[0].takes + this.#usage[1].takes;
  }

  /** Gives the run a permit, or else puts it in line. */
  take(run: PermitTaker): boolean {
    if (this.#line.size === 0 && this.#hasFree) {
      this.#give(run);
      return true;
    }
    this.#line.add(run, run.priority, this.#takenBy.get(run) ?? 0);
    this.#usage[0].waited.add(run);
    this.serveSoon();
    return false;
  }

  giveBack(run: PermitTaker): void {
    const left = (this.#takenBy.get(run) as number) - 1;
    if (left > 0) this.#takenBy.set(run, left);
    else this.#takenBy.delete(run);
    this.#taken--;
    if (this.#line.delete(run)) this.#line.add(run, run.priority, left);
    this.serveSoon();
  }

  setShare(share: number, fairShare: number): void {
    this.share = share;
    this.fairShare = fairShare;
    this.standby.wake(share - this.#running);
    this.serveSoon();
  }

  countRunning(change: number): void {
    this.#running += change;
    if (change < 0) this.standby.wake(Math.max(1, this.share - this.#running));
    else if (this.#line.size > 0) this.serveSoon();
  }

  leave(run: PermitTaker): void {
    this.runs.delete(run);
    this.#line.delete(run);
    for (const { waited } of this.#usage) waited.delete(run);
    this.serveSoon();
  }

  tick(): void {
    this.#usage = [newUsage(this.inUse, this.#line.runs()), this.#usage[0]];
  }

  serveSoon(): void {
    if (this.#willServe) return;
    this.#willServe = true;
    this.#owner.atTurnEnd(this.#serve);
  }

  close(): void {
    this.standby.wake();
    this.#alarm.clear();
  }

  get #hasFree(): boolean {
    const busy = this.#taken + this.cooling.sizeAt(this.#owner.clock.now()) - this.#freeSoon;
    return this.#owner.isOpen && busy < Math.min(this.share, this.fairShare);
  }

  get #freeSoon(): number {
    // A share that is too large has to run down.
    if (this.limit.per === 0) return this.share > this.fairShare ? 0 : this.standby.countBehind(this.#running);
    return this.cooling.freeBy(this.#owner.clock.now() + this.timing.leadMs);
  }

  #give(run: PermitTaker): void {
    const [usage] = this.#usage;
    this.#takenBy.set(run, (this.#takenBy.get(run) ?? 0) + 1);
    this.#taken++;
    usage.takes++;
    usage.peak = Math.max(usage.peak, this.inUse);
  }

  /** One run at a time, so that each has its turn and is back in line before the next permit is given. */
  readonly #serve = (): void => {
    this.#willServe = false;
    const run = this.#hasFree ? this.#line.shift() : undefined;
    if (run) {
      this.#give(run);
      run.permitted();
      this.serveSoon();
      return;
    }
    const isAwaited = this.#owner.isOpen && (this.#line.size > 0 || this.inUse > this.fairShare);
    const freeIn = (this.cooling.nextFreeAt ?? Number.POSITIVE_INFINITY) - this.#owner.clock.now();
    const { leadMs } = this.timing;
    const wait = Math.ceil(freeIn > leadMs ? freeIn - leadMs : freeIn);
    if (isAwaited && Number.isFinite(wait)) this.#alarm.set(Math.min(LONGEST_DELAY, wait), () => this.serveSoon());
    else this.#alarm.clear();
    this.#owner.poolSettled();
  };
}

interface Usage {
  peak: number;
  takes: number;
  readonly waited: Set<PermitTaker>;
}

function newUsage(peak: number, waiting: Iterable<PermitTaker> = []): Usage {
  return { peak, takes: 0, waited: new Set(waiting) };
}
