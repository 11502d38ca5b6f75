import {
  type Attempt,
  type Clock,
  type GridNode,
  type JobAttempt,
  LONGEST_DELAY,
  type Run,
  retryAfterOf,
} from '@rekindle/core';
import type { RemoteNode } from '../membership/remote-node.js';
import type { GatePermits } from '../placement/gate.js';
import { Alarm, delay } from '../support/waiting.js';
import type { KeyHolder } from './key-holder.js';
import type { PermitPool, PermitTaker } from './permit-pool.js';
import type { StartTimes } from './start-timing.js';

/** How long a run keeps permits that others want, for a job that has no room on a node. It grows if that is too short. */
const FIRST_PATIENCE = 100;
const PATIENCE_GROWTH = 4;
const ASK_AGAIN_AFTER = 50;

/** One of a run's limits. */
export interface Leg {
  readonly holder: Pick<KeyHolder, 'key' | 'leaseLeft' | 'isHeldBack' | 'isContested' | 'holdBack' | 'leaveRunning'>;
  readonly pool: PermitPool;
}

/** What its permits need of a run. */
export interface LimitedRun {
  readonly core: Pick<Run, 'settings' | 'fail'>;
  readonly rules: { readonly priority: number };
  readonly queue: { readonly hasJobsToPlace: boolean };
  readonly journal: { readonly handedOver: boolean } | undefined;
  /** A broadcast's job cannot be placed again. */
  readonly everyNode: boolean;
  changed(): void;
}

/** An attempt's permits. */
interface Permit {
  readonly remote: RemoteNode;
  /** When it was first allowed to start. */
  allowedAt?: number;
  /** Under a rate limit: its latest permission, and when its permit is free again. */
  start?: (StartTimes & { readonly allowedAt: number; freeAt: number }) | undefined;
}

/**
 * One run's way through its limits. A job takes its permits at the gate, and waits on the origin until it can. It may
 * then be a while on a link, in a waiting list or in `setup()`, so its executor asks once more just before it starts.
 */
export class RunPermits implements GatePermits, PermitTaker {
  readonly priority: number;
  isWaiting = false;

  readonly #run: LimitedRun;
  readonly #clock: Clock;
  readonly #concurrency: Leg | undefined;
  readonly #rate: Leg | undefined;
  /** In the order in which they are taken. Time alone frees a rate limit's permits, so runs cannot block each other. */
  readonly #legs: readonly Leg[];
  readonly #permits = new Map<Attempt, Permit>();
  readonly #unstartedOn = new Map<GridNode, number>();
  readonly #leftRunning: GridNode[] = [];
  readonly #impatience: Alarm;
  /** How many of the legs have given it a permit for its next job. */
  #reserved = 0;
  #patience = FIRST_PATIENCE;
  #isClosed = false;

