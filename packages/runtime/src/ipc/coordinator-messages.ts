import { crc32 } from 'node:zlib';
import type { MessageData, Sealed, StoreMethod, TransportEvent } from '@rekindle/protocol';
import type { Level } from 'pino';
import type { AbortReason } from '../durable/subtasks.js';
import type { StoredSpis } from '../origin/spi-registry.js';
import type { Timing } from '../peer/surroundings.js';
import type { FromExecutor, SubtaskCall, ToExecutor } from './executor-messages.js';

/* What a node and its coordinator say to each other. */

/** In place of a tag: the code that runs belongs to no task. */
export const NO_TASK = 0;

/** Stands for a task in a 32-bit cell of shared memory. */
export function tagOf(taskId: string): number {
  return crc32(taskId) | 1;
}

export interface CoordinatorSettings {
  readonly grid: string;
  /** The peer that answers for the node's durable tasks. */
  readonly host: string;
  readonly nodeName: string;
  readonly timing: Timing;
  readonly maxPayload: number;
  readonly maxEntryBytes: number;
  readonly logLevel: Level | 'silent';
}

export interface SubtaskRequest {
  readonly call: SubtaskCall;
  readonly depth: number;
  readonly heldKeys: string[] | undefined;
  /** Set for a durable subtask. `attempt` is a `ParentAttempt`. */
  readonly parent?:
    | { readonly taskId: string; readonly jobId: string; readonly isDurable: boolean; readonly attempt: Sealed }
    | undefined;
}

/** What the node must know of an ordinary subtask in case its coordinator fails. */
export interface SubtaskTerms {
  readonly name: string;
  readonly timeout: number | undefined;
  readonly isRepeatable: boolean;
}

export interface AdoptionRequest {
  readonly id: string;
  /** The owner's host, if that is taken for dead. */
  readonly deadHost: string | undefined;
}

export interface DraftsRequest {
  /** The delegation's. */
  readonly id: string;
  readonly submitter: string;
  /** `PackedDrafts`, as a record. Only the first `count` are to run. */
  readonly drafts: Uint8Array;
  readonly count: number;
}

/** What a node asks of its coordinator. */
export type CoordinatorCall =
  | ({ readonly type: 'run-subtask' } & SubtaskRequest)
  | ({ readonly type: 'adopt' } & AdoptionRequest)
  | ({ readonly type: 'run-drafts' } & DraftsRequest)
  | {
      readonly type: 'clear-checkpoints';
      readonly id: string;
      readonly name: string;
      readonly spis: StoredSpis | undefined;
    };

export type ToCoordinator =
  | { readonly type: 'message'; readonly subscription: number; readonly data: Uint8Array }
  | { readonly type: 'transport-event'; readonly event: TransportEvent }
  | (CoordinatorCall & { readonly request: number })
  | { readonly type: 'abort-subtask'; readonly request: number; readonly reason: AbortReason }
  | Extract<ToExecutor, { type: 'answer' | 'stop' | 'ping' }>;

export type FromCoordinator =
  | { readonly type: 'publish'; readonly subject: string; readonly data: MessageData }
  | { readonly type: 'subscribe'; readonly subscription: number; readonly subject: string }
  | { readonly type: 'unsubscribe'; readonly subscription: number }
  | { readonly type: 'probe'; readonly subject: string }
  | { readonly type: 'flush'; readonly request: number }
  | { readonly type: 'store'; readonly request: number; readonly method: StoreMethod; readonly args: unknown[] }
  /** It has begun to claim a durable task, with this `entry` in the queue. Without one, it is no longer its owner. */
  | { readonly type: 'owning'; readonly id: string; readonly entry: number | undefined }
  | ({ readonly type: 'subtask-starting'; readonly request: number } & SubtaskTerms)
  /** It has a new origin, with this peer id. */
  | { readonly type: 'origin'; readonly id: string }
  /** The process is exiting, and this task's code was running. */
  | { readonly type: 'ended-by'; readonly tag: number }
  | Extract<FromExecutor, { type: 'pong' }>
  | { readonly type: 'log'; readonly line: string }
  | Extract<ToExecutor, { type: 'answer' }>;
