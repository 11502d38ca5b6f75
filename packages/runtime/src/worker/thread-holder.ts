import { type AsyncLocalStorage, createHook } from 'node:async_hooks';
import type { WorkerHost } from '../executor/program.js';
import type { RunningJob } from '../executor/running-job.js';
import { NO_BATCH } from '../ipc/watchdog-messages.js';

/**
 * Keeps in `cell` the batch whose code is on the main thread, so that the watchdog can name a job
 * that blocks it. Returns the function that runs a job's body.
 */
export function trackThreadHolder(currentJob: AsyncLocalStorage<RunningJob>, cell: Int32Array): WorkerHost['within'] {
  const outer: number[] = [];
  const enter = (job: RunningJob | undefined): void => {
    outer.push(cell[0] as number);
    cell[0] = job && !job.isOver ? job.batchId : NO_BATCH;
  };
  const leave = (): void => {
    cell[0] = outer.pop() ?? NO_BATCH;
  };
  createHook({ before: () => enter(currentJob.getStore()), after: leave }).enable();
  return (job, body) => {
    enter(job);
    try {
      return currentJob.run(job, body);
    } finally {
      leave();
    }
  };
}
