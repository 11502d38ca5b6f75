import {
  type Attempt,
  GridError,
  type GridNode,
  isJobsOwnFailure,
  type Job,
  type JobAttempt,
  type JobToPlace,
  type Needs,
  type Run,
  type TaskHappening,
} from '@rekindle/core';
import {
  type JobQuestion,
  type JobRules,
  type MessageOf,
  type ParentAttempt,
  type Sealed,
  seal,
  sizeOf,
  type ToOrigin,
  unseal,
  unsealThrown,
} from '@rekindle/protocol';
import type { RunPermits } from '../limits/run-permits.js';
import { checkpointRefused, type RemoteNode } from '../membership/remote-node.js';
import type { Booking, Ticket, TicketHolder } from '../membership/tickets.js';
import type { Balancer } from '../placement/balancer.js';
import type { LanedRun } from '../placement/lane-queues.js';
import type { JobQueues, QueuedRun } from '../placement/run-queue.js';
import type { TraceHeaders } from '../support/trace-context.js';
import type { MetricCounters } from './metric-counters.js';
import type { RunCheckpoints } from './run-checkpoints.js';
import type { TaskKind } from './task-kind.js';
import type { RunTrace } from './tracing.js';

/** What a durable run's journal is told of attempts, so that a new owner can take them over. */
export interface AttemptJournal {
  readonly submission: string;
  /** Whether the journal has all that a new owner would need to find this attempt. */
  isReadyFor(attempt: Ticket): boolean;
  /** Stores that, and then calls `send`. */
  prepareFor(attempt: Ticket, send: () => void): void;
  /** The node has reported on the attempt, and keeps that report until it is journalled. */
  reported(attempt: Ticket, wasReturned: boolean): void;
  /** Says whether this is still the owner. */
  recordSubtask(subtask: { readonly index: number; readonly id: string; readonly name: string }): Promise<boolean>;
}

/** What a dispatcher needs of its run. */
export interface DispatchedRun {
  readonly core: Pick<Run, 'settings' | 'job' | 'isOver' | 'isUnderCap' | 'oversized' | 'fail' | 'grid'>;
  readonly kind: Pick<TaskKind, 'capacity' | 'lanes' | 'tellThieves'>;
  readonly rules: JobRules;
  readonly everyNode: boolean;
  readonly journal: AttemptJournal | undefined;
  /** Unique to the run, even if its id is not. */
  readonly uniqueId: string;
  readonly trace: RunTrace | undefined;
  readonly permits: RunPermits | undefined;
  readonly balancer: Pick<Balancer, 'noteUsed'>;
  readonly queue: Pick<JobQueues, 'wantsBack' | 'policyReconsiders'>;
  readonly checkpoints: Pick<RunCheckpoints, 'perform'>;
  refill(count?: number): void;
  changed(): void;
  emit(happening: TaskHappening): void;
}

/** What a dispatcher needs of its origin. */
export interface DispatchingOrigin {
  readonly counters: Pick<MetricCounters, 'timed' | 'moved'>;
  nodeById(id: string): GridNode;
  /** Work now depends on a node, so it is worth probing often. */
  jobSent(): void;
  nodeRested(node: GridNode, taskName: string, ms: number): void;
}

/** An attempt that a node has kept. `position` is its place in the node's offer. */
export interface OfferedAttempt {
  readonly position: number;
  readonly index: number;
  readonly number: number;
}

export function nodeLeft(node: GridNode): GridError {
  return new GridError('NODE_LEFT', `Node "${node.name}" left the grid: it stopped, froze or was cut off.`);
}

/** Sends a run's jobs to the nodes that the gate admits them to, and turns all that comes back into events for their charts. */
export class Dispatcher implements QueuedRun, LanedRun, TicketHolder {
  readonly #run: DispatchedRun;
  readonly #origin: DispatchingOrigin;
  #shared: { readonly value: Sealed; readonly sentTo: Set<RemoteNode> } | undefined = undefined;
  /** Thousands of jobs can be lost with one node, and building an error is slow. */
  #lastLoss: { readonly node: GridNode; readonly error: GridError } | undefined = undefined;

  constructor(run: DispatchedRun, origin: DispatchingOrigin) {
    this.#run = run;
    this.#origin = origin;
  }

  /** Each node gets it with its first job. */
  share(value: Sealed): void {
    this.#shared = { value, sentTo: new Set() };
  }

