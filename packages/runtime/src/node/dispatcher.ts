import { type CollisionSpi, GridError, messageOf, NOT_ISOLATED, type RemoteError } from '@rekindle/core';
import { sealThrown } from '@rekindle/protocol';
import type { Peer } from '../peer/peer.js';
import { Alarm } from '../support/waiting.js';
import { Batch, type BatchSurroundings } from './batch.js';
import { BatchSizes } from './batch-sizes.js';
import type { ExecutorPool } from './executor-pool.js';
import type { JobReports } from './job-reports.js';
import type { NodeJob, StopOrder } from './node-job.js';
import type { SubtaskRunner } from './subtasks.js';
import { type JobQueue, WaitingList } from './waiting-list.js';

/** Jobs that were only sent ahead go back to their origin if they look like waiting longer than this. */
const AHEAD_PATIENCE = 25;
const LONGEST_AHEAD_QUEUE = 50;
/** A distant origin sends more ahead, also of longer jobs, so both get this many of its round trips on top. */
const AHEAD_ROUND_TRIPS = 5;

export interface DispatcherParts {
  readonly peer: Pick<Peer, 'world' | 'closed' | 'atTurnEnd'>;
  readonly pool: Pick<ExecutorPool, 'choose' | 'prepareIsolated' | 'standInForMonopolised' | 'recallAll'>;
  readonly reports: JobReports;
  readonly subtasks: SubtaskRunner;
  readonly collision: CollisionSpi;
  readonly slots: number;
  afterPass(): void;
}

/** A node's waiting list and slots. The collision SPI orders the list; this starts, stops and hands back jobs. */
export class Dispatcher {
  readonly slots: number;
  readonly #parts: DispatcherParts;
  readonly #waiting = new WaitingList();
  readonly #sizes = new BatchSizes();
  readonly #forBatches: BatchSurroundings;
  readonly #aheadCheck: Alarm;
  #running = 0;
  #draining = false;
  #batchesStarted = 0;
  /** In ms, for the most distant origin of the jobs that were sent ahead. */
  #aheadAllowance = 0;
  #passRequested = false;

