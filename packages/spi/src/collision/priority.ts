import { type CollisionSpi, setting, settingsCheck, type WaitingJob } from '@rekindle/core';
import { type FifoOptions, WAITING_LIMIT_RULE } from './fifo.js';

export interface PriorityOptions extends FifoOptions {
  /** What a job's priority gains each time a newer job starts ahead of it. 0 lets jobs starve. Default: 1. */
  readonly starvationIncrement?: number;
}

const checkOptions = settingsCheck({ ...WAITING_LIMIT_RULE, starvationIncrement: setting.number(0, 1e9) });

const mostUrgentFirst = (a: WaitingJob, b: WaitingJob): number => b.priority - a.priority || a.arrival - b.arrival;

/** Starts the job with the highest priority, and past its limit rejects the least urgent. */
export function priorityCollision(options: PriorityOptions = {}): CollisionSpi {
  checkOptions('priorityCollision()', options);
  const { maxWaitingJobs = Number.POSITIVE_INFINITY, starvationIncrement = 1 } = options;
  return {
    order(waiting, free) {
      waiting.sort(mostUrgentFirst);
      const newestToStart = Math.max(...waiting.slice(0, free).map(({ arrival }) => arrival));
      for (const job of waiting.slice(free)) {
        if (job.arrival < newestToStart) job.priority += starvationIncrement;
      }
    },
    overflow: (waiting) =>
      waiting.length > maxWaitingJobs ? waiting.toSorted(mostUrgentFirst).slice(maxWaitingJobs) : [],
  };
}
