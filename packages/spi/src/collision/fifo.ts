import { type CollisionSpi, setting, settingsCheck } from '@rekindle/core';

export interface FifoOptions {
  /** How many jobs may wait. Default: no limit. */
  readonly maxWaitingJobs?: number;
}

export const WAITING_LIMIT_RULE = { maxWaitingJobs: setting.count(0) };
const checkOptions = settingsCheck(WAITING_LIMIT_RULE);

/** The default. Starts jobs in order of arrival, and past its limit rejects the newest. */
export function fifoCollision(options: FifoOptions = {}): CollisionSpi {
  checkOptions('fifoCollision()', options);
  const { maxWaitingJobs } = options;
  return maxWaitingJobs === undefined ? {} : { overflow: (waiting) => waiting.slice(maxWaitingJobs) };
}
