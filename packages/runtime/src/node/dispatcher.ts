import { type CollisionSpi, GridError, messageOf } from '@rekindle/core';
import { type JobsMessage, type Sealed, sealThrown } from '@rekindle/protocol';
import type { Peer } from '../peer/peer.js';
import type { Surroundings } from '../peer/surroundings.js';
import { SerialMap } from '../support/serial-map.js';
import { Alarm } from '../support/waiting.js';
import { Batch } from './batch.js';
import { BatchSizes } from './batch-sizes.js';
import type { CoordinatorLink } from './coordinator-link.js';
import type { ExecutorPool } from './executor-pool.js';
import { fairPosition } from './fair-position.js';
import { type Consignment, jobsIn, type NodeJob, type StopOrder } from './node-job.js';
import type { Session } from './session.js';

/** Jobs that were only sent ahead go back to their origin if they look like waiting longer than this. */
const AHEAD_PATIENCE = 25;
const LONGEST_AHEAD_QUEUE = 50;

type JobTest = (job: NodeJob) => boolean;
type FailureDetails = Parameters<Session['reportFailure']>;

/** A node's waiting list and slots. The collision SPI orders the list; this starts, stops and hands back jobs. */
export class Dispatcher {
  readonly world: Surroundings;
  readonly coordinator: CoordinatorLink;
  readonly slots: number;
  waiting: NodeJob[] = [];
  /** Slots in use. */
  running = 0;
  finished = 0;
  failed = 0;

  readonly #peer: Peer;
  readonly #pool: ExecutorPool;
  readonly #collision: CollisionSpi;
  readonly #afterPass: () => void;
  readonly #batches = new SerialMap<Batch>();
  readonly #sizes = new BatchSizes();
  readonly #aheadCheck: Alarm;
  #arrivals = 0;
  #batchesStarted = 0;
  #passRequested = false;

  constructor(
    peer: Peer,
    pool: ExecutorPool,
    coordinator: CoordinatorLink,
    collision: CollisionSpi,
    afterPass: () => void,
  ) {
    this.world = peer.world;
    this.coordinator = coordinator;
    this.slots = pool.settings.slots;
    this.#peer = peer;
    this.#pool = pool;
    this.#collision = collision;
    this.#afterPass = afterPass;
    this.#aheadCheck = new Alarm(peer.world.clock);
  }

  get draining(): boolean {
    return this.#pool.isDraining;
  }

  get isIdle(): boolean {
    return this.#batches.size === 0 && this.waiting.length === 0;
  }

  /** The running and waiting jobs of every origin but this session's. */
  jobsNotFrom(session: Session | undefined): number {
    const running = this.#batches.values().flatMap((batch) => batch.unreported.slice(0, 1));
    return [...running, ...this.waiting].filter(({ task }) => task.session !== session).length;
  }

