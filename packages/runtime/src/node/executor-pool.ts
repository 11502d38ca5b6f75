import { isDeepStrictEqual } from 'node:util';
import { GridError, type GridNode, type RemoteError } from '@rekindle/core';
import type { SpawnWorker } from '../ipc/worker.js';
import type { CatalogEntry } from '../ipc/worker-messages.js';
import type { Surroundings } from '../peer/surroundings.js';
import { Alarm, deferred } from '../support/waiting.js';
import { PooledExecutor } from './pooled-executor.js';

/** Until the module has loaded once, the second failure is final. After that the node tries harder. */
const LOAD_TRIES_AT_START = 2;
const LOAD_TRIES_LATER = 6;
const FIRST_RETRY_WAIT = 50;
/** Extra executors, beyond twice the pool's size, for jobs that must run alone. */
const SPARE_EXECUTORS = 2;

export interface PoolSettings {
  readonly node: GridNode;
  readonly size: number;
  readonly slots: number;
  readonly recycleAfter: number;
  readonly spawn: SpawnWorker;
}

export interface PoolListener {
  /** An executor is ready for work. */
  available(): void;
  loadFailed(error: RemoteError): void;
  /** The module keeps failing to load. */
  broken(error: RemoteError): void;
}

/** Keeps a node's executors running, and chooses one for each batch. */
export class ExecutorPool {
  /** The tasks that the module exports. */
  catalog: readonly CatalogEntry[] = [];
  isDraining = false;
  readonly settings: PoolSettings;
  readonly world: Surroundings;
  readonly executors = new Set<PooledExecutor>();

  readonly #listener: PoolListener;
  readonly #retry: Alarm;
  readonly #emptied = deferred();
  #failedLoads = 0;
  #closed = false;

  constructor(world: Surroundings, settings: PoolSettings, listener: PoolListener) {
    this.world = world;
    this.settings = settings;
    this.#listener = listener;
    this.#retry = new Alarm(world.clock);
  }

  get isFull(): boolean {
    return this.#serving().filter(({ ready }) => ready).length >= this.settings.size;
  }

  get hasReadyExecutor(): boolean {
    return this.#serving().some(({ ready }) => ready);
  }

  /** Starts executors in place of those that have gone or are going. */
  replenish(): void {
    if (this.#closed || this.#retry.isSet) return;
    for (let missing = this.settings.size - this.#serving().length; missing > 0; missing--) this.#spawn();
  }

  /** The least busy executor that may take a batch. If there is none, one may be on its way. */
  choose(alone: boolean): PooledExecutor | undefined {
    const { size, slots } = this.settings;
    const most = alone ? 0 : Math.ceil(slots / size) - 1;
    let best: PooledExecutor | undefined;
    for (const executor of this.executors) {
      if (!executor.ready || executor.retiring || executor.isReserved || (alone && executor.batches.size > 0)) continue;
      if (executor.busySlots <= most && (!best || executor.busySlots < best.busySlots)) best = executor;
    }
    if (!best) this.#growIfIsolationNeedsIt(alone);
    return best;
  }

  /** Lets go of one executor that isolation needed and no longer does. */
  shrink(): void {
    const serving = this.#serving();
    if (serving.length > this.settings.size)
      serving.find(({ ready, batches }) => ready && batches.size === 0)?.retire();
  }

  /** Resolves once every executor has exited. */
  close(how: 'retire' | 'kill'): Promise<void> {
    this.#closed = true;
    this.#retry.clear();
    for (const executor of this.executors) executor[how]();
    if (this.executors.size === 0) this.#emptied.resolve();
    return this.#emptied.promise;
  }

  /** Gives the reason if an executor with these tasks must not serve. */
  loaded(tasks: readonly CatalogEntry[]): GridError | undefined {
    if (this.catalog.length > 0 && !isDeepStrictEqual(tasks, this.catalog)) {
      return new GridError(
        'MODULE_FAILED',
        'The task module now exports other tasks or versions than at the start. Restart the node.',
      );
    }
    this.catalog = tasks;
    this.#failedLoads = 0;
    return undefined;
  }

  available(): void {
    this.#listener.available();
  }

  exited(executor: PooledExecutor, loadError: RemoteError | undefined): void {
    this.executors.delete(executor);
    if (this.#closed && this.executors.size === 0) this.#emptied.resolve();
    if (this.#closed) return;
    if (loadError) this.#failedToLoad(loadError);
    this.replenish();
  }

  #failedToLoad(error: RemoteError): void {
    // Executors that start together fail together, and that is one try.
    const tries = Math.floor(++this.#failedLoads / this.settings.size);
    if (tries >= (this.catalog.length > 0 ? LOAD_TRIES_LATER : LOAD_TRIES_AT_START)) {
      this.#listener.broken(error);
      return;
    }
    this.#listener.loadFailed(error);
    this.#retry.set(FIRST_RETRY_WAIT * 2 ** tries, () => {
      this.replenish();
      this.available();
    });
  }

  #growIfIsolationNeedsIt(alone: boolean): void {
    const serving = this.#serving();
    if (this.#closed || this.#retry.isSet || serving.some(({ ready }) => !ready)) return;
    if (!alone && !serving.some(({ isReserved }) => isReserved)) return;
    // One whose job waits for a subtask does not count, or the subtask might never get an executor.
    const counted = serving.filter(({ batches, busySlots }) => batches.size === busySlots);
    if (counted.length < 2 * this.settings.size + SPARE_EXECUTORS) this.#spawn();
  }

  #serving(): PooledExecutor[] {
    return [...this.executors].filter(({ retiring }) => !retiring);
  }

  #spawn(): void {
    this.executors.add(new PooledExecutor(this));
  }
}
