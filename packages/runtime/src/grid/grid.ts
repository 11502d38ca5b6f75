import type {
  Broadcastable,
  EventSource,
  FailedArg,
  GridEvent,
  GridNode,
  Invocable,
  JobArg,
  JobArguments,
  JobValue,
  Runnable,
  RunOptions,
  TaskArguments,
  TaskClass,
  TaskInput,
  TaskOptions,
  TaskOutput,
  TaskStatus,
} from '@rekindle/core';
import type { PromiseActorLogic } from 'xstate';
import type { LocalNode } from '../node/local-node.js';
import type { HandleFor, TaskHandle } from '../origin/task-handle.js';
import type { GridAdmin } from './admin.js';
import type { NodeOptions } from './options.js';

type StatusFor<TTask extends TaskClass> = TaskStatus<TaskOutput<TTask>, FailedArg<TTask>>;

/** This process's place on a grid. It submits tasks, and may also serve them. */
export interface Grid extends EventSource<GridEvent> {
  /** Runs a task and gives its output. */
  execute<TTask extends TaskClass>(
    task: TTask & Runnable<TTask>,
    ...input: TaskArguments<TTask, RunOptions>
  ): Promise<TaskOutput<TTask>>;

  /** Runs one job and gives its value. The task needs only `execute` or `actor`: its `split` and reducer are not used. */
  call<TTask extends TaskClass>(
    task: TTask & Invocable<TTask>,
    ...arg: JobArguments<TTask, RunOptions>
  ): Promise<JobValue<TTask>>;

  /** Like `call`, for each item. Gives the values in the items' order. */
  map<TTask extends TaskClass>(
    task: TTask & Invocable<TTask>,
    args: Iterable<JobArg<TTask>> | AsyncIterable<JobArg<TTask>>,
    options?: RunOptions & { readonly partialResults?: false | undefined },
  ): Promise<JobValue<TTask>[]>;
  /** Under `partialResults`, an item whose job failed has `undefined` in its place. */
  map<TTask extends TaskClass>(
    task: TTask & Invocable<TTask>,
    args: Iterable<JobArg<TTask>> | AsyncIterable<JobArg<TTask>>,
    options: RunOptions | undefined,
  ): Promise<(JobValue<TTask> | undefined)[]>;

  /** Starts a task and gives its actor. Throws at once if the task or an option is wrong. */
  submit<TTask extends TaskClass>(
    task: TTask & Runnable<TTask>,
    ...input: TaskArguments<TTask, RunOptions>
  ): TaskHandle<TaskOutput<TTask>, JobValue<TTask>, FailedArg<TTask>>;

  /**
   * Logic to `invoke` from your own machine, which is then sent the task's `task.progress`,
   * `job.progress` and `job.moved` events. Stopping it cancels the task, or with `detach` releases it.
   */
  actor<TTask extends TaskClass>(
    task: TTask & Runnable<TTask>,
    options?: TaskOptions | ((input: TaskInput<TTask>) => Omit<RunOptions, 'signal'>),
  ): PromiseActorLogic<TaskOutput<TTask>, TaskInput<TTask>>;

  /** Runs the task's job once on each node that may run it, with one argument. Those jobs never move. */
  broadcast<TTask extends TaskClass>(
    task: TTask & Broadcastable<TTask>,
    ...arg: JobArguments<TTask, RunOptions>
  ): Promise<TaskOutput<TTask>>;

  /**
   * Follows a durable task, while it runs and for the retention period after. The task's class, as an argument or
   * as the type argument, only gives the handle its types.
   */
  attach<TTask extends TaskClass>(id: string, task: TTask): Promise<HandleFor<TTask>>;
  attach<TOutput = unknown>(
    id: string,
  ): Promise<[TOutput] extends [TaskClass] ? HandleFor<TOutput> : TaskHandle<TOutput>>;

  /** How a durable task stands. It is one look at the store, which needs no node and holds nothing open. */
  status<TTask extends TaskClass>(id: string, task: TTask): Promise<StatusFor<TTask>>;
  status<TOutput = unknown>(
    id: string,
  ): Promise<[TOutput] extends [TaskClass] ? StatusFor<TOutput> : TaskStatus<TOutput>>;

  /**
   * Runs the failed and unfinished jobs of a durable task that failed, was cancelled or finished with `failures`. They
   * get fresh allowances, and run on the code now deployed. The output covers all jobs.
   */
  retry<TTask extends TaskClass>(id: string, task: TTask): Promise<HandleFor<TTask>>;
  retry<TOutput = unknown>(
    id: string,
  ): Promise<[TOutput] extends [TaskClass] ? HandleFor<TOutput> : TaskHandle<TOutput>>;

  /** The live nodes that serve jobs. */
  nodes(): GridNode[];

  /** Resolves once at least `count` nodes are live. After `timeout` ms (default: `topologyWait`) it fails. */
  waitForNodes(count: number, options?: { readonly timeout?: number }): Promise<GridNode[]>;

  /** The nodes that run in this process and have not stopped. */
  readonly localNodes: readonly LocalNode[];

  /** Starts one more node in this process. Options that are not given are the grid's. */
  addNode(options?: NodeOptions): Promise<LocalNode>;

  readonly admin: GridAdmin;

  /**
   * Cancels this process's tasks, leaves its durable ones to the nodes, drains its own nodes and
   * disconnects. With `wait` it first lets its tasks finish.
   */
  stop(options?: { readonly wait?: boolean }): Promise<void>;
}