  accept(session: Session, message: JobsMessage): void {
    const jobs = jobsIn(session, message, this.#arrivals);
    this.#arrivals += jobs.length;
    const position = message.ahead ? undefined : fairPosition(this.waiting, jobs, this.slots);
    if (position !== undefined) this.waiting = this.waiting.toSpliced(position, 0, ...jobs);
    else for (const job of jobs) this.waiting.push(job);
    this.requestPass();
  }

  /** Jobs that an executor was sent and did not start. */
  putBack(jobs: readonly NodeJob[]): void {
    if (jobs.length === 0) return;
    const stopped = jobs.filter(({ stop }) => stop?.cause === 'interrupted');
    this.waiting = [...jobs.filter(({ stop }) => !stop), ...this.waiting];
    this.#reportReturned(stopped);
    this.requestPass();
  }

  /** Takes jobs off the waiting list, and gives them. */
  remove(isMeant: JobTest): NodeJob[] {
    const removed = this.waiting.filter(isMeant);
    if (removed.length > 0) this.waiting = this.waiting.filter((job) => !isMeant(job));
    return removed;
  }

  handBack(isMeant: JobTest): void {
    this.#reportReturned(this.remove(isMeant));
  }

  /** Ends jobs, whether they wait or run. */
  stop(isMeant: JobTest, order: StopOrder): void {
    if (order.cause === 'cancelled') this.remove(isMeant);
    else this.handBack(isMeant);
    for (const batch of this.#batches.values()) batch.stop(isMeant, order);
    this.requestPass();
  }

  drain(): void {
    this.#pool.isDraining = true;
    for (const batch of this.#batches.values()) batch.recall();
    this.requestPass();
  }

  reportDone({ session, name }: Consignment, tickets: number[], values: Sealed[], ms: number): void {
    this.#sizes.observe(name, ms);
    this.finished += tickets.length;
    if (tickets.length > 0) session.reportDone(tickets, values, ms);
  }

  reportFailure(job: NodeJob, cause: FailureDetails[1], error: FailureDetails[2], more?: FailureDetails[3]): void {
    const { task, index, ticket } = job;
    if (cause !== 'rejected') this.failed++;
    const facts = { taskId: task.id, taskName: task.name, jobId: `${task.id}/${index}`, attempt: task.attempt, cause };
    this.world.log[cause === 'rejected' ? 'debug' : 'info'](facts, 'job failed');
    task.session.reportFailure(ticket, cause, error, more);
  }

  reportStopped(job: NodeJob, { cause, error }: StopOrder): void {
    if (cause !== 'cancelled') this.reportFailure(job, cause, error);
  }

  batchEnded(batch: Batch): void {
    this.#batches.take(batch.id);
    this.requestPass();
  }

  requestPass(): void {
    if (this.#passRequested) return;
    this.#passRequested = true;
    this.#peer.atTurnEnd(this.#pass);
  }

  close(): void {
    this.waiting = [];
    this.#aheadCheck.clear();
  }

  /** Calls the collision SPI, which is the user's code. If it throws, the list stays first in, first out. */
  consult<TAnswer>(ask: (collision: CollisionSpi) => TAnswer): TAnswer | undefined {
    try {
      return ask(this.#collision);
    } catch (error) {
      this.world.log.warn({ reason: messageOf(error) }, 'the collision SPI threw');
      return undefined;
    }
  }

  readonly #pass = (): void => {
    this.#passRequested = false;
    if (this.#peer.closed) return;
    if (this.draining) this.handBack(() => true);
    if (this.waiting.length > 0 && this.running < this.slots) this.#startBatches();
    if (this.waiting.length > 0) {
      if (this.#collision.overflow) this.#rejectOverflow();
      if (!this.#aheadCheck.isSet) this.#watchJobsSentAhead();
    }
    this.#afterPass();
  };

  #startBatches(): void {
    if (this.#collision.order) this.consult((spi) => spi.order?.(this.waiting, this.slots - this.running));
    while (this.waiting.length > 0 && this.running < this.slots) {
      const executor = this.#pool.choose((this.waiting[0] as NodeJob).task.alone);
      if (!executor) return;
      const fairShare = Math.ceil(this.waiting.length / (this.slots - this.running));
      const size = executor.canRecall ? this.#sizes.next(this.waiting, Math.min(fairShare, executor.jobsLeft)) : 1;
      const id = ++this.#batchesStarted;
      this.#batches.add(id, new Batch(id, this, executor, this.waiting.splice(0, size)));
    }
  }

  #rejectOverflow(): void {
    const overflow = new Set(this.consult((spi) => spi.overflow?.(this.waiting)));
    if (overflow.size === 0) return;
    this.handBack((job) => job.task.ahead && overflow.has(job));
    const error = sealThrown(new GridError('JOB_REJECTED', "The node's waiting list was full."));
    for (const job of this.remove((job) => overflow.has(job))) this.reportFailure(job, 'rejected', error);
  }

  #watchJobsSentAhead(): void {
    if (!this.waiting.some(({ task }) => task.ahead)) return;
    const startedBefore = this.#batchesStarted;
    this.#aheadCheck.set(AHEAD_PATIENCE, () => {
      const queued = this.waiting.reduce(
        (ms, { task }) => ms + (this.#sizes.expectedMs(task.name) ?? AHEAD_PATIENCE),
        0,
      );
      const isStuck = this.#batchesStarted === startedBefore || queued > LONGEST_AHEAD_QUEUE * this.slots;
      if (isStuck) this.handBack(({ task }) => task.ahead);
      this.#watchJobsSentAhead();
    });
  }

  #reportReturned(jobs: readonly NodeJob[]): void {
    for (const session of new Set(jobs.map(({ task }) => task.session))) {
      const tickets = jobs.filter(({ task }) => task.session === session).map(({ ticket }) => ticket);
      session.link.send({ type: 'returned', tickets, draining: this.draining });
    }
  }
}
