import { once } from 'node:events';
import { defineTask, GridTask, type JobContext, JobFailoverError, messageOf } from '@rekindle/core';
import { delay } from '@rekindle/runtime';
import type { Ledger } from './ledger.js';
import type { Story } from './story.js';
import type { SimulatedWorker } from './workers.js';

const NUMBERS = [3, 8, 30];

/** By the id of the task whose jobs have subtasks. */
const parents = new Map<string, { readonly ledger: Ledger; readonly hasThrown: Set<string> }>();

class Doubles extends GridTask {
  declare readonly worker: SimulatedWorker;

  split(numbers: number[]): number[] {
    return numbers;
  }

  async execute(number: number, job: JobContext): Promise<number> {
    const [taskId = '', index] = job.taskId.split('/');
    const { ledger, hasThrown } = parents.get(taskId) as { ledger: Ledger; hasThrown: Set<string> };
    const execution = ledger.stages.bodyStarted(job, this.worker);
    const trouble = job.index === 1 ? ledger.jobPlan(Number(index)).subtaskTrouble : undefined;
    await delay(this.worker.process, number);
    if (trouble === 'fatal' && !hasThrown.has(job.id)) {
      hasThrown.add(job.id);
      throw new Error('The job is broken for now.');
    }
    // Only the end of its parent task ends it.
    if (trouble === 'hang' && !job.signal.aborted) await once(job.signal, 'abort');
    job.signal.throwIfAborted();
    if (execution) execution.hasValue = true;
    return 2 * number;
  }
}

export const SUBTASK = defineTask(Doubles);

/** Runs a small task from within a job, which needs what the job holds. If that fails, the job asks to be moved. */
export async function runSubtask(job: JobContext, story: Story, ledger: Ledger): Promise<void> {
  if (parents.get(job.taskId)?.ledger !== ledger) parents.set(job.taskId, { ledger, hasThrown: new Set() });
  const { needs: resources = {} } = ledger.jobPlan(job.index);
  const doubled = await job.execute(Doubles, NUMBERS, { resources }).catch((error) => {
    throw Object.assign(new JobFailoverError(`Its subtask failed: ${messageOf(error)}`), {
      code: 'SUBTASK',
      subtaskCode: error.code,
    });
  });
  story.count('subtask');
  if (String(doubled) !== '6,16,60') story.violated('serial-answer', `the subtask of ${job.id} gave [${doubled}]`);
}
