import { isDeepStrictEqual } from 'node:util';
import { GridError, type GridNode, type Needs, NOT_ISOLATED, type RemoteError } from '@rekindle/core';
import type { SpawnWorker } from '../ipc/worker.js';
import type { CatalogEntry } from '../ipc/worker-messages.js';
import { isReleaseChange } from '../loading/release.js';
import type { Surroundings } from '../peer/surroundings.js';
import { Alarm, deferred } from '../support/waiting.js';
import type { Death } from './executor-death.js';
import { type ExecutorKind, ORDINARY, ownExecutorsFor, weightOf } from './executor-kind.js';
import { type ExecutorOwner, type Exit, PooledExecutor } from './pooled-executor.js';
import type { SharedData } from './session.js';

/** Until the module has loaded once, the second failure is final. After that the node keeps trying. */
const LOAD_TRIES_AT_START = 2;
/** Code that differs from the node's own this many times in a row has been replaced, and only a restart can serve it. */
const LOAD_TRIES_WHEN_CHANGED = 6;
const FIRST_RETRY_WAIT = 50;
const LONGEST_RETRY_WAIT = 5000;
/** With the pool's size, how many executors may stand in for monopolised ones, and how many may be retiring. */
const SPARE_EXECUTORS = 2;
/** How long an executor for fractional or metered jobs is kept without one. */
const IDLE_TIMEOUT = 30_000;

export interface PoolSettings {
  readonly node: GridNode;
  readonly size: number;
  readonly slots: number;
  /** What its jobs may declare together, in MiB. */
  readonly memory: number;
  readonly recycleAfter: number;
  readonly spawn: SpawnWorker;
}

export interface PoolListener {
  isDraining(): boolean;
  /** An executor may be ready for work. */
  available(): void;
  died(death: Death): void;
  /** An ordinary executor that runs jobs of these tasks has said whether it has lately done more than wait. */
  sampled(taskNames: ReadonlySet<string>, isOnlyWaiting: boolean): void;
  /** `isLasting` if it has failed again and again, and no executor serves. */
  loadFailed(error: RemoteError, isLasting: boolean): void;
  /** Trying again is of no use. */
  broken(error: RemoteError): void;
}

const isLoading = ({ state }: PooledExecutor): boolean => state === 'loading';
const isRetiring = ({ state }: PooledExecutor): boolean => state === 'retiring' || state === 'retiringTainted';
const isIsolated = ({ kind }: PooledExecutor): boolean => kind.isolation !== NOT_ISOLATED;
const isIdle = (executor: PooledExecutor): boolean => executor.takesJobs && executor.load === 0;
/** One whose jobs all wait for subtasks counts towards no limit, or a subtask might never get an executor. */
const countsTowardsLimit = ({ load, busySlots }: PooledExecutor): boolean => load === 0 || busySlots > 0;

/** Keeps a node's executors running, and chooses one for each batch. */
export class ExecutorPool {
  readonly #world: Surroundings;
  readonly #settings: PoolSettings;
  readonly #listener: PoolListener;
  readonly #owner: ExecutorOwner;
  readonly #executors = new Set<PooledExecutor>();
  readonly #retry: Alarm;
  readonly #emptied = deferred();
  #catalog: readonly CatalogEntry[] = [];
  /** Starts in a row that came to nothing, and how many of them found other code. */
  #failures = { tries: 0, changed: 0, lastAt: 0 };
  #closed = false;

