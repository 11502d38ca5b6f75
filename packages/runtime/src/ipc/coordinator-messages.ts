import type { MessageData, StoreMethod, TransportEvent } from '@rekindle/protocol';
import type { Level } from 'pino';
import type { AdoptionRequest } from '../durable/durable-tasks.js';
import type { Timing } from '../peer/surroundings.js';
import type { SubtaskCall, ToExecutor } from './executor-messages.js';

/* What a node and its coordinator say to each other. */

export interface CoordinatorSettings {
  readonly grid: string;
  readonly host: string;
  readonly nodeName: string;
  readonly timing: Timing;
  readonly maxPayload: number;
  readonly maxEntryBytes: number;
  readonly logLevel: Level | 'silent';
}

export type ToCoordinator =
  | { readonly type: 'message'; readonly subscription: number; readonly data: Uint8Array }
  | { readonly type: 'transport-event'; readonly event: TransportEvent }
  | { readonly type: 'run-subtask'; readonly request: number; readonly call: SubtaskCall; readonly depth: number }
  | { readonly type: 'cancel-subtask'; readonly request: number }
  | { readonly type: 'adopt'; readonly request: number; readonly adoption: AdoptionRequest }
  | { readonly type: 'release' }
  | Extract<ToExecutor, { type: 'answer' | 'stop' }>;

export type FromCoordinator =
  | { readonly type: 'publish'; readonly subject: string; readonly data: MessageData }
  | { readonly type: 'subscribe'; readonly subscription: number; readonly subject: string }
  | { readonly type: 'unsubscribe'; readonly subscription: number }
  | { readonly type: 'probe'; readonly subject: string }
  | { readonly type: 'flush'; readonly request: number }
  | { readonly type: 'store'; readonly request: number; readonly method: StoreMethod; readonly args: unknown[] }
  | { readonly type: 'disowned'; readonly id: string }
  | { readonly type: 'log'; readonly line: string }
  | Extract<ToExecutor, { type: 'answer' }>;
