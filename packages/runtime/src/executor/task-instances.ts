import type { Clock, TaskDefinition, TaskInstance } from '@rekindle/core';

/** A call of `setup()` that is under way. */
export class Setup {
  readonly startedAt: number;
  readonly done: Promise<TaskInstance>;

  constructor(startedAt: number, done: Promise<TaskInstance>) {
    this.startedAt = startedAt;
    this.done = done;
  }

  wait(signal: AbortSignal): Promise<unknown> {
    return new Promise((resolve, reject) => {
      signal.addEventListener('abort', () => reject(signal.reason));
      this.done.then(resolve, reject);
    });
  }
}

/** An executor's one instance of each task. */
export class TaskInstances {
  readonly #tasks: ReadonlyMap<string, TaskDefinition>;
  readonly #clock: Clock;
  readonly #instances = new Map<string, TaskInstance | Setup>();

  constructor(tasks: ReadonlyMap<string, TaskDefinition>, clock: Clock) {
    this.#tasks = tasks;
    this.#clock = clock;
  }

  get(name: string): TaskInstance | Setup {
    const known = this.#instances.get(name);
    if (known) return known;
    const task = (this.#tasks.get(name) as TaskDefinition).create();
    const instance = task.setup ? new Setup(this.#clock.now(), this.#setUp(name, task)) : task;
    this.#instances.set(name, instance);
    return instance;
  }

  async tearDown(failed: (name: string, error: unknown) => void): Promise<void> {
    const tearDowns = [...this.#instances].map(async ([name, instance]) => {
      try {
        await (instance instanceof Setup ? await instance.done : instance).teardown?.();
      } catch (error) {
        failed(name, error);
      }
    });
    await Promise.all(tearDowns);
  }

  /** One that fails is tried afresh by the next job. */
  async #setUp(name: string, task: TaskInstance): Promise<TaskInstance> {
    try {
      // The node hears that set-up has begun before it can block the thread.
      await Promise.resolve();
      await task.setup?.();
    } catch (error) {
      this.#instances.delete(name);
      throw error;
    }
    this.#instances.set(name, task);
    return task;
  }
}
