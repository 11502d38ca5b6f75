import { defineTask, GridTask, type JobContext, JobFailoverError, messageOf, type Resources } from '@rekindle/core';
import { delay } from '@rekindle/runtime';
import type { Story } from './story.js';
import type { SimulatedWorker } from './workers.js';

class Doubles extends GridTask {
  declare readonly worker: SimulatedWorker;

  split(numbers: number[]): number[] {
    return numbers;
  }

  async execute(number: number): Promise<number> {
    await delay(this.worker.process, number);
    return 2 * number;
  }
}

export const SUBTASK = defineTask(Doubles);

/** Runs a small task from within a job, which needs what the job holds. If that fails, the job asks to be moved. */
export async function runSubtask(job: JobContext, story: Story, resources: Resources): Promise<void> {
  const doubled = await job.execute(Doubles, [3, 8], { resources }).catch((error) => {
    throw Object.assign(new JobFailoverError(`Its subtask failed: ${messageOf(error)}`), { code: 'SUBTASK' });
  });
  story.count('subtask');
  if (String(doubled) !== '6,16') story.violated('serial-answer', `the subtask of ${job.id} gave [${doubled}]`);
}
