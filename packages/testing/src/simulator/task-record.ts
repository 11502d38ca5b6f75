import type { FailoverInput } from '@rekindle/core';
import type { Origin, TaskRun } from '@rekindle/runtime';
import type { Machine } from './machine.js';
import type { TaskPlan } from './scenario.js';
import type { SimulatedWorker } from './workers.js';

/** One start of a job's body. */
export interface Execution {
  /** Its place in `Ledger.executions`. Values and checkpoints carry it. */
  readonly serial: number;
  readonly index: number;
  readonly attempt: number;
  readonly machine: Machine;
  readonly startedAt: number;
  readonly worker: SimulatedWorker;
  /** How often its task had been retried. */
  readonly retries: number;
  /** The task's latest owner has given it up. */
  isSuperseded: boolean;
  /** Some owner has. */
  hasFailed: boolean;
  /** Its body has returned one, without having been told to stop. */
  hasValue: boolean;
}

/** One origin's run of a task. */
export interface Owner {
  readonly run: TaskRun;
  readonly origin: Origin;
  readonly machine: Machine;
}

/** What has happened to one task so far. */
export interface TaskRecord {
  readonly plan: TaskPlan;
  readonly executions: readonly Execution[];
  readonly owners: readonly Owner[];
  /** What its policy has been asked. */
  readonly questions: readonly FailoverInput[];
  readonly wasCancelled: boolean;
  readonly attempts: { readonly wasCutShort: boolean };
}
