import type { Job, JobFailure, TaskActor, TaskEvent, TaskHappening, TaskProgress } from '@rekindle/core';
import { onAbort } from '../support/abort-listeners.js';
import { Emitter } from '../support/emitter.js';
import { deferred } from '../support/waiting.js';
import type { StreamedResult } from './result-stream.js';

export interface EventSink {
  wants(type: TaskEvent['type']): boolean;
  emit(event: TaskEvent): void;
}

/** A task as the process that submitted it sees it: a run, or a durable task that may be run anywhere. */
export interface SubmittedTask {
  readonly outlet: TaskOutlet;
  /** Unlike `outlet.result`, this counts as observing the task. */
  readonly result: Promise<unknown>;
  readonly accepted: Promise<void>;
  readonly progress: TaskProgress;
  readonly failures: readonly JobFailure[];
  results(): AsyncIterable<StreamedResult>;
  job(index: number): Job | undefined;
  /** Someone now waits for news of the task. A durable task's handle follows it only from then on. */
  observe?(): void;
  /** Brings the actor up to date, if nobody observes it. */
  catchUp?(): void;
  /** Stops following a durable task. */
  release?(): void;
}

const PROGRESS_FIELDS = ['created', 'completed', 'dropped', 'moves', 'total'] as const;

/** How a task's caller hears from it: its result, its events and its progress. */
export class TaskOutlet {
  readonly id: string;
  readonly actor: TaskActor;
  readonly #sink: EventSink;
  readonly #outcome = deferred<unknown>();
  #events: Emitter<TaskEvent> | undefined = undefined;
  #cleanUps: (() => void)[] | undefined = undefined;
  #reported: TaskProgress | undefined = undefined;

  constructor(id: string, actor: TaskActor, sink: EventSink) {
    this.id = id;
    this.actor = actor;
    this.#sink = sink;
  }

  get result(): Promise<unknown> {
    return this.#outcome.promise;
  }

  get events(): Emitter<TaskEvent> {
    this.#events ??= new Emitter();
    return this.#events;
  }

  cancel(reason?: unknown): void {
    if (!this.actor.hasEnded) this.actor.send({ type: 'CANCEL', reason });
  }

  cancelOn(signal: AbortSignal): void {
    const cancel = (): void => this.cancel(signal.reason);
    if (signal.aborted) cancel();
    else this.atEnd(onAbort(signal, cancel));
  }

  atEnd(cleanUp: () => void): void {
    if (!this.#cleanUps?.push(cleanUp)) this.#cleanUps = [cleanUp];
  }

  wants(type: TaskEvent['type']): boolean {
    return this.#sink.wants(type) || (this.#events?.wants(type) ?? false);
  }

  emit(happening: TaskHappening): void {
    if (!this.wants(happening.type)) return;
    const event = { ...happening, taskId: this.id, taskName: this.actor.name };
    this.#events?.emit(event);
    this.#sink.emit(event);
  }

  /** Reads `progress` only if someone would hear of it. */
  reportProgress(source: { readonly progress: TaskProgress }): void {
    const { actor } = this;
    if (actor.hasEnded || !(actor.isLive || this.wants('task.progress'))) return;
    const { progress } = source;
    if (PROGRESS_FIELDS.every((field) => progress[field] === this.#reported?.[field])) return;
    this.#reported = progress;
    if (actor.isLive) actor.send({ type: 'PROGRESS', progress });
    this.emit({ type: 'task.progress', progress });
  }

  /** Gives up on the result, with no word of how the task ends. */
  abandon(error: Error): void {
    this.#cleanUp();
    this.#outcome.reject(error);
  }

  /** Call it once the actor has ended. */
  settle(): void {
    const { error, output } = this.actor;
    this.#cleanUp();
    if (error) this.#outcome.reject(error);
    else this.#outcome.resolve(output);
    this.emit(error ? { type: 'task.failed', error } : { type: 'task.finished' });
  }

  #cleanUp(): void {
    if (this.#cleanUps) for (const cleanUp of this.#cleanUps.splice(0)) cleanUp();
  }
}
