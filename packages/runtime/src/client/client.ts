import { checkRunOptions, GridError, invalidOption, overlay, type RunOptions, type TaskClass } from '@rekindle/core';
import { DurableTasks } from '../durable/durable-tasks.js';
import { Origin, type OriginOptions } from '../origin/origin.js';
import { optionsFor, type Shortcut } from '../origin/shortcuts.js';
import { NEVER } from '../origin/spi-registry.js';
import type { SubmittedTask } from '../origin/task-outlet.js';
import type { Surroundings } from '../peer/surroundings.js';
import { atMost, ignore } from '../support/waiting.js';

/** How long stopping waits for the store and the broker. */
const STOP_PATIENCE = 2000;

/** Which of the grid's methods a task was given to. */
export type Way = 'execute' | 'broadcast' | Shortcut;

export interface ClientOptions extends OriginOptions {
  /** The node that answers for this client's durable tasks, if it runs in a node's coordinator. */
  readonly host?: string;
}

/** Submits tasks: ordinary ones to its origin, and durable ones to the store. */
export class Client {
  readonly origin: Origin;
  readonly durable: DurableTasks;
  #stopped: Promise<void> | undefined;

  constructor(world: Surroundings, options: ClientOptions) {
    this.origin = new Origin(world, options);
    this.durable = new DurableTasks(this.origin, options.host);
  }

  submit(task: TaskClass, input: unknown, runOptions?: RunOptions, way: Way = 'execute'): SubmittedTask {
    const { origin } = this;
    origin.assertRunning();
    const kind = origin.kindOf(task);
    const { name, durable, splits } = kind.definition;
    const everyNode = way === 'broadcast';
    if (!splits && way === 'execute') {
      throw new GridError(
        'INVALID_TASK',
        `Task "${name}" has no jobs. Give it a split(input) or map(input, nodes) method, or use call() or map().`,
      );
    }
    if (runOptions !== undefined) checkRunOptions(`Task "${name}"`, runOptions);
    const { signal, id = origin.newId(), detach, ...overrides } = runOptions ?? {};
    const own = way === 'call' || way === 'map' ? optionsFor(kind.definition, way) : kind.definition.options;
    const options = runOptions ? overlay(own, overrides) : own;
    const plan = { id, kind, input, options, everyNode, policy: everyNode ? NEVER : kind.spis.failover };
    const isStored = durable && !everyNode && origin.depth === 0;
    if (detach && !isStored)
      throw invalidOption(`Only a durable task can be detached. Mark "${name}" with @GridTaskDurable().`);
    const submitted = isStored
      ? this.durable.submit(plan, detach ?? false)
      : origin.start(plan, runOptions?.id !== undefined);
    if (signal) submitted.outlet.cancelOn(signal);
    return submitted;
  }

  /** Cancels ordinary tasks and leaves durable ones to the nodes, unless told to wait for both. */
  stop(wait = false): Promise<void> {
    this.#stopped ??= this.#stop(wait);
    return this.#stopped;
  }

  /** Falls silent at once, as if the process had been killed. */
  halt(error = new GridError('GRID_STOPPED', 'The grid was stopped.')): void {
    this.origin.close();
    this.durable.halt();
    for (const { core } of this.origin.runs.all()) core.fail(error);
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
