import { type CollisionSpi, type NodeAttributes, setting, settingsCheck, type WaitingJob } from '@rekindle/core';
import { hasAttributes } from '../topology/attributes.js';

export interface JobStealingOptions {
  /** How many jobs run at once. With 0 the node only gives jobs away. Default: its `concurrency`. */
  readonly activeJobsThreshold?: number;
  /** How many waiting jobs the node keeps for itself, and steals up to. Default: 0. */
  readonly waitJobsThreshold?: number;
  /** How often one job may be stolen. Default: 5. */
  readonly maximumStealingAttempts?: number;
  /** `false` stops this node from stealing, but not from being stolen from. */
  readonly stealingEnabled?: boolean;
  /** Steal only from nodes that have these attributes. */
  readonly stealingAttributes?: NodeAttributes;
}

const checkOptions = settingsCheck({
  activeJobsThreshold: setting.count(0, 1_000_000),
  waitJobsThreshold: setting.count(0, 1_000_000),
  maximumStealingAttempts: setting.count(1),
  stealingEnabled: setting.flag,
  stealingAttributes: setting.attributes,
});

/** First in, first out, and an idle node takes waiting jobs from a busy one. Tasks need `jobStealingFailover()`. */
export function jobStealingCollision(options: JobStealingOptions = {}): CollisionSpi {
  checkOptions('jobStealingCollision()', options);
  const {
    waitJobsThreshold = 0,
    maximumStealingAttempts = 5,
    stealingEnabled = true,
    stealingAttributes = {},
  } = options;
  const kept = options.activeJobsThreshold === 0 ? 0 : waitJobsThreshold;
  const mayBeStolen = ({ stealable, steals }: WaitingJob): boolean => stealable && steals < maximumStealingAttempts;
  return {
    slots: options.activeJobsThreshold,
    // On a node that runs nothing, a job that no thief may take would wait for ever.
    ...(options.activeJobsThreshold === 0 && { overflow: (waiting) => waiting.filter((job) => !mayBeStolen(job)) }),
    surplus: (waiting) => ({ jobs: waiting.filter(mayBeStolen), most: waiting.length - kept }),
    demand: ({ slots, jobs }, victim) =>
      stealingEnabled && slots > 0 && hasAttributes(victim, stealingAttributes) ? slots + waitJobsThreshold - jobs : 0,
  };
}
