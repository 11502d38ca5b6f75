import {
  checkRunOptions,
  GridError,
  invalidOption,
  overlay,
  type RunOptions,
  type TaskClass,
  type TaskOptions,
} from '@rekindle/core';
import { type DurableOptions, DurableTasks } from '../durable/durable-tasks.js';
import { type Parent, runDurableSubtask } from '../durable/subtasks.js';
import { Origin, type OriginOptions } from '../origin/origin.js';
import type { RunPlan } from '../origin/run-plan.js';
import { optionsFor, type PlanOptions, type Shortcut } from '../origin/shortcuts.js';
import { NEVER } from '../origin/spi-registry.js';
import type { SubmittedTask } from '../origin/task-outlet.js';
import type { Surroundings } from '../peer/surroundings.js';
import { atMost, ignore } from '../support/waiting.js';

/** How long stopping waits for the store and the broker. */
const STOP_PATIENCE = 2000;

/** Which of the grid's methods a task was given to. */
export type Way = 'execute' | 'broadcast' | Shortcut;

export type ClientOptions = OriginOptions & DurableOptions;

interface Subtask {
  readonly id: string;
  readonly input: unknown;
  readonly options: PlanOptions | undefined;
  readonly parent: Parent | undefined;
  readonly signal: AbortSignal;
}

/** Submits tasks: ordinary ones to its origin, and durable ones to the store. */
export class Client {
  readonly origin: Origin;
  readonly durable: DurableTasks;
  #stopped: Promise<void> | undefined;

  constructor(world: Surroundings, options: ClientOptions) {
    this.origin = new Origin(world, options);
    this.durable = new DurableTasks(this.origin, options);
  }

  submit(task: TaskClass, input: unknown, runOptions?: RunOptions, way: Way = 'execute'): SubmittedTask {
    const { origin } = this;
    const { name, durable } = origin.kindOf(task).definition;
    if (runOptions !== undefined) checkRunOptions(`Task "${name}"`, runOptions);
    const { signal, id, detach, ...overrides } = runOptions ?? {};
    const plan = this.#plan(task, id ?? origin.newId(), input, runOptions && overrides, way);
    const isStored = durable && !plan.everyNode;
    if (detach && !isStored)
      throw invalidOption(`Only a durable task can be detached. Mark "${name}" with @GridTaskDurable().`);
    const idWasChosen = id !== undefined;
    const submitted = isStored ? this.durable.submit(plan, { detach, idWasChosen }) : origin.start(plan, idWasChosen);
    if (signal) submitted.outlet.cancelOn(signal);
    return submitted;
  }

  /** With a `parent` it is durable. */
  runSubtask(task: TaskClass, { id, input, options, parent, signal }: Subtask): Promise<unknown> {
    const plan = this.#plan(task, id, input, options, 'execute');
    if (parent) return runDurableSubtask(this.origin, this.durable, plan, parent, signal);
    // The run of an earlier attempt may still be here under the same id.
    const { outlet } = this.origin.start(plan, false);
    outlet.cancelOn(signal);
    return outlet.result;
  }

  /** Cancels ordinary tasks and leaves durable ones to the nodes, unless told to wait for both. */
  stop(wait = false): Promise<void> {
    this.#stopped ??= this.#stop(wait);
    return this.#stopped;
  }

  /** A durable task is left alone, since its failure would be stored. */
  failOrdinaryTasks(error: GridError): void {
    for (const run of this.origin.runs.all()) if (!run.journal) run.core.fail(error);
  }

  /** Falls silent at once, as if the process had been killed. */
  halt(): void {
    const error = new GridError('GRID_STOPPED', 'The grid was stopped.');
    this.origin.close();
    this.durable.halt();
    for (const { core } of this.origin.runs.all()) core.fail(error);
  }

  #plan(task: TaskClass, id: string, input: unknown, overrides: TaskOptions | undefined, way: Way): RunPlan {
    this.origin.assertRunning();
    const kind = this.origin.kindOf(task);
    const { name, splits } = kind.definition;
    const everyNode = way === 'broadcast';
    if (!splits && way === 'execute') {
      throw new GridError(
        'INVALID_TASK',
        `Task "${name}" has no jobs. Give it a split(input) or map(input, nodes) method, or use call() or map().`,
      );
    }
    const own = way === 'call' || way === 'map' ? optionsFor(kind.definition, way) : kind.definition.options;
    const options = overrides ? overlay(own, overrides) : own;
    return { id, kind, input, options, everyNode, policy: everyNode ? NEVER : kind.spis.failover };
  }

  async #stop(wait: boolean): Promise<void> {
    const { origin, durable } = this;
    if (wait) await durable.storing();
    origin.refuseNewTasks();
    if (wait) await Promise.allSettled(origin.runs.all().map(({ outlet }) => outlet.result));
    for (const run of origin.runs.all()) if (!run.journal) run.outlet.cancel(new Error('Its grid was stopped.'));
    const released = durable.release().catch(ignore);
    await atMost(
      origin.world.clock,
      STOP_PATIENCE,
      released.then(() => origin.unfinishedWork()),
    );
    origin.sayGoodbye();
    this.halt();
  }
}
