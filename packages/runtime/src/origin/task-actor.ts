import {
  Chart,
  type GridError,
  type InterpreterOptions,
  type JobFailure,
  type TaskChartContext,
  type TaskEvent,
  type TaskHappening,
  type TaskProgress,
  type TaskSituation,
  taskMachine,
  userCodeError,
  VirtualActor,
} from '@rekindle/core';
import type { StateValueFrom } from 'xstate';
import type { Surroundings } from '../peer/surroundings.js';
import { onAbort } from '../support/abort-listeners.js';
import { Emitter } from '../support/emitter.js';
import { deferred } from '../support/waiting.js';
import type { Job } from './job.js';
import type { Origin } from './origin.js';
import type { StreamedResult } from './result-stream.js';

export type TaskState = StateValueFrom<typeof taskMachine>;

const chart = new Chart(taskMachine);
const ALREADY_ACCEPTED = Promise.resolve();

/** A task as its caller sees it: a virtual actor of `taskMachine`, with a result and events. */
export abstract class TaskActor extends VirtualActor<typeof taskMachine> implements TaskSituation {
  readonly origin: Origin;
  readonly world: Surroundings;
  readonly id: string;
  readonly name: string;
  output: unknown;
  error: GridError | undefined;
  /** Whether its outcome is decided, or only `reduce` is left. */
  isOver = false;

  readonly #outcome = deferred<unknown>();
  #events: Emitter<TaskEvent> | undefined;
  #cleanUps: (() => void)[] | undefined;
  #reported: TaskProgress | undefined;

  constructor(origin: Origin, id: string, name: string) {
    super(chart);
    this.origin = origin;
    this.world = origin.peer.world;
    this.id = id;
    this.name = name;
  }

  abstract get progress(): TaskProgress;
  abstract get failures(): readonly JobFailure[];
  abstract explainNoNodes(): string;
  abstract results(): AsyncIterable<StreamedResult>;
  abstract job(index: number): Job | undefined;
  /** Called once, as the task ends in any way. */
  protected abstract ended(): void;

  get result(): Promise<unknown> {
    return this.#outcome.promise;
  }

  get accepted(): Promise<void> {
    return ALREADY_ACCEPTED;
  }

  get hasEnded(): boolean {
    return this.state === 'done' || this.error !== undefined;
  }

  get events(): Emitter<TaskEvent> {
    this.#events ??= new Emitter();
    return this.#events;
  }

  get topologyWait(): number {
    return this.world.timing.topologyWait;
  }

  cancel(reason?: unknown): void {
    if (!this.hasEnded) this.send({ type: 'CANCEL', reason });
  }

  cancelOn(signal: AbortSignal): void {
    const cancel = (): void => this.cancel(signal.reason);
    if (signal.aborted) cancel();
    else this.atEnd(onAbort(signal, cancel));
  }

  fail(thrown: unknown): void {
    if (!this.hasEnded) this.send({ type: 'FAIL', error: userCodeError(`Task "${this.name}"`, thrown) });
  }

  wants(type: TaskEvent['type']): boolean {
    return this.origin.events.wants(type) || (this.#events?.wants(type) ?? false);
  }

  emit(happening: TaskHappening): void {
    if (!this.wants(happening.type)) return;
    const event = { ...happening, taskId: this.id, taskName: this.name };
    this.#events?.emit(event);
    this.origin.events.emit(event);
  }

  protected atEnd(cleanUp: () => void): void {
    this.#cleanUps ??= [];
    this.#cleanUps.push(cleanUp);
  }

  protected reportProgress(): void {
    if (this.hasEnded || !(this.isLive || this.wants('task.progress'))) return;
    const { progress } = this;
    const keys = Object.keys(progress) as (keyof TaskProgress)[];
    if (keys.every((key) => progress[key] === this.#reported?.[key])) return;
    this.#reported = progress;
    if (this.isLive) this.send({ type: 'PROGRESS', progress });
    this.emit({ type: 'task.progress', progress });
  }

  protected logic(): typeof taskMachine {
    return taskMachine;
  }

  protected initialContext(): TaskChartContext {
    return { task: () => this, progress: this.progress };
  }

  protected interpreterOptions(): InterpreterOptions {
    return this.origin.interpreterOptions(this.id);
  }

  protected entered(state: TaskState): void {
    if (state === 'reducing') this.isOver = true;
    if (state !== 'done' && state !== 'failed' && state !== 'cancelled') return;
    this.isOver = true;
    this.error = state === 'done' ? undefined : this.snapshot().context.error;
    for (const cleanUp of this.#cleanUps ?? []) cleanUp();
    this.ended();
    if (this.error) this.#outcome.reject(this.error);
    else this.#outcome.resolve(this.output);
    this.emit(this.error ? { type: 'task.failed', error: this.error } : { type: 'task.finished' });
  }

  /** The chart rethrows the task's error on purpose, and `result` already carries it. */
  protected override errored(): void {}
}
