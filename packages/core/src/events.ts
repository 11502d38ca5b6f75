import type { GridError } from './errors.js';
import type { FailureCause, GridNode, RemoteError } from './job-result.js';

export interface TaskProgress {
  /** Jobs that `split` has yielded so far. */
  readonly created: number;
  /** Jobs whose value was accepted. */
  readonly completed: number;
  /** Jobs that were skipped, or that failed for good. */
  readonly dropped: number;
  /** Failovers and steals. */
  readonly moves: number;
  /** Known once `split` has ended, or from the start if it returned an array. */
  readonly total: number | undefined;
}

/** One decision of a failover policy. */
export interface JobMove {
  readonly index: number;
  readonly attempt: number;
  readonly cause: FailureCause;
  readonly stolen: boolean;
  /** The start of the error's message. */
  readonly reason: string | undefined;
  readonly policy: string;
  readonly from: GridNode;
  /** `null` if the policy refused. */
  readonly to: GridNode | null;
  /** In ms since the Unix epoch. */
  readonly at: number;
}

interface JobFacts {
  readonly index: number;
  readonly attempt: number;
  readonly node: GridNode;
}

/** What can happen in a task. */
export type TaskHappening =
  | { readonly type: 'task.started' }
  | { readonly type: 'task.progress'; readonly progress: TaskProgress }
  | { readonly type: 'task.finished' }
  | { readonly type: 'task.failed'; readonly error: GridError }
  | ({ readonly type: 'job.dispatched' } & JobFacts)
  | ({ readonly type: 'job.progress'; readonly data: unknown } & JobFacts)
  | ({ readonly type: 'job.finished' } & JobFacts)
  | ({ readonly type: 'job.failed'; readonly cause: FailureCause; readonly error: RemoteError | undefined } & JobFacts)
  | ({ readonly type: 'job.moved' } & JobMove & { readonly to: GridNode });

export type TaskEvent = TaskHappening & { readonly taskId: string; readonly taskName: string };

export const INVOKED_TASK_EVENTS = ['task.progress', 'job.progress', 'job.moved'] as const;

/** What a machine is sent by a task that it invokes. */
export type InvokedTaskEvent = EventOfType<TaskEvent, (typeof INVOKED_TASK_EVENTS)[number]>;

export type GridEvent =
  | TaskEvent
  | { readonly type: 'node.joined' | 'node.left'; readonly node: GridNode }
  | { readonly type: 'node.rested'; readonly node: GridNode; readonly taskName: string; readonly ms: number }
  /** An executor of a node in this process could not load the task module. */
  | { readonly type: 'executor.failed'; readonly node: GridNode; readonly error: RemoteError };

/** The members of `TEvent` that `on(type)` hears. `'*'` hears all. */
export type EventOfType<TEvent extends { type: string }, TType> = TType extends '*'
  ? TEvent
  : TEvent extends { type: infer TOwn }
    ? TType extends TOwn
      ? TEvent
      : never
    : never;

export interface EventSource<TEvent extends { type: string }> {
  on<TType extends TEvent['type'] | '*'>(
    type: TType,
    listener: (event: EventOfType<TEvent, TType>) => void,
  ): { unsubscribe(): void };
}
