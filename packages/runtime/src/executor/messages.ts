import type { GridNode, ServedTask, TaskOptions } from '@rekindle/core';
import type { Sealed, Store, TransportEvent } from '@rekindle/protocol';
import type { Level } from 'pino';
import type { AdoptionRequest } from '../durable/durable-tasks.js';
import type { Timing } from '../peer/surroundings.js';
import type { Answer } from '../support/calls.js';
import type { TraceHeaders } from '../support/trace-context.js';
import type { Turnstile } from './turnstiles.js';

/* What a node and its worker processes say to each other. Both ends are the same build, on one machine. */

export interface CatalogEntry extends ServedTask {
  readonly durable: boolean;
}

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

export interface CoordinatorSettings {
  readonly grid: string;
  readonly host: string;
  readonly timing: Timing;
  readonly maxPayload: number;
  readonly maxEntryBytes: number;
  readonly logLevel: Level | 'silent';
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

export type StoreMethod = Exclude<keyof Store, 'maxEntryBytes'>;

export type ToCoordinator =
  | { readonly type: 'message'; readonly subscription: number; readonly data: Uint8Array }
  | { readonly type: 'transport-event'; readonly event: TransportEvent }
  | { readonly type: 'run-subtask'; readonly request: number; readonly call: SubtaskCall; readonly depth: number }
  | { readonly type: 'cancel-subtask'; readonly request: number }
  | { readonly type: 'adopt'; readonly request: number; readonly adoption: AdoptionRequest }
  | { readonly type: 'release' }
  | Extract<ToExecutor, { type: 'answer' | 'stop' }>;

export type FromCoordinator =
  | { readonly type: 'publish'; readonly subject: string; readonly data: Uint8Array }
  | { readonly type: 'subscribe'; readonly subscription: number; readonly subject: string }
  | { readonly type: 'unsubscribe'; readonly subscription: number }
  | { readonly type: 'probe'; readonly subject: string }
  | { readonly type: 'flush'; readonly request: number }
  | { readonly type: 'store'; readonly request: number; readonly method: StoreMethod; readonly args: unknown[] }
  | { readonly type: 'disowned'; readonly id: string }
  | { readonly type: 'log'; readonly line: string }
  | Extract<ToExecutor, { type: 'answer' }>;

/** With `coordinator` the worker is the origin of a node's subtasks and adopted tasks. Otherwise it runs jobs. */
export interface WorkerRole {
  readonly node: GridNode;
  readonly coordinator?: CoordinatorSettings;
}

export type ToWorker = ToExecutor | ToCoordinator;

export type FromWorker =
  | FromExecutor
  | FromCoordinator
  | { readonly type: 'ready'; readonly tasks: readonly CatalogEntry[] }
  /** Its last words. Once they are written, so is all that came before. */
  | { readonly type: 'stopped' }
  /** `leftBy` is the id of a job that has already been reported, if the error came from its code. */
  | { readonly type: 'fatal' | 'stray-rejection'; readonly error: Sealed; readonly leftBy: string | undefined };
