import { JobFailoverError } from './errors.js';
import type { GridNode, JobResult, JobResultPolicy } from './job-result.js';
import type { TaskOptions } from './task-options.js';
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
  /** Runs a subtask from the same module. This job gives up its slot while it waits. */
  execute<TTask extends TaskClass>(
    task: TTask & Runnable<TTask>,
    ...input: TaskArguments<TTask, TaskOptions>
  ): Promise<TaskOutput<TTask>>;
}

/** The input of a job that is written as an `actor`. */
export interface JobInput<TArg, TShared = unknown> {
  readonly arg: TArg;
  readonly job: JobContext<TShared>;
}

/** What `map` yields. */
export interface MappedJob<TArg> {
  readonly arg: TArg;
  readonly node: GridNode;
}

/**
 * The base of every task. Its types are inferred from the members that a subclass declares.
 *
 * On the origin, with a fresh instance for each run:
 * - `split(input)` yields job arguments, or `map(input, nodes)` yields `{ arg, node }`;
 * - `shared(input)` gives data for all jobs, which is sent once per node;
 * - `result(res, received)` judges each attempt;
 * - `reduce(values, failures)` gives the output, or `initial(input)`, `fold(acc, value)` and
 *   `finish(acc, failures)` do so without keeping the values;
 * - `isEnough(acc)` ends the task after the value that makes it true.
 *
 * In executors, with one instance each:
 * - `execute(arg, job)`, or the XState logic in `actor`, is the job;
 * - `setup()` runs before the first job and `teardown()` when the executor stops.
 */
export abstract class GridTask {
  /** By default, fails over a job that its node let down or that threw `JobFailoverError`. */
  // biome-ignore lint/suspicious/noConfusingVoidType: an override may fall off its end to get the default
  result(res: JobResult, _received?: readonly JobResult[]): JobResultPolicy | undefined | void {
    return failsOverByDefault(res) ? 'FAILOVER' : 'WAIT';
  }
}

// Another copy of this package has a default of its own, so it is marked and not compared.
const DEFAULT_RESULT = Symbol.for('rekindle.defaultResult');
Object.defineProperty(GridTask.prototype.result, DEFAULT_RESULT, { value: true });

export function hasOwnResult(task: GridTask): boolean {
  return !(DEFAULT_RESULT in task.result);
}

export function failsOverByDefault({ cause, error }: JobResult): boolean {
  if (cause !== 'exception') return cause !== undefined;
  const seen = new Set<unknown>();
  for (let link: unknown = error; link instanceof Error && !seen.has(link); link = link.cause) {
    seen.add(link);
  }
  return [...seen].some((link) => link instanceof JobFailoverError);
}
