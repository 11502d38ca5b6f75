import { type Clock, GridError } from '@rekindle/core';
import type { RunningJob } from './running-job.js';

/**
 * Calls `start` once the job's origin allows it. A permission lasts for so many ms from the question, by this process's
 * clock. So however late it arrives, and whatever other clocks say, the origin knows by when the job has started.
 */
export async function startWhenAllowed(job: RunningJob, clock: Clock, start: () => unknown): Promise<unknown> {
  for (let lateMs = 0; ; ) {
    const askedAt = clock.now();
    const window = await job.askToStart(lateMs);
    job.signal.throwIfAborted();
    if (window === 0) throw new GridError('JOB_REJECTED', 'A limit holds it back.');
    lateMs = clock.now() - askedAt;
    if (lateMs < window) return start();
  }
}
