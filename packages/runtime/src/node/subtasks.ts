import type { Sealed } from '@rekindle/protocol';
import type { SubtaskCall } from '../ipc/executor-messages.js';
import type { NodeJob } from './node-job.js';

export interface SubtaskRunner {
  runSubtask(call: SubtaskCall, depth: number, signal: AbortSignal): Promise<Sealed>;
}

/** The subtasks that one batch's running job waits for. */
export class Subtasks {
  readonly #coordinator: SubtaskRunner;
  readonly #onWaiting: (isWaiting: boolean) => void;
  readonly #underWay = new Set<AbortController>();

  constructor(coordinator: SubtaskRunner, onWaiting: (isWaiting: boolean) => void) {
    this.#coordinator = coordinator;
    this.#onWaiting = onWaiting;
  }

  async run({ stop, task }: NodeJob, call: SubtaskCall): Promise<Sealed> {
    if (stop) throw stop.error;
    const controller = new AbortController();
    if (this.#underWay.add(controller).size === 1) this.#onWaiting(true);
    try {
      return await this.#coordinator.runSubtask(call, task.rules.depth + 1, controller.signal);
    } finally {
      this.#underWay.delete(controller);
      if (this.#underWay.size === 0) this.#onWaiting(false);
    }
  }

  cancel(): void {
    for (const controller of this.#underWay) controller.abort();
  }
}
