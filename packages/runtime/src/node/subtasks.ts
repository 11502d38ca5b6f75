import type { Sealed } from '@rekindle/protocol';
import type { AbortReason } from '../durable/subtasks.js';
import type { SubtaskRequest } from '../ipc/coordinator-messages.js';
import type { SubtaskCall } from '../ipc/executor-messages.js';
import { ignore } from '../support/waiting.js';
import type { JobReports } from './job-reports.js';
import type { NodeJob } from './node-job.js';
import { cancelled } from './stop-orders.js';

export interface SubtaskRunner {
  runSubtask(request: SubtaskRequest, signal: AbortSignal): Promise<Sealed>;
}

type Reports = Pick<JobReports, 'call' | 'suspended'>;

/** The subtasks that one batch's running job waits for. */
export class Subtasks {
  readonly #coordinator: SubtaskRunner;
  readonly #reports: Reports;
  readonly #onWaiting: (isWaiting: boolean) => void;
  readonly #underWay = new Set<AbortController>();
  #reportResumed = ignore;

  constructor(coordinator: SubtaskRunner, reports: Reports, onWaiting: (isWaiting: boolean) => void) {
    this.#coordinator = coordinator;
    this.#reports = reports;
    this.#onWaiting = onWaiting;
  }

  async run(job: NodeJob, call: SubtaskCall): Promise<Sealed> {
    if (job.stop) throw job.stop.error;
    const controller = new AbortController();
    if (this.#underWay.add(controller).size === 1) {
      this.#reportResumed = this.#reports.suspended(job);
      this.#onWaiting(true);
    }
    try {
      const { depth, term, heldKeys } = job.task.rules;
      const parent = call.durable || term > 0 ? await this.#register(job, call, controller.signal) : undefined;
      return await this.#coordinator.runSubtask({ call, depth: depth + 1, heldKeys, parent }, controller.signal);
    } finally {
      this.#underWay.delete(controller);
      if (this.#underWay.size === 0) {
        this.#reportResumed();
        this.#onWaiting(false);
      }
    }
  }

  abort(reason: AbortReason): void {
    for (const controller of this.#underWay) controller.abort(reason);
  }

  /** The job's origin hears of a durable subtask before it is stored, so that a cancel can always reach it. */
  async #register(job: NodeJob, { id, name }: SubtaskCall, signal: AbortSignal): Promise<SubtaskRequest['parent']> {
    const aborted = new Promise<undefined>((resolve) => signal.addEventListener('abort', () => resolve(undefined)));
    const attempt = await Promise.race([this.#reports.call(job, { type: 'subtask', id, name }), aborted]);
    if (signal.aborted) throw job.stop?.error ?? cancelled().error;
    const { id: taskId, rules } = job.task;
    return { taskId, jobId: `${taskId}/${job.index}`, isDurable: rules.term > 0, attempt };
  }
}
