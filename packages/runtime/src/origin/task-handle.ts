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
  // A caller may follow the task by its events or snapshots alone.
  outlet.result.catch(ignore);
  const controls: TaskControls<unknown, unknown, unknown> & Pick<Actor<typeof taskMachine>, 'subscribe' | 'stop'> = {
    id: outlet.id,
    result: outlet.result,
    accepted: task.accepted,
    get progress() {
      return task.progress;
    },
    get failures() {
      return task.failures;
    },
    cancel: (reason) => outlet.cancel(reason),
    results: () => task.results(),
    job: (index) => task.job(index)?.wake(),
    on: (type, listener) => outlet.events.on(type, listener),
    stop: () => {
      outlet.cancel();
      return actor;
    },
    // XState makes an actor's error an uncaught exception for each observer that does not handle it.
    subscribe: (...handlers: [Observer<TaskSnapshot> | Observer<TaskSnapshot>['next'], ...unknown[]]) => {
      const { next, error = ignore, complete } = toObserver(...(handlers as [Observer<TaskSnapshot>]));
      return subscribe({ next, error, complete });
    },
  };
  return Object.defineProperties(actor, Object.getOwnPropertyDescriptors(controls)) as unknown as TaskHandle;
}
