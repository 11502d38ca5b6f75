export type NodeAttributes = Readonly<Record<string, string | number | boolean>>;

/** A process that runs jobs. */
export interface GridNode {
  /** New at every start. */
  readonly id: string;
  readonly name: string;
  readonly attributes: NodeAttributes;
}

export const FAILURE_CAUSES = [
  'exception',
  'bad-result',
  'crashed',
  'timeout',
  'node-left',
  'rejected',
  'interrupted',
] as const;

/** Why an attempt gave no accepted value. */
export type FailureCause = (typeof FAILURE_CAUSES)[number];

/** An error from another process, with its name, message, stack, cause and own properties. */
export interface RemoteError extends Error {
  readonly code?: string | number;
}

/** One failed attempt at a job. */
export interface JobAttempt {
  readonly attempt: number;
  readonly node: GridNode;
  readonly cause: FailureCause;
  /** Absent for `bad-result`. */
  readonly error?: RemoteError | undefined;
}

interface AttemptFacts<TArg> {
  /** The job's position in `split` or `map`, from 0. */
  readonly index: number;
  readonly arg: TArg;
  readonly node: GridNode;
  readonly attempt: number;
}

/** How one attempt ended. Testing `error` or `cause` narrows `value`. */
export type JobResult<TArg = unknown, TValue = unknown> = AttemptFacts<TArg> &
  (
    | { readonly value: TValue; readonly error?: undefined; readonly cause?: undefined }
    | { readonly value?: undefined; readonly error: RemoteError; readonly cause: FailureCause }
  );

/** The attempt that a failover policy is asked about. */
export interface FailedJobResult extends AttemptFacts<unknown>, JobAttempt {
  /** The value that `result()` refused, for `bad-result`. */
  readonly value?: unknown;
  /** The node that asked for the job, if it was stolen. */
  readonly thief?: GridNode | undefined;
}

/** A job that failed for good in a task with `partialResults`. */
export interface JobFailure<TArg = unknown> {
  readonly index: number;
  readonly arg: TArg;
  /** `JOB_FAILED`, `FAILOVER_REFUSED` or `NO_NODES`, with the job's error as its `cause`. */
  readonly error: RemoteError;
  readonly attempts: readonly JobAttempt[];
}

/** What `result()` may answer. Each is also a property: `JobResultPolicy.FAILOVER`. */
export const JobResultPolicy = { WAIT: 'WAIT', REDUCE: 'REDUCE', FAILOVER: 'FAILOVER', SKIP: 'SKIP' } as const;
export type JobResultPolicy = keyof typeof JobResultPolicy;

/** Whether the job itself, and not just the node under it, is to blame. */
export function isJobsOwnFailure({ cause }: Pick<JobAttempt, 'cause'>): boolean {
  return cause === 'exception' || cause === 'bad-result' || cause === 'crashed' || cause === 'timeout';
}
