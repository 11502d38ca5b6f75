import { type Amounts, type CollisionSpi, GridError, messageOf, type RemoteError } from '@rekindle/core';
import { sealThrown } from '@rekindle/protocol';
import type { Peer } from '../peer/peer.js';
import { Alarm } from '../support/waiting.js';
import { Batch, type BatchSurroundings } from './batch.js';
import { BatchSizes } from './batch-sizes.js';
import type { ExecutorPool } from './executor-pool.js';
import type { JobReports } from './job-reports.js';
import { type NodeJob, needsOf, type StopOrder } from './node-job.js';
import { NodeResources } from './node-resources.js';
import { Starter } from './starter.js';
import type { SubtaskRunner } from './subtasks.js';
import { WaitingList } from './waiting-list.js';

/** Jobs that were only sent ahead go back to their origin if they look like waiting longer than this. */
const AHEAD_PATIENCE = 25;
const LONGEST_AHEAD_QUEUE = 50;
/** A distant origin sends more ahead, also of longer jobs, so both get this many of its round trips on top. */
const AHEAD_ROUND_TRIPS = 5;
/** A job that has been rejected this often in a row may wait, or others that keep the list full would keep it out for ever. */
const MOST_REJECTIONS = 6;

export interface DispatcherParts {
  readonly peer: Pick<Peer, 'world' | 'closed' | 'atTurnEnd'>;
  readonly pool: Pick<ExecutorPool, 'choose' | 'prepare' | 'standInForMonopolised' | 'endAbandonedJobs' | 'recallAll'>;
  readonly reports: JobReports;
  readonly subtasks: SubtaskRunner;
  readonly collision: CollisionSpi;
  readonly slots: number;
  readonly resources: Amounts;
  afterPass(): void;
}

/** A node's waiting list and slots. The collision SPI orders the list; this starts, stops and hands back jobs. */
export class Dispatcher {
  readonly slots: number;
  readonly resources: NodeResources;
  readonly #parts: DispatcherParts;
  readonly #waiting = new WaitingList();
  readonly #sizes = new BatchSizes();
  readonly #starter: Starter;
  readonly #aheadCheck: Alarm;
  #draining = false;
  #plainBatchesStarted = 0;
  /** In ms, for the most distant origin of the jobs that were sent ahead. */
  #aheadAllowance = 0;
  #passRequested = false;

  constructor(parts: DispatcherParts) {
    const { clock, timing } = parts.peer.world;
    this.slots = parts.slots;
    this.#parts = parts;
    this.#aheadCheck = new Alarm(clock);
    this.resources = new NodeResources(parts.slots, parts.resources, () => this.requestPass());
    const forBatches: BatchSurroundings = {
      clock,
      abortGrace: timing.abortGrace,
      reports: parts.reports,
      sizes: this.#sizes,
      subtasks: parts.subtasks,
      putBack: (jobs) => this.#putBack(jobs),
      resources: this.resources,
    };
    this.#starter = new Starter({
      waiting: this.#waiting,
      resources: this.resources,
      pool: parts.pool,
      sizes: this.#sizes,
      isOrdered: parts.collision.order !== undefined,
      start: (executor, jobs) => {
        if (!jobs[0]?.task.needs) this.#plainBatchesStarted++;
        new Batch(forBatches, executor, jobs);
      },
    });
  }

  get draining(): boolean {
    return this.#draining;
  }

  /** Slots in use. */
  get running(): number {
    return this.resources.slotsInUse;
  }

  get waiting(): number {
    return this.#waiting.size;
  }

  get hasJobsWithNeeds(): boolean {
    return this.#waiting.hasJobsWithNeeds || this.resources.hasHoldings;
  }

  /** The slots that the waiting jobs need together. */
  get slotsWanted(): number {
    const waiting = this.#waiting;
    if (!waiting.hasJobsWithNeeds) return waiting.size;
    return waiting.ordered().reduce((slots, job) => slots + needsOf(job).slots, 0);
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
    if (collision.order && this.#waiting.size > 0 && this.running < this.slots) {
      this.consult((spi, list) => spi.order?.(list(), Math.ceil(this.slots - this.running)));
    }
    this.#starter.startAll();
    if (this.#waiting.size > 0) {
      if (collision.overflow) this.#rejectOverflow();
      if (!this.#aheadCheck.isSet) this.#watchJobsSentAhead();
    }
    this.#parts.afterPass();
  };

  #rejectOverflow(): void {
    const named = this.consult((spi, list) => spi.overflow?.(list())) ?? [];
    if (named.length === 0) return;
    const kept = this.#starter.protectedJobs();
    // A node without slots would never start it.
    const mayWait = ({ task }: NodeJob): boolean => task.rejections >= MOST_REJECTIONS && this.slots > 0;
    const overflow = named.filter((job) => !kept.has(job) && !mayWait(job));
    this.handBack(overflow.filter(({ task }) => task.ahead));
    this.reject(overflow, "The node's waiting list was full.");
  }

  #watchJobsSentAhead(): void {
    if (!this.#waiting.hasJobsSentAhead) return;
    const startedBefore = this.#plainBatchesStarted;
    this.#aheadCheck.set(AHEAD_PATIENCE + this.#aheadAllowance, () => {
      const jobs = this.#waiting.all().filter(({ task }) => !task.needs);
      const queued = jobs.reduce((ms, { task }) => ms + (this.#sizes.expectedMs(task) ?? AHEAD_PATIENCE), 0);
      const isTooLong = queued > (LONGEST_AHEAD_QUEUE + this.#aheadAllowance) * this.slots;
      const isStuck = this.#plainBatchesStarted === startedBefore || isTooLong;
      if (isStuck) this.handBack(jobs.filter(({ task }) => task.ahead));
      this.#watchJobsSentAhead();
    });
  }
}