  constructor(run: LimitedRun, clock: Clock, concurrency: Leg | undefined, rate: Leg | undefined) {
    this.priority = run.rules.priority;
    this.#run = run;
    this.#clock = clock;
    this.#concurrency = concurrency;
    this.#rate = rate;
    this.#legs = [concurrency, rate].filter((leg) => leg !== undefined);
    this.#impatience = new Alarm(clock);
    for (const { pool } of this.#legs) pool.runs.add(this);
  }

  /** For reports. */
  get waitsFor(): string | undefined {
    const leg = this.isWaiting ? this.#legs[this.#reserved] : undefined;
    if (!leg) return undefined;
    const { key, isHeldBack } = leg.holder;
    if (isHeldBack) return `The end of an error's retryAfter, which holds back the key "${key}".`;
    return `The ${leg === this.#rate ? 'rateLimit' : 'concurrencyLimit'} "${key}".`;
  }

  /* For the gate. */

  reserve(): boolean {
    for (let leg = this.#legs[this.#reserved]; leg; leg = this.#legs[++this.#reserved]) {
      this.isWaiting ||= !leg.pool.take(this);
      if (this.isWaiting) return false;
    }
    if (!this.#impatience.isSet) this.#impatience.set(this.#patience, this.#reconsider);
    return true;
  }

  unreserve(): void {
    if (this.isWaiting) return;
    this.#impatience.clear();
    for (const { pool } of this.#legs.slice(0, this.#reserved)) pool.giveBack(this);
    this.#reserved = 0;
  }

  mayQueueOn({ node, report }: RemoteNode): boolean {
    return (this.#unstartedOn.get(node) ?? 0) < Math.max(1, report.slots);
  }

  /* For the pools. */

  get hasJobsToPlace(): boolean {
    return this.#run.queue.hasJobsToPlace;
  }

  permitted(): void {
    this.isWaiting = false;
    this.#reserved++;
    if (this.reserve()) this.#run.changed();
  }

  fail(error: unknown): void {
    this.#run.core.fail(error);
  }

  /* For the dispatcher. */

  /** The attempt gets the reserved permits. */
  sent(attempt: Attempt, remote: RemoteNode): void {
    this.#reserved = 0;
    this.#impatience.clear();
    this.#patience = Math.max(FIRST_PATIENCE, this.#patience / 2);
    this.#permits.set(attempt, { remote });
    this.#countUnstarted(remote.node, 1);
    // So that others hear at once if that was its last job.
    for (const { pool } of this.#legs) pool.serveSoon();
  }

  /** Gives the ms, from when it asked, within which the attempt may start. With 0 it is handed back. */
  async mayStart(attempt: Attempt, lateMs: number): Promise<number> {
    const askedAt = this.#clock.now();
    for (let permit = this.#permits.get(attempt); permit; permit = this.#permits.get(attempt)) {
      const now = this.#clock.now();
      const window = this.#allow(permit, lateMs, now);
      if (window > 0) return window + (now - askedAt);
      const { pool } = this.#concurrency ?? {};
      const turn = pool?.isFull && pool.standby.wait(askedAt);
      if (turn) {
        await turn;
        continue;
      }
      const { cooling, timing } = this.#rate?.pool ?? {};
      const freeAt = cooling?.nextFreeAt ?? Number.POSITIVE_INFINITY;
      const isEarly = freeAt > now && freeAt - askedAt <= (timing?.leadMs ?? 0);
      if (!isEarly && !this.#run.everyNode) return 0;
      await delay(this.#clock, isEarly ? Math.ceil(freeAt - now) : ASK_AGAIN_AFTER);
    }
    return 0;
  }

  started(attempt: Attempt): void {
    const start = this.#permits.get(attempt)?.start;
    if (start) this.#countAsStarted(start, Math.max(this.#clock.now(), start.allowedAt + start.margin));
  }

  ended(attempt: Attempt, outcome: 'value' | JobAttempt | undefined): void {
    const failure = outcome === 'value' ? undefined : outcome;
    const retryAfter = retryAfterOf(failure?.error);
    if (retryAfter > 0) for (const { holder } of this.#legs) holder.holdBack(retryAfter);
    const permit = this.#permits.get(attempt);
    if (!permit) return;
    this.#permits.delete(attempt);
    if (permit.allowedAt === undefined) {
      this.#countUnstarted(attempt.node, -1);
      for (const { pool } of this.#legs) pool.giveBack(this);
      return;
    }
    if (outcome) this.#concurrency?.pool.standby.ended(this.#clock.now() - permit.allowedAt, permit.remote.roundTripMs);
    // An attempt that was given up may still start, for as long as it was allowed to.
    if (permit.start && (outcome === 'value' || failure?.cause === 'exception')) {
      this.#rate?.pool.timing.endedAfter(this.#clock.now() - permit.start.allowedAt, permit.start);
      this.#countAsStarted(permit.start, this.#clock.now());
    }
    if (!outcome && this.#concurrency && this.#run.journal?.handedOver) this.#leftRunning.push(attempt.node);
    else this.#releaseRunning();
  }

  close(): void {
    if (this.#isClosed) return;
    this.#isClosed = true;
    for (const attempt of [...this.#permits.keys()]) this.ended(attempt, undefined);
    for (const { pool } of this.#legs) pool.leave(this);
    this.isWaiting = false;
    this.unreserve();
    const nodes = this.#leftRunning.map(({ id }) => id);
    const release = (): void => {
      for (const _ of nodes) this.#releaseRunning();
    };
    if (nodes.length > 0) this.#concurrency?.holder.leaveRunning({ task: this.#run.core.settings.id, nodes, release });
  }

  #allow(permit: Permit, lateMs: number, now: number): number {
    const rate = this.#rate;
    const { start, remote } = permit;
    const isAllowed = permit.allowedAt !== undefined;
    // It asks again because it did not start, so its earlier permission was no start.
    if (start) rate?.pool.cooling.remove(start.freeAt, now);
    permit.start = undefined;
    const hasRoom = (leg: Leg): boolean => {
      const { holder, pool } = leg;
      if (holder.leaseLeft <= 0 || holder.isHeldBack) return false;
      return isAllowed ? leg !== rate || pool.inUse < pool.share : pool.spent < pool.share;
    };
    if (!this.#legs.every(hasRoom)) return 0;
    if (!isAllowed) {
      permit.allowedAt = now;
      this.#countUnstarted(remote.node, -1);
      this.#concurrency?.pool.countRunning(1);
      rate?.pool.giveBack(this);
    }
    if (!rate) return LONGEST_DELAY;
    const { timing, cooling, limit, share } = rate.pool;
    const times = timing.next(limit.per, share, remote.roundTripMs, lateMs);
    const window = Math.min(rate.holder.leaseLeft, times.window);
    permit.start = { ...times, allowedAt: now, freeAt: cooling.add(now + window, limit.per) };
    return window;
  }

  /** Frees its permit of the rate limit sooner, if that `time` is earlier than was assumed. */
  #countAsStarted(start: { freeAt: number }, time: number): void {
    const { pool } = this.#rate as Leg;
    if (time + pool.limit.per >= start.freeAt) return;
    pool.cooling.remove(start.freeAt, this.#clock.now());
    start.freeAt = pool.cooling.add(time, pool.limit.per);
    pool.serveSoon();
  }

  #releaseRunning(): void {
    this.#concurrency?.pool.countRunning(-1);
    this.#concurrency?.pool.giveBack(this);
  }

  #countUnstarted(node: GridNode, change: number): void {
    const count = (this.#unstartedOn.get(node) ?? 0) + change;
    if (count > 0) this.#unstartedOn.set(node, count);
    else this.#unstartedOn.delete(node);
  }

  readonly #reconsider = (): void => {
    if (!this.#legs.some(({ holder, pool }) => pool.runsInLine > 0 || holder.isContested)) {
      this.#impatience.set(this.#patience, this.#reconsider);
      return;
    }
    this.#patience = Math.min(LONGEST_DELAY, this.#patience * PATIENCE_GROWTH);
    this.unreserve();
  };
}
