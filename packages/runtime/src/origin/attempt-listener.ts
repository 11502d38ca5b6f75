import { type Attempt, GridError, type GridNode, type Run, type TaskHappening } from '@rekindle/core';
import {
  type JobQuestion,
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
import { checkpointRefused } from '../membership/remote-node.js';
import type { Ticket, TicketHolder } from '../membership/tickets.js';
import type { JobQueues } from '../placement/run-queue.js';
import type { MetricCounters } from './metric-counters.js';
import type { RunCheckpoints } from './run-checkpoints.js';
import type { TaskKind } from './task-kind.js';

/** What a durable run's journal is told of the nodes' reports. */
export interface ReportJournal {
  readonly submission: string;
  /** The node has reported on the attempt, and keeps that report until it is journalled. */
  reported(attempt: Ticket, wasReturned: boolean): void;
  /** Nodes keep the run's attempts, but only for a new owner. */
  forgotten(): void;
  /** Says whether this is still the owner. */
  recordSubtask(subtask: { readonly index: number; readonly id: string; readonly name: string }): Promise<boolean>;
}

/** What the listener needs of its run. */
export interface ListeningRun {
  readonly core: Pick<Run, 'settings' | 'job' | 'fail'>;
  readonly kind: Pick<TaskKind, 'capacity'>;
  readonly everyNode: boolean;
  readonly journal: ReportJournal | undefined;
  /** Unique to the run, even if its id is not. */
  readonly uniqueId: string;
  readonly permits: Pick<RunPermits, 'started' | 'mayStart'> | undefined;
  readonly queue: Pick<JobQueues, 'wantsBack' | 'policyReconsiders'>;
  readonly checkpoints: Pick<RunCheckpoints, 'perform'>;
  emit(happening: TaskHappening): void;
}

/** What the listener needs of its origin. */
export interface ListeningOrigin {
  readonly counters: Pick<MetricCounters, 'timed'>;
  nodeById(id: string): GridNode;
}

export function nodeLeft(node: GridNode): GridError {
  return new GridError('NODE_LEFT', `Node "${node.name}" left the grid: it stopped, froze or was cut off.`);
}

/** Turns what nodes say of a run's attempts into events for the jobs' charts, and answers the jobs' questions. */
export class AttemptListener implements TicketHolder {
  readonly #run: ListeningRun;
  readonly #origin: ListeningOrigin;
  /** Thousands of jobs can be lost with one node, and building an error is slow. */
  #lastLoss: { readonly node: GridNode; readonly error: GridError } | undefined = undefined;

  constructor(run: ListeningRun, origin: ListeningOrigin) {
    this.#run = run;
    this.#origin = origin;
  }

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
      this.#run.core.fail(error);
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
    if (this.#run.everyNode) this.lose(attempt.index, attempt);
    else this.handBack(attempt.index, attempt);
  }

  lost(attempt: Ticket): void {
    if (attempt.isUnsent) this.returned(attempt);
    else this.lose(attempt.index, attempt);
  }

  forgotten(): void {
    this.#run.journal?.forgotten();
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
      this.#run.core.fail(error);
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
      this.#run.core.fail(error);
      return false;
    }
  }

  /** The attempt did not start, and is not counted. */
  handBack(index: number, attempt: Attempt): void {
    const job = this.#run.core.job(index);
    if (job?.chooser === 'policy') this.#run.queue.policyReconsiders(job, attempt.node);
    job?.send({ type: 'RETURN', attempt });
  }

  lose(index: number, attempt: Attempt): void {
    const { node } = attempt;
    if (this.#lastLoss?.node !== node) this.#lastLoss = { node, error: nodeLeft(node) };
    this.#run.core.job(index)?.send({ type: 'FAILURE', attempt, cause: 'node-left', error: this.#lastLoss.error });
  }
}
