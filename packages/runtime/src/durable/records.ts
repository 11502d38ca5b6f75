import type { FailureCause, GridNode, TaskOptions, TaskOwner, TaskProgress, Verdict } from '@rekindle/core';
import type { MessageOf, OpenState, ParentAttempt, Sealed, ToOrigin } from '@rekindle/protocol';
import type { StoredSpis } from '../origin/spi-registry.js';

/*
 * The stored format of durable tasks. A change here raises STORE_FORMAT_VERSION, and older records must still be read.
 * "Since 2" marks a field that records of format 1 lack.
 */

/** The job that started a subtask. */
export interface ParentRecord extends Pick<ParentAttempt, 'submission' | 'round'> {
  readonly taskId: string;
  readonly jobId: string;
}

/** What makes two submissions the same task. */
export interface TaskIdentityRecord {
  readonly name: string;
  readonly version: string | undefined;
  readonly inputPrint: string;
  /** Since 2. */
  readonly parent?: ParentRecord | undefined;
}

/** Stored from submission until the task's work is removed. */
export interface SpecRecord extends TaskIdentityRecord {
  /** Unique and written first, so that of two equal submissions only one takes any entry for its own. */
  readonly submission: string;
  readonly input: Sealed;
  /** Since 2. The input is large, and is the record before this one, so that the rest can be read without it. */
  readonly inputIsApart?: boolean;
  readonly options: TaskOptions;
  readonly neverMoves: boolean;
  /** In ms since the Unix epoch. With a `timeout`, by the store's clock. */
  readonly submittedAt: number;
  /** Since 2. */
  readonly spis?: StoredSpis;
  /** Since 2. How many tasks it is nested in. */
  readonly depth?: number;
}

export interface InputRecord {
  readonly inputOf: string;
  readonly input: Sealed;
}

export interface Outcome {
  readonly output?: Sealed;
  readonly error?: Sealed;
  readonly failures?: Sealed;
}

/** Written by whoever ends the task first, and kept for the retention period. */
export interface EndRecord extends TaskIdentityRecord, Outcome {
  readonly progress: TaskProgress;
  /** Since 2, as are the fields below. */
  readonly retries?: number;
  readonly submittedAt?: number;
  readonly endedAt?: number;
  /** Its spec, journal and checkpoints stay for as long as this record does, for a retry. */
  readonly keepsWork?: boolean;
  readonly subtasks?: readonly SubtaskRecord[];
}

/** Follows an `EndRecord` when the task is retried. */
export interface ReopenRecord {
  /** Which retry this is, from 1. */
  readonly reopenedFor: number;
}

export interface SubtaskRecord {
  /** Of the job that started it. */
  readonly index: number;
  readonly id: string;
  readonly name: string;
}

/** How a task stands, for those who do not own it. Only the latest is kept, and a task that ends at once has none. */
export interface StatusRecord {
  readonly term: number;
  readonly retries: number;
  /** When it was last retried, by the store's clock. */
  readonly retriedAt?: number | undefined;
  /** Written for a retry that may not have reopened the task yet. Until one does, it stands for `ended`. */
  readonly awaitsReopening?: boolean | undefined;
  /** The version that runs it, where a retry has changed that. */
  readonly version?: VersionChoice | undefined;
  /** `ended` outlasts the `EndRecord`, and so tells expired work from a task that is open. */
  readonly state: OpenState | 'ended';
  readonly waitsFor?: string | undefined;
  readonly progress: TaskProgress;
  readonly failures?: Sealed;
  readonly subtasks: readonly SubtaskRecord[];
  /** The latest of them. */
  readonly owners?: readonly TaskOwner[] | undefined;
}

/** `any` lets the first node that serves the task's name decide. */
export type VersionChoice = 'any' | { readonly version: string | undefined };

/** Appending one makes its writer the owner, and fails every later append of the owner before it. */
export interface ClaimRecord {
  readonly type: 'claim';
  readonly origin: string;
  /** The peer whose heartbeats answer for the owner. */
  readonly host: string;
  readonly term: number;
  /** Since 2. */
  readonly retries?: number;
  /** Since 2. The first term after the last retry. */
  readonly since?: number;
}

/** After either, anyone may claim the task. After `retry`, failed jobs are unfinished again. */
export interface ReleaseRecord {
  readonly type: 'release' | 'retry';
}

/** How far the run had got. */
export interface RunMark {
  /** How many jobs `split` had yielded. */
  readonly pulled: number;
  readonly splitEnded: boolean;
  /** The fingerprint of the shared data and of all arguments so far. Empty once the journal needs `split` no more. */
  readonly print: string;
  /** The nodes that `map` was given, in the first record that needs them. */
  readonly mapNodes: readonly GridNode[] | undefined;
  readonly moves: number;
  /** Since 2. The ids of the nodes that may hold attempts. No node is sent one before it is listed here. */
  readonly holders?: readonly string[];
  /** Since 2. */
  readonly usesCheckpoints?: boolean;
  /** Since 2. In a batch, the new ones. In a snapshot, all of those whose job has not succeeded. */
  readonly subtasks?: readonly SubtaskRecord[] | undefined;
}

