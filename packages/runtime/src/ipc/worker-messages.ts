import type { GridNode, ServedTask } from '@rekindle/core';
import type { Sealed } from '@rekindle/protocol';
import type { CoordinatorSettings, FromCoordinator, ToCoordinator } from './coordinator-messages.js';
import type { FromExecutor, JobTrace, ToExecutor } from './executor-messages.js';

export interface CatalogEntry extends ServedTask {
  readonly durable: boolean;
  readonly hasSetup: boolean;
}

/** With `coordinator` the worker is the origin of a node's subtasks and adopted tasks. Otherwise it runs jobs. */
export interface WorkerRole {
  readonly node: GridNode;
  /** Its jobs are held to the memory that they declare, and not to `executorMemory`. */
  readonly isMetered?: boolean;
  readonly coordinator?: CoordinatorSettings;
}

export type ToWorker = ToExecutor | ToCoordinator;

export type FromWorker =
  | FromExecutor
  | FromCoordinator
  | { readonly type: 'ready'; readonly tasks: readonly CatalogEntry[] }
  /** Its last words. Once they are written, so is all that came before. */
  | { readonly type: 'stopped' }
  /** An uncaught error. Only a `stray-rejection`, which a finished or stopped job left behind, lets the process go on. */
  | { readonly type: 'fatal' | 'stray-rejection'; readonly error: Sealed; readonly by: JobTrace | undefined };
