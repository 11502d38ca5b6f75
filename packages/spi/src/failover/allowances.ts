import { type FailoverInput, type GridNode, isJobsOwnFailure, setting } from '@rekindle/core';

export interface Allowances {
  /** How often a job may move for a failure of its own. Default: 5, so 6 runs. */
  readonly maximumFailoverAttempts?: number;
  /** How often a job may move because its node left. Default: 20. */
  readonly maximumNodeLosses?: number;
}

export const ALLOWANCE_RULES = { maximumFailoverAttempts: setting.count(0), maximumNodeLosses: setting.count(0) };

/** Whether the latest failure went past its allowance. Rejections and interruptions have none to spend. */
export function isSpent(
  { attempts, jobResult }: FailoverInput,
  { maximumFailoverAttempts = 5, maximumNodeLosses = 20 }: Allowances,
): boolean {
  if (isJobsOwnFailure(jobResult)) return attempts.filter(isJobsOwnFailure).length > maximumFailoverAttempts;
  if (jobResult.cause !== 'node-left') return false;
  return attempts.filter(({ cause }) => cause === 'node-left').length > maximumNodeLosses;
}

/** The live nodes on which this job has not failed by its own fault. */
export function nodesNotFailedOn({ attempts, topology }: FailoverInput): GridNode[] {
  const failedOn = new Set(attempts.filter(isJobsOwnFailure).map(({ node }) => node.id));
  return topology.filter(({ id }) => !failedOn.has(id));
}
