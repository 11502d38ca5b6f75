import type {
  EventSource,
  FailedArg,
  JobFailure,
  JobValue,
  jobMachine,
  TaskClass,
  TaskEvent,
  TaskOutput,
  TaskProgress,
  taskMachine,
} from '@rekindle/core';
import {
  type Actor,
  type ActorLogic,
  type ActorRefFrom,
  type EventFromLogic,
  type Observer,
  type SnapshotFrom,
  toObserver,
} from 'xstate';
import { ignore } from '../support/waiting.js';
import type { StreamedResult } from './result-stream.js';
import type { SubmittedTask } from './task-outlet.js';

type TaskSnapshot = SnapshotFrom<typeof taskMachine>;

type SnapshotWith<TOutput> = TaskSnapshot &
  ({ status: 'done'; output: TOutput } | { status: 'active' | 'error' | 'stopped' });

interface TaskControls<TOutput, TValue, TArg> extends EventSource<TaskEvent> {
  readonly id: string;
  readonly result: Promise<TOutput>;
  /** Resolves once a durable task is stored. For an ordinary one it already has. */
  readonly accepted: Promise<void>;
  /** For a durable task it counts only what has been journalled. */
  readonly progress: TaskProgress;
  /** The jobs that have failed for good, under `partialResults`. */
  readonly failures: readonly JobFailure<TArg>[];
  cancel(reason?: unknown): void;
  /** Stops following a durable task, which goes on. An ordinary task is not affected. */
  release(): void;
  [Symbol.dispose](): void;
  /** Accepted values in order of arrival. A reader that falls a whole `window` behind holds the task back. */
  results(): AsyncIterable<StreamedResult<TValue>>;
  /** The actor of a job that has been yielded and has not finished. Send it `CANCEL` or `SKIP` to go on without it. */
  job(index: number): ActorRefFrom<typeof jobMachine> | undefined;
}

/** A running task: its XState actor, with a result. Stopping the actor cancels the task. */
export type TaskHandle<TOutput = unknown, TValue = unknown, TArg = unknown> = TaskControls<TOutput, TValue, TArg> &
  Actor<
    ActorLogic<
      SnapshotWith<TOutput>,
      EventFromLogic<typeof taskMachine>,
      unknown,
      Actor<typeof taskMachine>['system'],
      TaskEvent
    >
  >;

/** The handle of a run of this task class. */
export type HandleFor<TTask extends TaskClass> = TaskHandle<TaskOutput<TTask>, JobValue<TTask>, FailedArg<TTask>>;

export function handleOf(task: SubmittedTask): TaskHandle {
  const { outlet } = task;
  const actor = outlet.actor.wake();
  const subscribe = actor.subscribe.bind(actor);
  const getSnapshot = actor.getSnapshot.bind(actor);
  const release = (): void => task.release?.();
  const cancel = (reason?: unknown): void => {
    task.catchUp?.();
    outlet.cancel(reason);
  };
  const observed = <TSubscription>(subscription: TSubscription): TSubscription => {
    task.observe?.();
    return subscription;
  };
  // A caller may follow the task by its events or snapshots alone.
  outlet.result.catch(ignore);
  const controls: TaskControls<unknown, unknown, unknown> &
    Pick<Actor<typeof taskMachine>, 'subscribe' | 'stop' | 'getSnapshot'> = {
    id: outlet.id,
    get result() {
      return task.result;
    },
    get accepted() {
      return task.accepted;
    },
    get progress() {
      task.catchUp?.();
      return task.progress;
    },
    get failures() {
      task.catchUp?.();
      return task.failures;
    },
    cancel,
    release,
    [Symbol.dispose]: release,
    getSnapshot: () => {
      task.catchUp?.();
      return getSnapshot();
    },
    results: () => task.results(),
    job: (index) => task.job(index)?.wake(),
    on: (type, listener) => observed(outlet.events.on(type, listener)),
    stop: () => {
      cancel();
      return actor;
    },
    // XState makes an actor's error an uncaught exception for each observer that does not handle it.
    subscribe: (...handlers: [Observer<TaskSnapshot> | Observer<TaskSnapshot>['next'], ...unknown[]]) => {
      const { next, error = ignore, complete } = toObserver(...(handlers as [Observer<TaskSnapshot>]));
      return observed(subscribe({ next, error, complete }));
    },
  };
  return Object.defineProperties(actor, Object.getOwnPropertyDescriptors(controls)) as unknown as TaskHandle;
}
