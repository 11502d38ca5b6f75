import { GridError, messageOf } from './errors.js';
import { isJobsOwnFailure, type JobAttempt, type JobFailure } from './job-result.js';

/** What an error says about the job that it concerns. */
export interface JobStory {
  readonly id: string;
  readonly index: number;
  readonly taskName: string;
  readonly policyName: string;
  readonly attempts: readonly JobAttempt[];
  readonly neverMoves: boolean;
  /** The live nodes that may run it. */
  readonly nodes: readonly { readonly id: string }[];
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

export function tooManyFailures(taskName: string, most: number, { error, attempts }: JobFailure): GridError {
  const message = `More jobs of task "${taskName}" have failed than its maxFailedJobs, ${most}. The last: ${error.message}`;
  return new GridError('JOB_FAILED', message, { jobId: (error as GridError).jobId, attempts, cause: error.cause });
}

/** A policy gives no reason, but these are the ones that the built-in policies have. */
function likelyReason({ attempts, neverMoves, nodes }: JobStory): string {
  if (neverMoves) return 'It never runs a job twice. If this job may be repeated, choose another with @GridTaskSpis.';
  const last = attempts.at(-1);
  if (last?.cause === 'node-left') {
    const losses = attempts.filter(({ cause }) => cause === 'node-left').length;
    return `Nodes lost under it: ${losses}. A built-in policy allows more with maximumNodeLosses.`;
  }
  if (!last || !isJobsOwnFailure(last)) return '';
  const own = attempts.filter(isJobsOwnFailure);
  return nodes.every(({ id }) => own.some(({ node }) => node.id === id))
    ? 'It has failed on every live node. Add a node, or use backoffFailover(), which retries on the same ones.'
    : `Its own failures: ${own.length}. A built-in policy allows more with maximumFailoverAttempts.`;
}

export function failoverRefused(job: JobStory): GridError {
  const message =
    `${lastFailure(job)}\nThe failover policy "${job.policyName}" refused to move it. ${likelyReason(job)}`.trimEnd();
  return new GridError('FAILOVER_REFUSED', message, details(job));
}

/** `unmet` completes "It needs …". */
export function noNodeFits(job: JobStory, unmet: string): GridError {
  const why =
    job.attempts.length > 0 ? `${lastFailure(job)}\nIt now needs` : `Job ${job.index} of task "${job.taskName}" needs`;
  return new GridError('NO_NODES', `${why} ${unmet}`, details(job));
}

export function policyFailed(job: JobStory, fault: string, cause?: unknown): GridError {
  const message = `The failover policy "${job.policyName}" ${fault}\nIt was asked because: ${lastFailure(job)}`;
  return new GridError('POLICY_FAILED', message, details(job, cause));
}
