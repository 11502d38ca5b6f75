import type { StateValueFrom } from 'xstate';
import { Chart } from '../charts/chart.js';
import { type InterpreterOptions, VirtualActor } from '../charts/virtual-actor.js';
import { type GridError, userCodeError } from '../errors.js';
import type { TaskProgress } from '../events.js';
import { type TaskChartContext, type TaskSituation, taskMachine } from './task-machine.js';

export type TaskState = StateValueFrom<typeof taskMachine>;

/** What stands behind a task's chart: a run, or a handle that follows a durable task run elsewhere. */
export interface TaskHost {
  readonly progress: TaskProgress;
  readonly topologyWait: number;
  explainNoNodes(): string;
  interpreterOptions(): InterpreterOptions;
  taskEntered(state: TaskState): void;
}

const chart = new Chart(taskMachine);
const OPEN_EVENTS = ['CANCEL'];

/** A virtual actor of `taskMachine`, with the task's outcome. */
export class TaskActor extends VirtualActor<typeof taskMachine> implements TaskSituation {
  readonly name: string;
  output: unknown = undefined;
  error: GridError | undefined = undefined;
  hasEnded = false;
  readonly #host: TaskHost;

  constructor(name: string, host: TaskHost) {
    super(chart);
    this.name = name;
    this.#host = host;
  }

  get topologyWait(): number {
    return this.#host.topologyWait;
  }

  explainNoNodes(): string {
    return this.#host.explainNoNodes();
  }

  keepOutput(output: unknown): void {
    this.output = output;
  }

  fail(thrown: unknown): void {
    if (!this.hasEnded) this.send({ type: 'FAIL', error: userCodeError(`Task "${this.name}"`, thrown) });
  }

  protected entered(state: TaskState): void {
    const isUnsuccessful = state === 'failed' || state === 'cancelled';
    this.hasEnded = isUnsuccessful || state === 'done';
    if (isUnsuccessful) this.error = this.snapshot().context.error;
    this.#host.taskEntered(state);
  }

  protected logic(): typeof taskMachine {
    return taskMachine;
  }

  protected initialContext(): TaskChartContext {
    return { task: () => this, progress: this.#host.progress };
  }

  protected interpreterOptions(): InterpreterOptions {
    return this.#host.interpreterOptions();
  }

  protected override openEvents(): readonly string[] {
    return OPEN_EVENTS;
  }

  /** The chart rethrows the task's error on purpose, and `error` already holds it. */
  protected override errored(): void {}
}