  close(): void {
    const task = this.#run.core.settings.id;
    if (this.#shared) for (const remote of this.#shared.sentTo) remote.send({ type: 'forget-shared', task });
    this.#shared = undefined;
  }

  /** The job's chart is done with the attempt. */
  attemptEnded(attempt: Attempt, outcome?: 'value' | JobAttempt): void {
    const { kind, trace, core, permits } = this.#run;
    permits?.ended(attempt, outcome);
    const failure = outcome === 'value' ? undefined : outcome;
    trace?.attemptEnded(attempt, failure?.cause, failure?.error);
    if (outcome === 'value') kind.capacity.resting.succeeded(attempt.node);
    if (!failure || !isJobsOwnFailure(failure)) return;
    const ms = kind.capacity.resting.failed(attempt.node, core.grid.nodes);
    if (ms) this.#origin.nodeRested(attempt.node, core.settings.name, ms);
  }

  /* From placement. */

  get isOver(): boolean {
    return this.#run.core.isOver;
  }

  get isUnderCap(): boolean {
    return this.#run.core.isUnderCap;
  }

  get permits(): RunPermits | undefined {
    return this.#run.permits;
  }

  get needsVary(): boolean {
    return typeof this.#run.core.settings.needs === 'function';
  }

  get oversized(): number {
    return this.#run.core.oversized;
  }

  noNodeFits({ index }: JobToPlace): void {
    this.#run.core.job(index)?.send({ type: 'NODES_CHANGED' });
  }

  changed(): void {
    this.#run.changed();
  }

  get isCapped(): boolean {
    return this.#run.core.settings.options.maxConcurrentJobs !== undefined;
  }

  refill(count?: number): void {
    this.#run.refill(count);
  }

  fail(error: unknown): void {
    this.#run.core.fail(error);
  }

  start({ index }: JobToPlace, remote: RemoteNode, booking: Booking, isAhead: boolean): void {
    const { core, kind, rules, trace, balancer, journal } = this.#run;
    const job = core.job(index) as Job;
    const task = core.settings.id;
    if (this.#shared && !this.#shared.sentTo.has(remote)) {
      const { value, sentTo } = this.#shared;
      sentTo.add(remote);
      remote.send({ type: 'shared', task, value }, sizeOf(value));
    }
    if (rules.stealable && remote.steals) kind.tellThieves(remote);
    balancer.noteUsed(remote.node);
    const attempt = remote.tickets.issue(this, index, job.underWay.nextNumber, booking);
    this.#run.permits?.sent(attempt, remote);
    const headers = trace?.attemptStarted(index, attempt);
    if (!journal || journal.isReadyFor(attempt)) remote.sendJob(attempt, job, task, rules, isAhead, headers);
    else this.#sendOnceJournalled(journal, remote, attempt, job, isAhead, headers);
    this.#origin.jobSent();
    job.send({ type: 'DISPATCH', attempt });
  }

  /** Carries on attempts that an earlier owner started. They are not new starts, so they pass no gate. */
  resume(remote: RemoteNode, attempts: readonly OfferedAttempt[]): void {
    const { core, kind, rules, trace, balancer } = this.#run;
    const bookingOf = (needs: Needs | undefined) =>
      (kind.lanes.of(needs) ?? kind.capacity).bookingFor({ argBytes: 0, needs }, remote, false);
    const tickets = attempts.map(({ index, number }) =>
      remote.tickets.issue(this, index, number, bookingOf(core.job(index)?.needs)),
    );
    const positions = attempts.map(({ position }) => position);
    remote.send({ type: 'resume', task: core.settings.id, rules, positions, ticket: tickets[0]?.id ?? 0 });
    this.#origin.jobSent();
    for (const attempt of tickets) {
      balancer.noteUsed(remote.node);
      trace?.attemptStarted(attempt.index, attempt);
      const job = core.job(attempt.index);
      if (job) job.send({ type: 'DISPATCH', attempt });
      else attempt.withdraw();
    }
  }

  handBack({ index }: JobToPlace, node: GridNode): void {
    this.#return(index, this.#unsentAttempt(index, node));
  }

  mappedNodeIsMissing({ index, needs }: JobToPlace, node: GridNode): void {
    const { core } = this.#run;
    const standing = core.grid.standingOf(node.id);
    if (standing === 'gone') this.#lose(index, this.#unsentAttempt(index, node));
    else {
      const why =
        standing === 'live'
          ? `does not have ${needs}. Choose a larger node.`
          : 'may not run it. Use the nodes that map() is given.';
      throw new GridError(
        'UNKNOWN_NODE',
        `map() of task "${core.settings.name}" placed job ${index} on "${node.name}", which ${why}`,
      );
    }
  }

  /* From nodes. */

  /** A job that must not run twice gains nothing from haste, and its node may yet come back. */
  get outwaitsSuspicion(): boolean {
    return this.#run.core.settings.policy.spi.traits?.neverMoves ?? false;
  }

  succeeded(attempt: Ticket, encoded: Sealed): void {
    this.#run.journal?.reported(attempt, false);
    let value: unknown;
    try {
      value = unseal(encoded);
    } catch (error) {
      this.fail(error);
      return;
    }
    this.#run.core.job(attempt.index)?.send({ type: 'VALUE', attempt, value, encoded, bytes: sizeOf(encoded) });
  }

  failed(attempt: Ticket, report: MessageOf<ToOrigin, 'failed'>): void {
    this.#run.journal?.reported(attempt, report.thief !== undefined);
    const job = this.#run.core.job(attempt.index);
    // Being refused a checkpoint is no fault of the job's.
    const isExcused = report.cause === 'exception' && job?.underWay.isBarredFromCheckpoints(attempt);
    job?.send({
      type: 'FAILURE',
      attempt,
      cause: isExcused ? 'interrupted' : report.cause,
      error: unsealThrown(report.error),
      thief: report.thief === undefined ? undefined : this.#origin.nodeById(report.thief),
      bystander: report.bystander,
      isolation: report.isolation,
    });
  }

  returned(attempt: Ticket): void {
    this.#run.journal?.reported(attempt, true);
    this.#run.kind.capacity.cost.doubt();
    // A broadcast's job has no other node to go to.
    if (this.#run.everyNode) this.#lose(attempt.index, attempt);
    else this.#return(attempt.index, attempt);
  }

  lost(attempt: Ticket): void {
    this.#lose(attempt.index, attempt);
  }

  measured(ms: number, valueBytes: number, jobs: number): void {
    this.#origin.counters.timed(this.#run.core.settings.name, ms, jobs);
    this.#run.kind.capacity.cost.observe(ms, valueBytes);
  }

  started(attempt: Ticket): void {
    this.#run.permits?.started(attempt);
  }

  progressed({ index, number: attempt, node }: Ticket, data: Sealed): void {
    try {
      this.#run.emit({ type: 'job.progress', index, attempt, node, data: unseal(data) });
    } catch (error) {
      this.fail(error);
    }
  }

  async called(attempt: Ticket, request: JobQuestion): Promise<Sealed> {
    const { core, journal, permits } = this.#run;
    if (request.type === 'may-start') return permits?.mayStart(attempt, request.lateMs);
    const job = core.job(attempt.index);
    if (
      job &&
      request.type === 'subtask' &&
      ((await journal?.recordSubtask({ index: job.index, id: request.id, name: request.name })) ?? true)
    ) {
      const submission = journal?.submission ?? this.#run.uniqueId;
      const parent: ParentAttempt = { submission, round: job.roundOf(attempt.number), lastRefusal: job.lastRefusal };
      return seal(parent, 'parent');
    }
    if (request.type === 'subtask' || !job?.underWay.claimCheckpoints(attempt, request.action))
      throw checkpointRefused();
    return this.#run.checkpoints.perform(attempt.index, request);
  }

  wantsBack({ index, node }: Ticket, idle: readonly GridNode[]): boolean {
    const job = this.#run.core.job(index);
    try {
      return job?.state === 'dispatched' && this.#run.queue.wantsBack(job, node, idle);
    } catch (error) {
      this.fail(error);
      return false;
    }
  }

  #sendOnceJournalled(
    journal: AttemptJournal,
    remote: RemoteNode,
    attempt: Ticket,
    job: Job,
    isAhead: boolean,
    headers: TraceHeaders | undefined,
  ): void {
    const { core, rules } = this.#run;
    journal.prepareFor(attempt, () => {
      if (remote.tickets.get(attempt.id)) remote.sendJob(attempt, job, core.settings.id, rules, isAhead, headers);
    });
  }

  #unsentAttempt(index: number, node: GridNode): Attempt {
    return { number: (this.#run.core.job(index) as Job).underWay.nextNumber, node };
  }

  #return(index: number, attempt: Attempt): void {
    const job = this.#run.core.job(index);
    if (job?.chooser === 'policy') this.#run.queue.policyReconsiders(job, attempt.node);
    job?.send({ type: 'RETURN', attempt });
  }

  #lose(index: number, attempt: Attempt): void {
    const { node } = attempt;
    if (this.#lastLoss?.node !== node) this.#lastLoss = { node, error: nodeLeft(node) };
    this.#run.core.job(index)?.send({ type: 'FAILURE', attempt, cause: 'node-left', error: this.#lastLoss.error });
  }
}
