import { type Clock, hasCode } from '@rekindle/core';
import { type MessageOf, type Sealed, sealThrown, sizeOf, type ToOrigin } from '@rekindle/protocol';
import type { Logger } from 'pino';
import type { AttemptEnding } from '../durable/records.js';
import { deferred } from '../support/waiting.js';
import type { Custody } from './custody.js';
import type { HeldJobs } from './held-jobs.js';
import type { NodeJob, StopOrder } from './node-job.js';
import type { OriginCall, Recipient } from './session.js';

type Failure = MessageOf<ToOrigin, 'failed'>;
type FailureDetails = Pick<Failure, 'isolation' | 'bystander' | 'thief'>;

interface Progress {
  readonly at: number;
  readonly data: Sealed;
}

/**
 * All that a node tells origins about their jobs. Each job ends in exactly one call of `done`,
 * `failed`, `stopped`, `returned` or `dropped`, after which the node no longer holds it.
 */
export class JobReports {
  readonly #held: Pick<HeldJobs, 'delete'>;
  readonly #custody: Pick<Custody, 'ended'>;
  readonly #log: Logger;
  readonly #isDraining: () => boolean;
  readonly #clock: Pick<Clock, 'now'>;
  readonly #lastProgress = new WeakMap<NodeJob, Progress>();
  readonly #counts = { finished: 0, failed: 0 };

  constructor(
    held: Pick<HeldJobs, 'delete'>,
    custody: Pick<Custody, 'ended'>,
    { log, clock }: { log: Logger; clock: Clock },
    isDraining: () => boolean,
  ) {
    this.#held = held;
    this.#custody = custody;
    this.#log = log;
    this.#clock = clock;
    this.#isDraining = isDraining;
  }

  get counts(): { readonly finished: number; readonly failed: number } {
    return this.#counts;
  }

  /** `ms` is what one of them took, on average. */
  done(jobs: readonly NodeJob[], values: Sealed[], ms: number): void {
    this.#counts.finished += jobs.length;
    for (let from = 0, to = 0; from < jobs.length; from = to) {
      const { task, ticket } = jobs[from] as NodeJob;
      const { session } = task;
      let bytes = 0;
      for (let job = jobs[to]; job?.task.session === session && job.ticket === ticket + to - from; job = jobs[++to]) {
        this.#held.delete(job);
        if (job.task.rules.term > 0) this.#custody.ended(job, { type: 'done', value: values[to] }, ms);
        bytes += sizeOf(values[to]);
      }
      const own = to - from === values.length ? values : values.slice(from, to);
      session.link.send({ type: 'done', ticket, values: own, ms }, bytes);
    }
  }

  failed(job: NodeJob, cause: Failure['cause'], thrown: Sealed | Error, details?: FailureDetails): void {
    const { task, index, ticket } = job;
    this.#held.delete(job);
    if (cause !== 'rejected') this.#counts.failed++;
    const facts = { taskId: task.id, taskName: task.name, jobId: `${task.id}/${index}`, attempt: task.attempt, cause };
    this.#log[cause === 'rejected' ? 'debug' : 'info'](facts, 'job failed');
    const error = thrown instanceof Error ? sealThrown(thrown) : thrown;
    // A job that cannot run again has failed for good, and its task must be able to judge that.
    const isBystander = cause === 'interrupted' && details?.isolation !== undefined && task.rules.repeatable;
    const { isolation, thief, bystander = isBystander } = details ?? {};
    // Being refused a checkpoint is no fault of the job's. Its owner knows of the refusal, but the next one would not.
    const kept = cause === 'exception' && job.wasRefused ? 'interrupted' : cause;
    if (task.rules.term > 0) this.#custody.ended(job, { type: 'failed', cause: kept, error, bystander, ...details });
    task.session.link.send({ type: 'failed', ticket, cause, error, isolation, bystander, thief }, sizeOf(error));
  }

  stopped(job: NodeJob, { cause, error, isolation }: StopOrder): void {
    if (cause === 'cancelled') this.dropped(job);
    else this.failed(job, cause, error, { isolation });
  }

  /** These never started, and never will. */
  returned(jobs: readonly NodeJob[]): void {
    const bySession = new Map<Recipient, number[]>();
    for (const job of jobs) {
      this.#held.delete(job);
      const { session, rules } = job.task;
      if (rules.term > 0) this.#custody.ended(job, { type: 'returned' });
      if (!bySession.get(session)?.push(job.ticket)) bySession.set(session, [job.ticket]);
    }
    for (const [{ link }, tickets] of bySession) link.send({ type: 'returned', tickets, draining: this.#isDraining() });
  }

  /** Its origin wants to hear no more of it. */
  dropped(job: NodeJob): void {
    this.#held.delete(job);
  }

  started({ task, ticket }: NodeJob): void {
    task.session.link.send({ type: 'started', ticket });
  }

  lastProgressOf(job: NodeJob): Progress | undefined {
    return this.#lastProgress.get(job);
  }

  progress(job: NodeJob, data: Sealed): void {
    const { task, ticket } = job;
    this.#lastProgress.set(job, { at: this.#clock.now(), data });
    const { link } = task.session;
    if (!link.congested) link.send({ type: 'progress', ticket, data }, sizeOf(data));
  }

  /** The job has given up its slot to wait for subtasks. Gives the function that says it has taken one again. */
  suspended(job: NodeJob): () => void {
    const send = (isSuspended: boolean) =>
      job.task.session.link.send({ type: 'suspended', ticket: job.ticket, isSuspended });
    const stopRepeating = sendToEachRecipient(job, () => send(true));
    return () => {
      stopRepeating();
      send(false);
    };
  }

  /** A call that an owner leaves unanswered, or refuses once it has been replaced, goes to the next one. */
  call(job: NodeJob, call: OriginCall): Promise<Sealed> {
    const answer = deferred<Sealed>();
    const stopRepeating = sendToEachRecipient(job, () => {
      const { task, ticket } = job;
      const { originId } = task.session;
      if (call.type === 'may-start' && originId) job.askedOrigins = [...(job.askedOrigins ?? []), originId];
      task.session.call(ticket, call).then(answer.resolve, (error) => {
        if (job.task !== task) return;
        job.wasRefused ||= hasCode(error, 'CHECKPOINT_REFUSED');
        answer.reject(error);
      });
    });
    return answer.promise.finally(stopRepeating);
  }

  /** Tells a job's new recipient how it stands. */
  repeat({ task, ticket, repeats }: NodeJob, ending: AttemptEnding | undefined, ms: number): void {
    const { link } = task.session;
    if (!ending) for (const send of repeats ?? []) send();
    else if (ending.type === 'failed') link.send({ ...ending, ticket }, sizeOf(ending.error));
    else if (ending.type === 'returned')
      link.send({ type: 'returned', tickets: [ticket], draining: this.#isDraining() });
    else link.send({ type: 'done', ticket, values: [ending.value], ms }, sizeOf(ending.value));
  }
}

/** Calls `send` now, and for each later recipient until the function that it gives is called. */
function sendToEachRecipient(job: NodeJob, send: () => void): () => void {
  job.repeats ??= new Set();
  job.repeats.add(send);
  send();
  return () => job.repeats?.delete(send);
}