  constructor(parts: DispatcherParts) {
    const { clock, timing } = parts.peer.world;
    this.slots = parts.slots;
    this.#parts = parts;
    this.#aheadCheck = new Alarm(clock);
    this.#forBatches = {
      clock,
      abortGrace: timing.abortGrace,
      reports: parts.reports,
      sizes: this.#sizes,
      subtasks: parts.subtasks,
      putBack: (jobs) => this.#putBack(jobs),
      slotsChanged: (change) => {
        this.#running += change;
        if (change <= 0) this.requestPass();
      },
    };
  }

  get draining(): boolean {
    return this.#draining;
  }

  /** Slots in use. */
  get running(): number {
    return this.#running;
  }

  get waiting(): number {
    return this.#waiting.size;
  }

  /** Takes the jobs of one message. */
  accept(jobs: readonly NodeJob[]): void {
    if (this.#draining) this.#parts.reports.returned(jobs);
    else if (jobs[0]?.task.ahead) this.#acceptAhead(jobs, jobs[0].task.session.link.roundTripMs);
    else this.#waiting.insertFairly(jobs, this.slots);
    this.requestPass();
  }

  /** Gives back to their origins those of `jobs` that are waiting. */
  handBack(jobs: readonly NodeJob[]): void {
    this.#parts.reports.returned(this.#waiting.remove(jobs));
  }

  /** Refuses those of `jobs` that are waiting, and gives their number. */
  reject(jobs: readonly NodeJob[], reason: string, thief?: string): number {
    const rejected = this.#waiting.remove(jobs);
    if (rejected.length === 0) return 0;
    const error = sealThrown(new GridError('JOB_REJECTED', reason));
    for (const job of rejected) this.#parts.reports.failed(job, 'rejected', error, { thief });
    return rejected.length;
  }

  /** Tells their origins why jobs cannot start here. One that may not move goes on waiting. */
  rejectForLoadFailure(cause: RemoteError): void {
    const jobs = this.#waiting.all();
    this.handBack(jobs.filter(({ task }) => task.ahead));
    const message = `The node cannot load its task module, and keeps trying: ${messageOf(cause)}`;
    const error = sealThrown(new GridError('MODULE_FAILED', message, { cause }));
    for (const job of this.#waiting.remove(jobs.filter(({ task }) => task.rules.repeatable))) {
      this.#parts.reports.failed(job, 'rejected', error, { bystander: true });
    }
  }

  /** Ends jobs, whether they wait or run. */
  stop(jobs: readonly NodeJob[], order: StopOrder): void {
    this.#endUnstarted(this.#waiting.remove(jobs), order);
    for (const job of jobs) job.runner?.stop(job, order);
    this.requestPass();
  }

  /** From now on it starts nothing. */
  drain(): void {
    this.#draining = true;
    this.handBack(this.#waiting.all());
    this.#parts.pool.recallAll();
    this.requestPass();
  }

  requestPass(): void {
    if (this.#passRequested) return;
    this.#passRequested = true;
    this.#parts.peer.atTurnEnd(this.#pass);
  }

  close(): void {
    this.#waiting.remove(this.#waiting.all());
    this.#aheadCheck.clear();
  }

  /** Calls the collision SPI, which is the user's code. If it throws, the list stays first in, first out. */
  consult<TAnswer>(ask: (collision: CollisionSpi, waiting: () => NodeJob[]) => TAnswer): TAnswer | undefined {
    try {
      return ask(this.#parts.collision, () => this.#waiting.ordered());
    } catch (error) {
      this.#parts.peer.world.log.warn({ reason: messageOf(error) }, 'the collision SPI threw');
      return undefined;
    }
  }

  #acceptAhead(jobs: readonly NodeJob[], roundTripMs: number): void {
    const allowance = AHEAD_ROUND_TRIPS * roundTripMs;
    this.#aheadAllowance = this.#waiting.hasJobsSentAhead ? Math.max(this.#aheadAllowance, allowance) : allowance;
    this.#waiting.append(jobs);
  }

  #putBack(jobs: readonly NodeJob[]): void {
    const wanted = jobs.filter(({ stop }) => !stop);
    for (const job of jobs) if (job.stop) this.#endUnstarted([job], job.stop);
    if (this.#draining) this.#parts.reports.returned(wanted);
    else this.#waiting.prepend(wanted);
    this.requestPass();
  }

  #endUnstarted(jobs: readonly NodeJob[], { cause }: StopOrder): void {
    const { reports } = this.#parts;
    if (cause === 'cancelled') for (const job of jobs) reports.dropped(job);
    else reports.returned(jobs);
  }

  readonly #pass = (): void => {
    const { peer, collision } = this.#parts;
    this.#passRequested = false;
    if (peer.closed) return;
    if (this.#waiting.size > 0 && this.#running < this.slots) this.#startBatches();
    if (this.#waiting.size > 0) {
      if (collision.overflow) this.#rejectOverflow();
      if (!this.#aheadCheck.isSet) this.#watchJobsSentAhead();
    }
    this.#parts.afterPass();
  };

  #startBatches(): void {
    const waiting = this.#waiting;
    if (this.#parts.collision.order) this.consult((spi, list) => spi.order?.(list(), this.slots - this.#running));
    for (;;) {
      const kept = waiting.hasJobsSetAside ? this.#startIsolated() : 0;
      const needsExecutor = this.#startFrom(waiting, NOT_ISOLATED, kept);
      if (needsExecutor) this.#parts.pool.standInForMonopolised();
      if (waiting.setIsolatedAside(this.slots - this.#running - kept) === 0) return;
    }
  }

  /** Gives the number of slots to keep free for jobs whose executors are loading. */
  #startIsolated(): number {
    let kept = 0;
    for (const queue of this.#waiting.isolatedQueues()) {
      const isolation = queue.at(0)?.task.isolation;
      if (isolation === undefined || !this.#startFrom(queue, isolation, kept)) continue;
      kept += this.#parts.pool.prepareIsolated(isolation, Math.min(queue.length, this.slots - this.#running - kept));
    }
    return kept;
  }

  /** Starts the jobs at the front that have this isolation. Says whether it stopped for lack of an executor. */
  #startFrom(queue: JobQueue, isolation: number, keptSlots: number): boolean {
    while (this.#running + keptSlots < this.slots && queue.at(0)?.task.isolation === isolation) {
      const executor = this.#parts.pool.choose(isolation);
      if (!executor) return true;
      const fairShare = Math.ceil(queue.length / (this.slots - this.#running));
      const size = this.#sizes.next(queue, Math.min(fairShare, executor.batchLimit));
      this.#batchesStarted++;
      new Batch(this.#forBatches, executor, queue.take(size));
    }
    return false;
  }

  #rejectOverflow(): void {
    const overflow = this.consult((spi, list) => spi.overflow?.(list())) ?? [];
    this.handBack(overflow.filter(({ task }) => task.ahead));
    this.reject(overflow, "The node's waiting list was full.");
  }

  #watchJobsSentAhead(): void {
    if (!this.#waiting.hasJobsSentAhead) return;
    const startedBefore = this.#batchesStarted;
    this.#aheadCheck.set(AHEAD_PATIENCE + this.#aheadAllowance, () => {
      const jobs = this.#waiting.all();
      const queued = jobs.reduce((ms, { task }) => ms + (this.#sizes.expectedMs(task.name) ?? AHEAD_PATIENCE), 0);
      const isTooLong = queued > (LONGEST_AHEAD_QUEUE + this.#aheadAllowance) * this.slots;
      const isStuck = this.#batchesStarted === startedBefore || isTooLong;
      if (isStuck) this.handBack(jobs.filter(({ task }) => task.ahead));
      this.#watchJobsSentAhead();
    });
  }
}
