import type { GridError } from '../errors.js';
import type { FailureCause, GridNode, RemoteError } from '../job-result.js';

/** A user's value as it crosses the wire. The core keeps it and passes it on, and never reads it. */
export type Encoded = Uint8Array | string | number | boolean | null | undefined;

/** One try at a job, on one node. */
export interface Attempt {
  /** From 1. */
  readonly number: number;
  readonly node: GridNode;
}

/** An attempt that a node has been sent. */
export interface SentAttempt extends Attempt {
  /** Stops it, and sees that nothing more is heard of it. */
  withdraw(): void;
}

/**
 * What becomes of an attempt. `finish` accepts a value, if there is one, and ends the task. `unjudged` is a failure
 * that `result()` is not asked about. Journals store these.
 */
export type Verdict = 'accept' | 'finish' | 'failover' | 'skip' | 'fail' | 'unjudged';

interface Ending {
  readonly attempt: Attempt;
  /** Set when the event is read back from a journal, to the verdict that it got the first time. */
  readonly recorded?: Verdict | undefined;
  /** The recorded verdict stands whatever `result()` says now, as when its code has been mended since. */
  readonly isBinding?: boolean;
}

export interface ValueEvent extends Ending {
  readonly type: 'VALUE';
  readonly value: unknown;
  readonly encoded: Encoded;
  readonly bytes: number;
}

export interface FailureEvent extends Ending {
  readonly type: 'FAILURE';
  readonly cause: FailureCause;
  readonly error: RemoteError | undefined;
  /** The node that asked for the job, if it was stolen. */
  readonly thief?: GridNode | undefined;
  /** It only queued in an executor behind a job that ended it. */
  readonly bystander?: boolean | undefined;
  /** Goes to the node of the job's next attempt, which uses it to find out which job ends executors. */
  readonly isolation?: number | undefined;
}

/** The job never started on that node, and never will. */
export interface ReturnEvent {
  readonly type: 'RETURN';
  readonly attempt: Attempt;
}

/** The job ends without an attempt's outcome. */
export type DropEvent =
  | { readonly type: 'SKIP' | 'CANCEL'; readonly recorded?: 'skip' }
  /** Read back from a journal: the policy refused it under an earlier owner. */
  | { readonly type: 'GIVE_UP'; readonly error: GridError };

export type JobEvent =
  | { readonly type: 'DISPATCH'; readonly attempt: SentAttempt }
  | ValueEvent
  | FailureEvent
  | ReturnEvent
  | DropEvent
  /** It has been on its node for `backupAfter`. */
  | { readonly type: 'OVERDUE' }
  /** Its task is retried, so its failures no longer count. */
  | { readonly type: 'RETRY' }
  | { readonly type: 'NODES_CHANGED' };
