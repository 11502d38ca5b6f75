import type { TaskOptions } from '@rekindle/core';
import type { JobRules, Sealed } from '@rekindle/protocol';
import type { Answer } from '../support/calls.js';
import type { TraceHeaders } from '../support/trace-context.js';
import type { StartGate } from './start-gates.js';

/* What a node and its executors say to each other. Both ends are the same build, on one machine. */

/** Consecutive jobs of a batch that differ only in their task, index and argument. */
export interface JobGroup {
  /** The jobs are of these tasks in turn, `sizes` of each. */
  readonly taskIds: string[];
  readonly sizes: number[];
  readonly attempt: number;
  readonly sharedKey: number | undefined;
  readonly checkpointStates: boolean;
  readonly limits: JobRules['limits'];
  readonly trace: TraceHeaders | undefined;
  readonly indexes: number[];
  readonly args: Sealed[];
}

/** The job that started some code, which may have outlived it. */
export interface JobTrace {
  readonly id: string;
  readonly batch: number;
  readonly position: number;
}

export interface SubtaskCall {
  readonly type: 'subtask';
  readonly id: string;
  readonly name: string;
  /** Whether its class is. A durable task's subtasks are durable anyway. */
  readonly durable: boolean;
  readonly input: Sealed;
  readonly options: TaskOptions | undefined;
  readonly trace: TraceHeaders | undefined;
}

export interface CheckpointCall {
  readonly type: 'checkpoint';
  readonly action: 'save' | 'load';
  readonly key: string;
  readonly value: Sealed;
}

export interface StartCall {
  readonly type: 'may-start';
  readonly lateMs: number;
}

export type ToExecutor =
  /** Runs jobs of one task class, one after another. */
  | {
      readonly type: 'run';
      readonly batch: number;
      readonly name: string;
      readonly size: number;
      /** A batch of one job needs none. */
      readonly gate: StartGate | undefined;
      /** Each outcome must leave the process before the next job starts, so that a crash loses none. */
      readonly reportsEach: boolean;
      /** What its one job has declared, in MiB. */
      readonly memory: number | undefined;
      readonly groups: readonly JobGroup[];
    }
  | { readonly type: 'abort'; readonly batch: number; readonly reason: Sealed }
  /** For a job that an abort did not stop. It covers those that the job starts later, too. */
  | { readonly type: 'kill-subprocesses'; readonly batch: number }
  | { readonly type: 'ping' }
  | { readonly type: 'shared'; readonly key: number; readonly value: Sealed }
  | { readonly type: 'forget-shared'; readonly key: number }
  | ({ readonly type: 'answer'; readonly request: number } & Answer<unknown>)
  | { readonly type: 'stop' };

export type FromExecutor =
  | {
      readonly type: 'outcomes';
      readonly batch: number;
      /** The position in the batch of the first value. */
      readonly from: number;
      /** The jobs' values, in order. At the positions in `threw` it is an error. */
      readonly values: Sealed[];
      readonly threw: number[] | undefined;
      readonly ms: number;
      /** Set on the batch's last message. `messy` is an abort that may have left something running. */
      readonly end: 'finished' | 'aborted' | 'messy' | undefined;
    }
  /** The process is exiting, so no more of the batch's jobs will start. */
  | { readonly type: 'cut-short'; readonly batch: number; readonly started: number }
  /** None of the batch's jobs started, and none will. */
  | { readonly type: 'declined'; readonly batch: number }
  /** The batch waits for a `setup()` that began `elapsed` ms ago. `undefined` ends the wait. */
  | { readonly type: 'setup'; readonly batch: number; readonly elapsed: number | undefined }
  /** A job has changed the whole process, so the executor declines other batches until this one ends. */
  | { readonly type: 'reserved'; readonly batch: number }
  /** A job could not change `what`, since other jobs are running. */
  | { readonly type: 'needs-own-executor'; readonly batch: number; readonly position: number; readonly what: string }
  /** `isOnlyWaiting` if it has hardly used the CPU since the last one, and has no subprocess that might. */
  | { readonly type: 'pong'; readonly isOnlyWaiting: boolean }
  /** The batch's one job, which has a rate limit, has started. */
  | { readonly type: 'started'; readonly batch: number }
  /** `process.exit` was called. */
  | { readonly type: 'exiting'; readonly by: JobTrace | undefined }
  | { readonly type: 'signalled' }
  | { readonly type: 'teardown-failed'; readonly name: string; readonly reason: string }
  | { readonly type: 'progress'; readonly batch: number; readonly position: number; readonly data: Sealed }
  | {
      readonly type: 'call';
      readonly request: number;
      readonly batch: number;
      readonly position: number;
      readonly call: SubtaskCall | CheckpointCall | StartCall;
    };
