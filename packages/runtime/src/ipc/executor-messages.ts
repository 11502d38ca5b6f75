import type { TaskOptions } from '@rekindle/core';
import type { Sealed } from '@rekindle/protocol';
import type { Answer } from '../support/calls.js';
import type { TraceHeaders } from '../support/trace-context.js';
import type { Turnstile } from './turnstiles.js';

/* What a node and its executors say to each other. Both ends are the same build, on one machine. */

/** Consecutive jobs of a batch that differ only in their argument. */
export interface JobGroup {
  readonly taskId: string;
  readonly attempt: number;
  readonly sharedKey: number | undefined;
  readonly checkpointStates: boolean;
  readonly trace: TraceHeaders | undefined;
  readonly indexes: number[];
  readonly args: Sealed[];
}

export interface SubtaskCall {
  readonly type: 'subtask';
  readonly name: string;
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

export type ToExecutor =
  /** Runs jobs of one task class, one after another. */
  | {
      readonly type: 'run';
      readonly batch: number;
      readonly name: string;
      readonly turnstile: Turnstile | undefined;
      readonly groups: readonly JobGroup[];
    }
  | { readonly type: 'abort'; readonly batch: number; readonly reason: Sealed }
  | { readonly type: 'shared'; readonly key: number; readonly value: Sealed }
  | { readonly type: 'forget-shared'; readonly key: number }
  | ({ readonly type: 'answer'; readonly request: number } & Answer<unknown>)
  | { readonly type: 'stop' };

export type FromExecutor =
  | {
      readonly type: 'outcomes';
      readonly batch: number;
      /** The next jobs' values, in order. At the positions in `threw` it is an error. */
      readonly values: Sealed[];
      readonly threw: number[] | undefined;
      readonly ms: number;
      /** Set on the batch's last message. `messy` is an abort that may have left something running. */
      readonly end: 'finished' | 'aborted' | 'messy' | undefined;
    }
  /** The process is exiting, so no more of the batch's jobs will start. */
  | { readonly type: 'cut-short'; readonly batch: number; readonly started: number }
  | { readonly type: 'setup'; readonly batch: number; readonly underWay: boolean }
  | { readonly type: 'signalled' }
  | { readonly type: 'teardown-failed'; readonly name: string; readonly reason: string }
  | { readonly type: 'progress'; readonly batch: number; readonly position: number; readonly data: Sealed }
  | {
      readonly type: 'call';
      readonly request: number;
      readonly batch: number;
      readonly position: number;
      readonly call: SubtaskCall | CheckpointCall;
    };
