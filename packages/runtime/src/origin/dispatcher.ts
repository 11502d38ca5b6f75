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
} from '@rekindle/core';
import { type JobRules, type Sealed, sizeOf } from '@rekindle/protocol';
import type { RunPermits } from '../limits/run-permits.js';
import type { RemoteNode } from '../membership/remote-node.js';
import type { Booking, Ticket } from '../membership/tickets.js';
import type { Balancer } from '../placement/balancer.js';
import type { LanedRun } from '../placement/lane-queues.js';
import type { QueuedRun } from '../placement/run-queue.js';
import type { TraceHeaders } from '../support/trace-context.js';
import type { AttemptListener } from './attempt-listener.js';
import type { TaskKind } from './task-kind.js';
import type { RunTrace } from './tracing.js';

/** What a durable run's journal is told of attempts, so that a new owner can take them over. */
export interface AttemptJournal {
  /** Whether the journal has all that a new owner would need to find this attempt. */
  isReadyFor(attempt: Ticket): boolean;
  /** Stores that, and then calls `send`. */
  prepareFor(attempt: Ticket, send: () => void): void;
}

/** What a dispatcher needs of its run. */
export interface DispatchedRun {
  readonly core: Pick<Run, 'settings' | 'job' | 'isOver' | 'isUnderCap' | 'oversized' | 'fail' | 'grid'>;
  readonly kind: Pick<TaskKind, 'capacity' | 'lanes' | 'tellThieves'>;
  readonly rules: JobRules;
  readonly journal: AttemptJournal | undefined;
  readonly trace: RunTrace | undefined;
  readonly permits: RunPermits | undefined;
  readonly balancer: Pick<Balancer, 'noteUsed'>;
  refill(count?: number): void;
  changed(): void;
}

/** What a dispatcher needs of its origin. */
export interface DispatchingOrigin {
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

/** Sends a run's jobs to the nodes that the gate admits them to. */
export class Dispatcher implements QueuedRun, LanedRun {
  readonly #run: DispatchedRun;
  readonly #origin: DispatchingOrigin;
  readonly #listener: AttemptListener;
  #shared: { readonly value: Sealed; readonly sentTo: Set<RemoteNode> } | undefined = undefined;

  constructor(run: DispatchedRun, origin: DispatchingOrigin, listener: AttemptListener) {
    this.#run = run;
    this.#origin = origin;
    this.#listener = listener;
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
    const attempt = remote.tickets.issue(this.#listener, index, job.underWay.nextNumber, booking);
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
      remote.tickets.issue(this.#listener, index, number, bookingOf(core.job(index)?.needs)),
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
    this.#listener.handBack(index, this.#unsentAttempt(index, node));
  }

  mappedNodeIsMissing({ index, needs }: JobToPlace, node: GridNode): void {
    const { core } = this.#run;
    const standing = core.grid.standingOf(node.id);
    if (standing === 'gone') this.#listener.lose(index, this.#unsentAttempt(index, node));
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

  #sendOnceJournalled(
    journal: AttemptJournal,
    remote: RemoteNode,
    attempt: Ticket,
    job: Job,
    isAhead: boolean,
    headers: TraceHeaders | undefined,
  ): void {
    const { core, rules } = this.#run;
    attempt.isUnsent = true;
    journal.prepareFor(attempt, () => {
      attempt.isUnsent = false;
      if (remote.tickets.get(attempt.id)) remote.sendJob(attempt, job, core.settings.id, rules, isAhead, headers);
    });
  }

  #unsentAttempt(index: number, node: GridNode): Attempt {
    return { number: (this.#run.core.job(index) as Job).underWay.nextNumber, node };
  }
}
