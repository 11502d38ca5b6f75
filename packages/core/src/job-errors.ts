import { GridError, messageOf } from './errors.js';
import type { JobAttempt } from './job-result.js';

/** What an error says about the job that it concerns. */
export interface JobStory {
  readonly id: string;
  readonly index: number;
  readonly taskName: string;
  readonly policyName: string;
  readonly attempts: readonly JobAttempt[];
}

function lastFailure({ index, taskName, attempts }: JobStory): string {
  const job = `Job ${index} of task "${taskName}"`;
  const last = attempts.at(-1);
  if (!last) return `${job} failed`;
  const why = last.error ? messageOf(last.error) : 'result() refused its value';
  return `${job} failed on node "${last.node.name}" (attempt ${last.attempt}, ${last.cause}): ${why}`;
}

function details({ id, attempts }: JobStory, cause: unknown = attempts.at(-1)?.error) {
  return { jobId: id, attempts: [...attempts], cause };
}

export function jobFailed(job: JobStory): GridError {
  return new GridError('JOB_FAILED', lastFailure(job), details(job));
}

export function failoverRefused(job: JobStory): GridError {
  const message = `${lastFailure(job)}\nThe failover policy "${job.policyName}" refused to move it.`;
  return new GridError('FAILOVER_REFUSED', message, details(job));
}

export function policyFailed(job: JobStory, fault: string, cause?: unknown): GridError {
  const message = `The failover policy "${job.policyName}" ${fault}\nIt was asked because: ${lastFailure(job)}`;
  return new GridError('POLICY_FAILED', message, details(job, cause));
}
