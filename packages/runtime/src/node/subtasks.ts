import type { Clock } from '@rekindle/core';
import type { Sealed } from '@rekindle/protocol';
import type { AbortReason } from '../durable/subtasks.js';
import type { SubtaskRequest } from '../ipc/coordinator-messages.js';
import type { SubtaskCall } from '../ipc/executor-messages.js';
import { Alarm } from '../support/waiting.js';
import type { JobReports } from './job-reports.js';
import type { NodeJob } from './node-job.js';
import { cancelled } from './stop-orders.js';

export interface SubtaskRunner {
  runSubtask(request: SubtaskRequest, signal: AbortSignal): Promise<Sealed>;
}

interface SubtaskSurroundings {
  readonly clock: Clock;
  readonly subtasks: SubtaskRunner;
  readonly reports: Pick<JobReports, 'call' | 'suspended'>;
}

/** A job that ends or starts another subtask this soon is not reported as having resumed. */
const RESUMED_AFTER = 2;

/** The subtasks that one batch's running job waits for. */
export class Subtasks {
  readonly #node: SubtaskSurroundings;
  readonly #onWaiting: (isWaiting: boolean) => void;
  readonly #underWay = new Set<AbortController>();
  readonly #resuming: Alarm;
  /** The job that its origin takes to be without a slot. */
  #suspended: { readonly job: NodeJob; resume(): void } | undefined;

  constructor(node: SubtaskSurroundings, onWaiting: (isWaiting: boolean) => void) {
    this.#node = node;
    this.#onWaiting = onWaiting;
    this.#resuming = new Alarm(node.clock);
  }

  async run(job: NodeJob, call: SubtaskCall): Promise<Sealed> {
    if (job.stop) throw job.stop.error;
    const controller = new AbortController();
    if (this.#underWay.add(controller).size === 1) {
      this.#resuming.clear();
      if (this.#suspended?.job !== job) this.#suspended = { job, resume: this.#node.reports.suspended(job) };
      this.#onWaiting(true);
    }
    try {
      const { depth, term, heldKeys } = job.task.rules;
      const parent = call.durable || term > 0 ? await this.#register(job, call, controller.signal) : undefined;
      return await this.#node.subtasks.runSubtask({ call, depth: depth + 1, heldKeys, parent }, controller.signal);
    } finally {
      this.#underWay.delete(controller);
      if (this.#underWay.size === 0) {
        this.#resuming.set(RESUMED_AFTER, () => this.#reportResumed());
        this.#onWaiting(false);
      }
    }
  }

  abort(reason: AbortReason): void {
    for (const controller of this.#underWay) controller.abort(reason);
  }

  /** Call it when the batch's jobs have been reported. */
  close(): void {
    this.#resuming.clear();
    this.abort('cancel');
  }

  #reportResumed(): void {
    this.#suspended?.resume();
    this.#suspended = undefined;
  }

  /** The job's origin hears of a durable subtask before it is stored, so that a cancel can always reach it. */
  async #register(job: NodeJob, { id, name }: SubtaskCall, signal: AbortSignal): Promise<SubtaskRequest['parent']> {
    const aborted = new Promise<undefined>((resolve) => signal.addEventListener('abort', () => resolve(undefined)));
    const attempt = await Promise.race([this.#node.reports.call(job, { type: 'subtask', id, name }), aborted]);
    if (signal.aborted) throw job.stop?.error ?? cancelled().error;
    const { id: taskId, rules } = job.task;
    return { taskId, jobId: `${taskId}/${job.index}`, isDurable: rules.term > 0, attempt };
  }
}
