import type { FailureCause, GridNode, TaskOptions, TaskProgress, Verdict } from '@rekindle/core';
import type { Sealed } from '@rekindle/protocol';

/* The stored format of durable tasks. A change here raises STORE_FORMAT_VERSION and needs a migration. */

/** What makes two submissions the same task. */
export interface TaskIdentityRecord {
  readonly name: string;
  readonly version: string | undefined;
  readonly inputPrint: string;
}

/** Stored from submission until the task ends. */
export interface SpecRecord extends TaskIdentityRecord {
  readonly input: Sealed;
  readonly options: TaskOptions;
  /** The submitter's default policy may have been one that a later owner does not have. */
  readonly neverMoves: boolean;
  readonly submittedAt: number;
  /** Unique and written first, so that of two equal submissions only one takes any entry for its own. */
  readonly submission: string;
}

/** Written once, by whoever ends the task first, and kept for the retention period. */
export interface EndRecord extends TaskIdentityRecord {
  readonly output?: Sealed;
  readonly error?: Sealed;
  readonly failures?: Sealed;
  readonly progress: TaskProgress;
}

/** Appending one makes its writer the owner, and fails every later append of the owner before it. */
export interface ClaimRecord {
  readonly type: 'claim';
  readonly origin: string;
  /** The peer whose heartbeats vouch for the owner. */
  readonly host: string;
  readonly term: number;
}

export interface ReleaseRecord {
  readonly type: 'release';
}

/** How far `split` had got. */
export interface SplitMark {
  readonly pulled: number;
  readonly splitEnded: boolean;
  /** The fingerprint of the shared data and of all arguments so far. */
  readonly print: string;
  /** The nodes that `map` was given, in the first record that needs them. */
  readonly mapNodes: readonly GridNode[] | undefined;
  readonly moves: number;
}

/** Outcomes, in the order in which `result()` saw them. The arrays are columns. */
export interface OutcomeColumns {
  readonly indexes: number[];
  readonly nodes: (GridNode | undefined)[];
  readonly attempts: number[];
  readonly causes: (FailureCause | undefined)[];
  /** The value, or with a cause the error. */
  readonly payloads: Sealed[];
  /** `undefined` is `accept`, in one byte. `give-up` is a job that failed for good under `partialResults`, and `drop` one that a user dropped. */
  readonly verdicts: (Verdict | 'give-up' | 'drop' | undefined)[];
}

export interface BatchRecord extends SplitMark, OutcomeColumns {
  readonly type: 'batch';
}

/** All that a `fold` task needs from the records before it. */
export interface SnapshotRecord extends SplitMark {
  readonly type: 'snapshot';
  /** A `FoldState`. */
  readonly state: Sealed;
  readonly unfinished: readonly number[];
  /** A map from index to failed attempts, for the unfinished jobs that have any. */
  readonly histories: Sealed;
}

export type JournalEntry = ClaimRecord | ReleaseRecord | BatchRecord | SnapshotRecord;

/** Serials count from 0 without gaps, which shows where a journal was trimmed. */
export type JournalRecord = JournalEntry & { readonly serial: number; readonly owner: ClaimRecord };

export type Outcome = Pick<EndRecord, 'output' | 'error' | 'failures'>;
