import type { GridNode } from './job-result.js';
import type { SubtaskOptions } from './task-options.js';
import type { Runnable, TaskArguments, TaskClass, TaskOutput } from './task-types.js';

/** What a running job knows and can do. `TShared` is the type of the task's `shared()` data. */
export interface JobContext<TShared = unknown> {
  /** The same on every attempt, so it can key an upsert. */
  readonly id: string;
  readonly taskId: string;
  /** The job's position in `split` or `map`, from 0. */
  readonly index: number;
  /** From 1. */
  readonly attempt: number;
  readonly node: GridNode;
  /** Aborts on cancel, on `jobTimeout` and at a drain's deadline. A job that ignores it is killed. */
  readonly signal: AbortSignal;
  /** One copy serves all of the task's jobs in an executor, so treat it as read-only. */
  readonly shared: TShared;
  /** Resolves once the value is stored. */
  saveCheckpoint(key: string, value: unknown): Promise<void>;
  /** What this or an earlier attempt last saved under `key`. */
  loadCheckpoint<TValue = unknown>(key: string): Promise<TValue | undefined>;
  /** Sends a `job.progress` event to the task's handle. Under load only a job's latest report arrives. */
  progress(data: unknown): void;
  /** Runs a subtask from the same module, under the same id on every attempt. This job gives up its slot while it waits. */
  execute<TTask extends TaskClass>(
    task: TTask & Runnable<TTask>,
    ...input: TaskArguments<TTask, SubtaskOptions>
  ): Promise<TaskOutput<TTask>>;
}

/** The input of a job that is written as an `actor`. */
export interface JobInput<TArg, TShared = unknown> {
  readonly arg: TArg;
  readonly job: JobContext<TShared>;
}
