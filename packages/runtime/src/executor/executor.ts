import { type GridNode, messageOf, type TaskDefinition, type TaskInstance } from '@rekindle/core';
import { type Sealed, unseal, unsealThrown } from '@rekindle/protocol';
import type { ToWorker } from '../ipc/worker-messages.js';
import { PendingCalls } from '../support/calls.js';
import { SerialMap } from '../support/serial-map.js';
import type { Program, WorkerHost } from './program.js';
import { RunningBatch } from './running-batch.js';

/** Runs jobs, and holds what they share: each task's instance and each run's shared data. */
export class Executor implements Program {
  readonly node: GridNode;
  readonly host: WorkerHost;
  readonly calls = new PendingCalls<unknown>();
  readonly #batches = new SerialMap<RunningBatch>();
  /** A promise while `setup()` is under way. */
  readonly #instances = new Map<string, TaskInstance | Promise<TaskInstance>>();
  readonly #shared = new Map<number, { sealed: Sealed } | { value: unknown }>();

  constructor(node: GridNode, host: WorkerHost) {
    this.node = node;
    this.host = host;
  }

  receive(message: ToWorker): void {
    if (message.type === 'run') {
      const batch = new RunningBatch(this, message, () => this.#batches.take(message.batch));
      this.#batches.add(message.batch, batch);
      void batch.run();
    } else if (message.type === 'abort') this.#batches.get(message.batch)?.abort(unsealThrown(message.reason));
    else if (message.type === 'shared') this.#shared.set(message.key, { sealed: message.value });
    else if (message.type === 'forget-shared') this.#shared.delete(message.key);
    else if (message.type === 'answer') this.calls.answer(message.request, message);
    else if (message.type === 'stop') void this.#tearDown();
  }

  halt(): void {
    for (const batch of this.#batches.values()) batch.halt();
  }

  /** Call it as the process exits. */
  cutShort(): void {
    for (const batch of this.#batches.values()) batch.cutShort();
  }

  sharedData(key: number | undefined): unknown {
    const entry = key === undefined ? undefined : this.#shared.get(key);
    if (!entry || 'value' in entry) return entry?.value;
    const value = unseal(entry.sealed);
    this.#shared.set(key as number, { value });
    return value;
  }

  instanceOf(name: string): TaskInstance | Promise<TaskInstance> {
    const known = this.#instances.get(name);
    if (known) return known;
    const task = (this.host.tasks.get(name) as TaskDefinition).create();
    const instance = task.setup ? this.#setUp(name, task) : task;
    this.#instances.set(name, instance);
    return instance;
  }

  /** One that fails is tried afresh by the next job. */
  #setUp(name: string, task: TaskInstance): Promise<TaskInstance> {
    return Promise.resolve()
      .then(() => task.setup?.())
      .then(
        () => this.#instances.set(name, task) && task,
        (error) => {
          this.#instances.delete(name);
          throw error;
        },
      );
  }

  async #tearDown(): Promise<void> {
    const tearDowns = [...this.#instances].map(async ([name, instance]) => {
      try {
        await (await instance).teardown?.();
      } catch (error) {
        this.host.send({ type: 'teardown-failed', name, reason: messageOf(error) });
      }
    });
    await Promise.all(tearDowns);
    this.host.exit();
  }
}
