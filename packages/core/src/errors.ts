import type { JobAttempt } from './job-result.js';
import { messageOf } from './reasons.js';

export { messageOf };

/** Every code that a `GridError` can carry. */
export type GridErrorCode =
  | 'JOB_FAILED'
  | 'FAILOVER_REFUSED'
  | 'POLICY_FAILED'
  | 'NO_NODES'
  | 'TASK_FAILED'
  | 'TASK_TIMEOUT'
  | 'TASK_CANCELLED'
  | 'GRID_STOPPED'
  | 'NODE_LEFT'
  | 'JOB_CRASHED'
  | 'JOB_OUT_OF_MEMORY'
  | 'JOB_TIMEOUT'
  | 'JOB_REJECTED'
  | 'JOB_INTERRUPTED'
  | 'INVALID_OPTION'
  | 'INVALID_TASK'
  | 'INVALID_EVENT'
  | 'UNKNOWN_SPI'
  | 'UNKNOWN_TASK'
  | 'UNKNOWN_NODE'
  | 'MODULE_FAILED'
  | 'NOT_SENDABLE'
  | 'PAYLOAD_TOO_LARGE'
  | 'UNKNOWN_TYPE'
  | 'CONNECTION_FAILED'
  | 'ACCESS_DENIED'
  | 'NO_JETSTREAM'
  | 'STORE_FULL'
  | 'STORE_REFUSED'
  | 'STORE_UNAVAILABLE'
  | 'STORE_FORMAT'
  | 'CHECKPOINT_REFUSED'
  | 'TASK_ID_CONFLICT'
  | 'NOT_REPEATABLE'
  | 'NOT_RETRYABLE'
  | 'TASK_RELEASED'
  | 'RESULTS_UNAVAILABLE';

export interface GridErrorDetails {
  readonly cause?: unknown;
  readonly jobId?: string;
  readonly attempts?: readonly JobAttempt[];
  readonly sending?: string;
}

/** Every failure that Rekindle reports. Branch on `code`; the message names the cause and the fix. */
export class GridError extends Error {
  override readonly name: string = 'GridError';
  readonly code: GridErrorCode;
  /** The job that failed, if one did. */
  declare readonly jobId?: string;
  /** That job's failed attempts, oldest first. */
  declare readonly attempts?: readonly JobAttempt[];
  /** What was refused, for `NOT_SENDABLE` and `PAYLOAD_TOO_LARGE`: `'arg'`, `'value'`, `'shared'` and so on. */
  declare readonly sending?: string;

  constructor(code: GridErrorCode, message: string, { cause, ...details }: GridErrorDetails = {}) {
    super(message, cause === undefined ? undefined : { cause });
    this.code = code;
    Object.assign(this, details);
  }
}

/** Throw this from a job to have it moved to another node instead of failing the task. */
export class JobFailoverError extends Error {
  override name = 'JobFailoverError';
  readonly requestsFailover = true;
}

recognise(GridError, (error) => error.name === 'GridError');
recognise(JobFailoverError, (error) => 'requestsFailover' in error);

/** Keeps `instanceof` true for errors from another process, or from another copy of this package. */
function recognise(base: object, matches: (error: Error) => boolean): void {
  Object.defineProperty(base, Symbol.hasInstance, {
    value(this: { prototype: object }, value: unknown): boolean {
      if (this !== base) return Object.prototype.isPrototypeOf.call(this.prototype, value as object);
      return value instanceof Error && matches(value);
    },
  });
}

/** The error, its `cause`, and so on. */
export function causesOf(error: unknown): object[] {
  const seen = new Set<object>();
  for (let link = error; typeof link === 'object' && link && !seen.has(link); link = (link as Error).cause) {
    seen.add(link);
  }
  return [...seen];
}

/** About 12 days, so that a timer can hold it and a timeout on top. */
const LONGEST_RETRY_AFTER = 2 ** 30;

/** The `retryAfter` of the error or of a cause, in ms, or 0. */
export function retryAfterOf(error: unknown): number {
  const waits = causesOf(error).map((link) => Reflect.get(link, 'retryAfter'));
  return Math.min(LONGEST_RETRY_AFTER, waits.find((ms) => typeof ms === 'number' && ms > 0) ?? 0);
}

export function hasCode(error: unknown, code: GridErrorCode): boolean {
  return error instanceof GridError && error.code === code;
}

/**
 * Whether a job failed because its return value could not be sent, or its executor lacks a registered type.
 * Either is a mistake in the program, unlike an error that the job's own code threw.
 */
export function isUnsendableValue(error: unknown): boolean {
  return error instanceof GridError && (error.sending === 'value' || error.code === 'UNKNOWN_TYPE');
}

/** Names the user's method that threw. Rekindle's own errors already say enough, and pass through. */
export function userCodeError(where: string, thrown: unknown): GridError {
  if (thrown instanceof GridError) return thrown;
  return new GridError('TASK_FAILED', `${where} threw: ${messageOf(thrown)}`, { cause: thrown });
}