  constructor(world: Surroundings, settings: PoolSettings, listener: PoolListener) {
    this.#world = world;
    this.#settings = settings;
    this.#listener = listener;
    this.#retry = new Alarm(world.clock);
    this.#owner = {
      ...settings,
      world,
      isDraining: listener.isDraining,
      sampled: listener.sampled,
      loaded: (tasks) => this.#loaded(tasks),
      changed: () => this.replenish(),
      exited: (executor, exit) => this.#exited(executor, exit),
    };
  }

  /** The tasks that the module exports. */
  get catalog(): readonly CatalogEntry[] {
    return this.#catalog;
  }

  get pids(): number[] {
    return [...this.#executors].flatMap(({ pid }) => pid ?? []);
  }

  get isFull(): boolean {
    return this.#ordinary().filter(({ isServing }) => isServing).length >= this.#settings.size;
  }

  get takesJobs(): boolean {
    // A blocked executor that is within its share of the slots is merely busy.
    const { size, slots } = this.#settings;
    return this.#ordinary().some((executor) => (slots > size ? executor.takesJobs : executor.isServing));
  }

  /** Starts executors in place of those that have gone or are going. */
  replenish(): void {
    const { size } = this.#settings;
    this.#listener.available();
    if (this.#closed) return;
    // Each retiring executor may hold a long job, so without a limit there could be one for every slot.
    let retiring = [...this.#executors].filter(isRetiring).length;
    for (const executor of this.#executors) {
      if (executor.state === 'tainted' && retiring++ < size + SPARE_EXECUTORS) executor.retire();
    }
    if (this.#retry.isSet) return;
    for (let missing = size - this.#ordinary().length; missing > 0; missing--) this.#spawn(ORDINARY);
  }

  /** The least busy executor of this kind that may take a batch. */
  choose(kind: ExecutorKind, needs?: Needs): PooledExecutor | undefined {
    const { key, isolation } = kind;
    const share = this.#share;
    let best: PooledExecutor | undefined;
    for (const executor of this.#executors) {
      if (executor.kind.key !== key || !executor.takesJobs) continue;
      const hasRoom = isolation === NOT_ISOLATED ? executor.busySlots < share : executor.load < isolation;
      if (hasRoom && (!best || executor.busySlots < best.busySlots)) best = executor;
    }
    const spread = best?.busySlots && this.#spreadOf(kind, needs);
    const isWorthWaiting = spread && (this.#mayAdd(kind, spread) || this.#ofKind(kind).some(isLoading));
    return isWorthWaiting ? undefined : best;
  }

  /** Call it when a slot is free and `choose` has no executor for an ordinary job. */
  standInForMonopolised(): void {
    if (this.#mayAdd(ORDINARY)) this.#spawn(ORDINARY);
  }

  /** Starts executors of another kind for `jobs` jobs with about these needs, and gives how many have one coming. */
  prepare(kind: ExecutorKind, needs: Needs | undefined, jobs: number): number {
    const weight = weightOf(needs);
    const spread = this.#spreadOf(kind, needs);
    const each = kind.isolation || (spread ? 1 : Math.ceil(this.#share / weight));
    const mayAdd = () =>
      kind.isolation ? this.#mayAddIsolated(this.#settings.slots / weight) : this.#mayAdd(kind, spread);
    let places = each * this.#ofKind(kind).filter(isLoading).length;
    for (; places < jobs && mayAdd(); places += each) this.#spawn(kind);
    return Math.min(places, jobs);
  }

  /** Lets go of idle executors that are beyond the pool's size. Call it at each heartbeat. */
  shrink(): void {
    const { size } = this.#settings;
    const now = this.#world.clock.now();
    let kept = 0;
    for (const executor of this.#executors) {
      if (executor.kind === ORDINARY || !isIdle(executor)) continue;
      const ms = executor.idleFor(now);
      if (isIsolated(executor) || ms > IDLE_TIMEOUT || (ms > 0 && ++kept > size)) executor.retire();
    }
    const usable = this.#ordinary().filter(({ isMonopolised }) => !isMonopolised);
    if (usable.length > size) usable.findLast(isIdle)?.retire();
  }

  /** Call it when a subtask or its parent needs what abandoned jobs hold, which would otherwise be a deadlock. */
  endAbandonedJobs(): void {
    for (const executor of this.#executors) if (executor.isKeptByParents) executor.kill();
  }

  recallAll(): void {
    for (const executor of this.#executors) executor.recallAll();
  }

  forget(shared: SharedData): void {
    for (const executor of this.#executors) executor.forget(shared);
  }

  /** Resolves once every executor has exited. */
  close(how: 'retire' | 'kill'): Promise<void> {
    this.#closed = true;
    this.#retry.clear();
    for (const executor of this.#executors) executor[how]();
    if (this.#executors.size === 0) this.#emptied.resolve();
    return this.#emptied.promise;
  }

  get #maySpawn(): boolean {
    return !this.#closed && !this.#retry.isSet;
  }

  /** The slots that one executor fills. */
  get #share(): number {
    return Math.ceil(this.#settings.slots / this.#settings.size);
  }

  /**
   * The fewer jobs an executor has, the better each one's memory is known. So those that declare it are spread, where
   * others are packed. This gives over how many executors.
   */
  #spreadOf({ meteredTask, isFractional, isolation }: ExecutorKind, needs: Needs | undefined): number | undefined {
    if (meteredTask === undefined || !needs || isolation !== NOT_ISOLATED) return undefined;
    const { size } = this.#settings;
    // What setup() makes is not counted, so the node may have no room for more copies of it.
    const hasSetup = this.#catalog.some(({ name, hasSetup }) => name === meteredTask && hasSetup);
    const own = hasSetup ? undefined : ownExecutorsFor(needs, this.#settings);
    return own === undefined && isFractional ? undefined : Math.max(size, own ?? 0);
  }

  /** Each kind that is not isolated may have `size` executors, and stand-ins for monopolised ones. */
  #mayAdd(kind: ExecutorKind, size = this.#settings.size): boolean {
    const alike = this.#ofKind(kind);
    if (!this.#maySpawn || alike.filter(({ isMonopolised }) => !isMonopolised).length >= size) return false;
    return alike.filter(countsTowardsLimit).length < 2 * size + SPARE_EXECUTORS;
  }

  /** `atOnce` is how many such jobs the node can run. */
  #mayAddIsolated(atOnce: number): boolean {
    const isolated = [...this.#executors].filter(
      (one) => isIsolated(one) && (isLoading(one) || one.isServing || isRetiring(one)),
    );
    // Enough for the innocent half of every round to run on while the other half is narrowed down.
    const most = this.#settings.size + Math.ceil(Math.log2(atOnce)) + 1;
    if (isolated.filter(countsTowardsLimit).length < most) return this.#maySpawn;
    isolated.find(isIdle)?.retire();
    return false;
  }

  #loaded(tasks: readonly CatalogEntry[]): GridError | undefined {
    if (this.#catalog.length > 0 && !isDeepStrictEqual(tasks, this.#catalog)) {
      this.#failures.changed++;
      return new GridError(
        'MODULE_FAILED',
        'The task module now exports other tasks or versions than at the start. Restart the node.',
      );
    }
    this.#catalog = tasks;
    this.#failures.changed = 0;
    return undefined;
  }

  #exited(executor: PooledExecutor, { death, loadError, crashedUnused }: Exit): void {
    this.#executors.delete(executor);
    if (this.#closed && this.#executors.size === 0) this.#emptied.resolve();
    this.#listener.died(death);
    if (!this.#closed && (loadError || crashedUnused)) this.#backOff(loadError);
    this.replenish();
  }

  #backOff(loadError: RemoteError | undefined): void {
    const { size } = this.#settings;
    const failures = this.#failures;
    const now = this.#world.clock.now();
    const hasLoaded = this.#catalog.length > 0;
    if (hasLoaded && now - failures.lastAt > 2 * LONGEST_RETRY_WAIT) failures.tries = 0;
    failures.lastAt = now;
    if (isReleaseChange(loadError)) failures.changed++;
    // Executors that start together fail together, and that is one try.
    const tries = Math.floor(++failures.tries / size);
    const isFinal = hasLoaded ? failures.changed >= LOAD_TRIES_WHEN_CHANGED * size : tries >= LOAD_TRIES_AT_START;
    this.#retry.set(Math.min(LONGEST_RETRY_WAIT, FIRST_RETRY_WAIT * 2 ** tries), () => this.replenish());
    if (!loadError) return;
    if (isFinal) this.#listener.broken(loadError);
    else this.#listener.loadFailed(loadError, tries > 1 && !this.#ordinary().some(({ isServing }) => isServing));
  }

  #ordinary(): PooledExecutor[] {
    return this.#ofKind(ORDINARY);
  }

  /** Those that serve such jobs, or soon will. */
  #ofKind({ key }: ExecutorKind): PooledExecutor[] {
    return [...this.#executors].filter((one) => one.kind.key === key && (one.isServing || isLoading(one)));
  }

  #spawn(kind: ExecutorKind): void {
    this.#executors.add(new PooledExecutor(this.#owner, kind));
  }
}