/** Jobs as `split` yielded them. The arrays are columns. */
export interface JobColumns {
  readonly args: Sealed[];
  /** Only from `map`. */
  readonly nodes: (GridNode | undefined)[] | undefined;
}

/**
 * `give-up` is a job that its policy refused under `partialResults`, and `drop` one that a user dropped.
 * `start` and `return` are written only for jobs that must not run twice.
 */
export type RowKind = Verdict | 'give-up' | 'drop' | 'start' | 'return';

/** What happened to jobs, in the order in which their charts saw it. The arrays are columns, less any `undefined`s at their end. */
export interface OutcomeColumns {
  readonly indexes: number[];
  /** Since 2. Each row's position in `nodes`, which then has each node once. */
  readonly nodePositions?: number[];
  readonly nodes: (GridNode | undefined)[];
  /** `undefined` is 1. */
  readonly attempts: (number | undefined)[];
  readonly causes: (FailureCause | undefined)[];
  /** The value, or with a cause the error. */
  readonly payloads: Sealed[];
  /** `undefined` is `accept`. */
  readonly verdicts: (RowKind | undefined)[];
}

export interface BatchRecord extends RunMark, OutcomeColumns {
  readonly type: 'batch';
  /** Since 2. The last jobs of `pulled`, for as long as every job is being stored. */
  readonly jobs?: JobColumns | undefined;
  /** Since 2. The task's first shared data, in the first batch. */
  readonly shared?: { readonly data: Sealed } | undefined;
  /** Since 2. The task's fields, once all jobs are stored. A journal that has them needs `split` no more. */
  readonly fields?: Sealed;
}

/** All that a `fold` task needs from the records before it. */
export interface SnapshotRecord extends RunMark {
  readonly type: 'snapshot';
  /** A `FoldState`. */
  readonly state: Sealed;
  readonly unfinished: readonly number[];
  /** A map from index to failed attempts, for the unfinished jobs that have any. */
  readonly histories: Sealed;
  /** Since 2. How many of `pulled` had become jobs of the run. */
  readonly created?: number;
  /** Since 2. The `start` rows that no later row has closed. */
  readonly starts?: readonly OpenStart[];
  /** Since 2. The jobs in `unfinished` and those after `created`. A journal that has them needs `split` no more. */
  readonly list?: (JobColumns & { readonly shared: Sealed; readonly isFirst: boolean }) | undefined;
}

export interface OpenStart {
  readonly index: number;
  readonly number: number;
  readonly node: GridNode;
}

export type JournalEntry = ClaimRecord | ReleaseRecord | BatchRecord | SnapshotRecord;

/** Serials count from 0 without gaps, which shows where a journal was trimmed. */
export type JournalRecord = JournalEntry & { readonly serial: number; readonly owner: ClaimRecord };

/** How an attempt ended, as its node would report it. */
export type AttemptEnding =
  | { readonly type: 'done'; readonly value: Sealed }
  | Omit<MessageOf<ToOrigin, 'failed'>, 'ticket'>
  | { readonly type: 'returned' };

/** What a node still kept for a task's owner when it left the grid. */
export interface HandoverRecord {
  readonly submission: string;
  readonly node: GridNode;
  readonly attempts: readonly {
    readonly index: number;
    readonly number: number;
    readonly term: number;
    readonly ending: AttemptEnding;
  }[];
}

/** A new task that has no keys of its own yet. */
export interface DraftRecord {
  readonly id: string;
  readonly spec: SpecRecord;
  /** Once it has an owner: a claim, and at most one batch. */
  readonly journal: readonly JournalRecord[];
}

/** Drafts as they are stored, with what they have in common taken out. */
export interface PackedDrafts {
  readonly spis: StoredSpis | undefined;
  readonly owner: ClaimRecord | undefined;
  readonly each: readonly {
    readonly id: string;
    /** With no `options`, it has those of the draft before. */
    readonly spec: Omit<SpecRecord, 'options'> & { readonly options: TaskOptions | undefined };
    readonly batch: BatchRecord | undefined;
  }[];
}

/** What became of the detached tasks that a submitter sent to a node together. The first that is written stands. */
export interface DelegationRecord {
  /** The first so many are the taker's drafts. The submitter queues the rest. */
  readonly count: number;
  /** `entries` are the revisions of those in `lane` that hold the drafts. */
  readonly taker?: Pick<ClaimRecord, 'origin' | 'host'> & {
    readonly lane: string;
    readonly entries: readonly number[];
  };
}

/** One task in the queue, or with `drafts` several, of which `id` is the first. */
export interface QueueRecord {
  readonly id: string;
  readonly drafts?: PackedDrafts | undefined;
  /** The host that gave it up, and may have been unable to write that in the journal. */
  readonly from?: string | undefined;
  /** For a task that has ended: how often it had been retried by then. */
  readonly retries?: number | undefined;
}
