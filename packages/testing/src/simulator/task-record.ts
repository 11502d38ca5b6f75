import type { FailoverInput } from '@rekindle/core';
import type { Origin, TaskRun } from '@rekindle/runtime';
import type { Machine } from './machine.js';
import type { TaskPlan } from './scenario.js';

/** One start of a job's body. */
export interface Execution {
  /** Its place in `Ledger.executions`. Values and checkpoints carry it. */
  readonly serial: number;
  readonly index: number;
  readonly attempt: number;
  readonly machine: Machine;
  readonly startedAt: number;
  /** The latest owner of its task when it started. */
  readonly term: number;
  /** Its origin has given it up. */
  isSuperseded: boolean;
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
}
