import {
  type Clock,
  checkSubtaskOptions,
  defineTask,
  GridError,
  type GridNode,
  type JobContext,
  type SubtaskOptions,
  setting,
  settingsCheck,
  type TaskClass,
  type TaskDefinition,
} from '@rekindle/core';
import { type Sealed, seal, unseal } from '@rekindle/protocol';
import type {
  CheckpointCall,
  FromExecutor,
  JobGroup,
  JobTrace,
  StartCall,
  SubtaskCall,
} from '../ipc/executor-messages.js';
import type { PendingCalls } from '../support/calls.js';
import { SubtaskIds } from './subtask-ids.js';

/** Past this many reports in a window, only a job's latest is sent. */
const REPORTS_PER_WINDOW = 64;
const REPORT_WINDOW = 50;

const checkCheckpoint = settingsCheck({ key: setting.text() });

const definitions = new WeakMap<TaskClass, TaskDefinition>();

/** Defining a task makes an instance of it, so that is done once. */
function definitionOf(task: TaskClass): TaskDefinition {
  const definition = definitions.get(task) ?? defineTask(task);
  definitions.set(task, definition);
  return definition;
}

/** What a job needs of its executor. */
export interface JobServices {
  readonly node: GridNode;
  readonly host: { readonly clock: Clock; send(message: FromExecutor): void };
  readonly calls: Pick<PendingCalls<unknown>, 'make'>;
  sharedData(key: number | undefined): unknown;
  /** Keeps other batches out until this one ends. Fails if any is running. */
  reserve(batch: number): boolean;
}

/** What a job needs of its batch. */
export interface JobOwner {
  readonly id: number;
  readonly services: JobServices;
  /** How many of its outcomes the node has been sent. */
  readonly reported: number;
}

interface Reports {
  windowEnd: number;
  sent: number;
  held?: { readonly data: Sealed } | undefined;
}

/** The `job` that a job's body is given. It builds nothing until asked, since most bodies never ask. */
export class RunningJob implements JobContext {
  readonly taskId: string;
  readonly index: number;
  readonly #batch: JobOwner;
  readonly #group: JobGroup;
  readonly #position: number;
  #controller: AbortController | undefined = undefined;
  #onAbort: ((reason: Error) => void) | undefined = undefined;
  #reports: Reports | undefined = undefined;
  #undoSteps: (() => void)[] | undefined = undefined;
  #subtaskIds: SubtaskIds | undefined = undefined;
  #isOver = false;

  constructor(batch: JobOwner, group: JobGroup, taskId: string, index: number, position: number) {
    this.taskId = taskId;
    this.index = index;
    this.#batch = batch;
    this.#group = group;
    this.#position = position;
  }

  get id(): string {
    return `${this.taskId}/${this.index}`;
  }

  get attempt(): number {
    return this.#group.attempt;
  }

  get node(): GridNode {
    return this.#batch.services.node;
  }

  get signal(): AbortSignal {
    this.#controller ??= new AbortController();
    return this.#controller.signal;
  }

  get shared(): unknown {
    return this.#batch.services.sharedData(this.#group.sharedKey);
  }

  get wasAborted(): boolean {
    return this.#controller?.signal.aborted ?? false;
  }

  get isOver(): boolean {
    return this.#isOver;
  }

  get batchId(): number {
    return this.#batch.id;
  }

  get trace(): JobTrace {
    return { id: this.id, batch: this.#batch.id, position: this.#position };
  }

  get wasReported(): boolean {
    return this.#position < this.#batch.reported;
  }

  // These are getters, so that they still work when a body destructures its `job`.

  get saveCheckpoint(): JobContext['saveCheckpoint'] {
    return async (key, value) => void (await this.#checkpoint('save', key, seal(value, 'checkpoint')));
  }

  get loadCheckpoint(): JobContext['loadCheckpoint'] {
    return (key) => this.#checkpoint('load', key, undefined) as Promise<never>;
  }

  get progress(): JobContext['progress'] {
    return (data) => this.#report(seal(data, 'progress'));
  }

  get execute(): JobContext['execute'] {
    const execute = async (task: TaskClass, input?: unknown, given: SubtaskOptions = {}): Promise<unknown> => {
      const { name, durable = false } = definitionOf(task);
      checkSubtaskOptions(`Subtask "${name}"`, given);
      const sealed = seal(input, 'input');
      this.#subtaskIds ??= new SubtaskIds(this.id);
      const { id = this.#subtaskIds.next(name, input), ...rest } = given;
      const options = Object.keys(rest).length > 0 ? rest : undefined;
      return this.#call({ type: 'subtask', id, name, durable, input: sealed, options, trace: this.#group.trace });
    };
    return execute as JobContext['execute'];
  }

  askToStart(lateMs: number): Promise<number> {
    return this.#call({ type: 'may-start', lateMs }) as Promise<number>;
  }

  abort(reason: Error): void {
    this.#controller ??= new AbortController();
    this.#onAbort?.(reason);
    this.#controller.abort(reason);
  }

  /** For one listener. It spares the job a `signal`, which takes longer to make than a small machine does to run. */
  onAbort(listener: (reason: Error) => void): void {
    this.#onAbort = listener;
  }

  /** Call it before the job changes `what`, which the whole process shares. Beside other jobs it throws, and the node reruns this one alone. */
  reserveProcess(what: string): void {
    const { services, id: batch } = this.#batch;
    if (this.#isOver) throw new GridError('JOB_INTERRUPTED', `Job ${this.id} has ended, so it cannot change ${what}.`);
    if (services.reserve(batch)) return;
    services.host.send({ type: 'needs-own-executor', batch, position: this.#position, what });
    throw new GridError('JOB_INTERRUPTED', `A job cannot change ${what} while others run in its executor.`);
  }

  /** The steps run in reverse order. */
  atEnd(undo: () => void): void {
    this.#undoSteps ??= [];
    this.#undoSteps.push(undo);
  }

  finish(): void {
    this.#isOver = true;
    if (this.#reports) this.#sendHeldReport();
    if (this.#undoSteps) for (const undo of this.#undoSteps.reverse()) undo();
  }

  toJSON(): object {
    const { id, taskId, index, attempt, node } = this;
    return { id, taskId, index, attempt, node };
  }

  #checkpoint(action: CheckpointCall['action'], key: string, value: Sealed): Promise<unknown> {
    checkCheckpoint('A checkpoint', { key: key ?? null });
    return this.#call({ type: 'checkpoint', action, key, value });
  }

  async #call(call: SubtaskCall | CheckpointCall | StartCall): Promise<unknown> {
    const { services, id: batch } = this.#batch;
    const answer = await services.calls.make((request) =>
      services.host.send({ type: 'call', request, batch, position: this.#position, call }),
    );
    return unseal(answer as Sealed);
  }

  #report(data: Sealed): void {
    const { clock } = this.#batch.services.host;
    const now = clock.now();
    if (!this.#reports || now >= this.#reports.windowEnd) this.#reports = { windowEnd: now + REPORT_WINDOW, sent: 0 };
    const reports = this.#reports;
    reports.held = { data };
    if (++reports.sent <= REPORTS_PER_WINDOW) this.#sendHeldReport();
    else if (reports.sent === REPORTS_PER_WINDOW + 1) clock.setTimeout(() => this.#sendHeldReport(), REPORT_WINDOW);
  }

  #sendHeldReport(): void {
    const reports = this.#reports as Reports;
    if (!reports.held) return;
    const { services, id: batch } = this.#batch;
    services.host.send({ type: 'progress', batch, position: this.#position, data: reports.held.data });
    reports.held = undefined;
  }
}
