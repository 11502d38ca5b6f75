import { type GridNode, JobFailoverError, NOT_ISOLATED, type RemoteError } from '@rekindle/core';
import type { Sealed } from '@rekindle/protocol';
import { levels } from 'pino';
import type { ClaimOutcome } from '../durable/ownership.js';
import type {
  AdoptionRequest,
  CoordinatorCall,
  CoordinatorSettings,
  DraftsRequest,
  SubtaskRequest,
} from '../ipc/coordinator-messages.js';
import type { SpawnWorker } from '../ipc/worker.js';
import type { StoredSpis } from '../origin/spi-registry.js';
import { Peer } from '../peer/peer.js';
import type { Surroundings } from '../peer/surroundings.js';
import { CoordinatedTask, type TaskKeeper } from './coordinated-task.js';
import { CoordinatorBlame } from './coordinator-blame.js';
import { CoordinatorHost } from './coordinator-host.js';
import { CoordinatorLoading } from './coordinator-loading.js';
import { CoordinatorPool } from './coordinator-pool.js';
import {
  type CoordinatorExit,
  type CoordinatorListener,
  CoordinatorProcess,
  loadErrorOf,
} from './coordinator-process.js';
import { CoordinatorStore } from './coordinator-store.js';

const stopping = (): Error => new JobFailoverError('The node is stopping.');

const servesAll = ({ isolation, state }: CoordinatorProcess): boolean =>
  isolation === NOT_ISOLATED && (state === 'serving' || state === 'idle');

/** A node's way to its coordinators, which are started when they are needed. A call outlives the one that it went to. */
export class CoordinatorLink {
  readonly #world: Surroundings;
  readonly #spawn: SpawnWorker;
  readonly #node: GridNode;
  readonly #store: CoordinatorStore;
  readonly #pool: CoordinatorPool;
  readonly #blame: CoordinatorBlame;
  readonly #loading: CoordinatorLoading;
  readonly #keeper: TaskKeeper;
  readonly #tasks = new Map<string, CoordinatedTask>();
  /** Those that have not answered since they were blocked. What they own has other owners, or is among their tasks. */
  readonly #silent = new WeakSet<CoordinatorProcess>();
  #host: CoordinatorHost | undefined;
  #closed: 'retire' | 'kill' | undefined;

  /** `broken` is called if no coordinator will ever load. */
  constructor(peer: Peer, spawn: SpawnWorker, node: GridNode, broken: (error: RemoteError) => void) {
    const { world } = peer;
    const store = new CoordinatorStore(peer);
    const pool = new CoordinatorPool({
      start: (isolation) => this.#start(isolation),
      evict: (coordinator) => this.#blame.evict(coordinator),
    });
    this.#world = world;
    this.#spawn = spawn;
    this.#node = node;
    this.#store = store;
    this.#pool = pool;
    this.#blame = new CoordinatorBlame({ world, pool, store, readopt: (id, entry) => void this.#readopt(id, entry) });
    const retry = (): void => {
      pool.placeWaiting();
      // Only a start can show that the module is mended.
      if (this.#loading.isFailing) pool.startShared();
    };
    this.#loading = new CoordinatorLoading(world, { retry, broken });
    this.#keeper = {
      world,
      cancel: (id) => store.cancelWithAttempt(id),
      finished: (task) => {
        this.#tasks.delete(task.id);
        pool.remove(task);
      },
    };
  }

  get pids(): number[] {
    return this.#pool.coordinators.flatMap(({ pid }) => pid ?? []);
  }

  /** False while the module does not load, so that other nodes get the queue's tasks. */
  get canAdopt(): boolean {
    return !this.#loading.isFailing || this.isReady;
  }

  /** Whether a new task would start at once. */
  get isReady(): boolean {
    return this.#pool.coordinators.some(servesAll);
  }

  /** Whether `host` is this node's own, and in use. The node may know that before its heartbeat comes back from the broker. */
  isBusyHost(host: string): boolean {
    return host === this.#host?.id && this.#hasTasks;
  }

  /** Starts a coordinator ahead of the next task. */
  prepare(): void {
    this.#pool.startShared();
  }

  runSubtask(subtask: SubtaskRequest, signal: AbortSignal): Promise<Sealed> {
    return this.#call(subtask.call.id, { type: 'run-subtask', ...subtask }, signal);
  }

  adopt(adoption: AdoptionRequest): Promise<ClaimOutcome> {
    return this.#call(adoption.id, { type: 'adopt', ...adoption });
  }

  /** Gives the ids of those that go on under their own keys. Rejects if their coordinator dies or is blocked first. */
  runDrafts(request: DraftsRequest): Promise<string[]> {
    return this.#call(request.id, { type: 'run-drafts', ...request });
  }

  clearCheckpoints(id: string, name: string, spis: StoredSpis | undefined): Promise<void> {
    return this.#call(id, { type: 'clear-checkpoints', id, name, spis });
  }

  async whenDisowned(id: string): Promise<void> {
    await this.#tasks.get(id)?.finished;
  }

  /** With `retire` they first leave their durable tasks to other nodes. */
  async close(how: 'retire' | 'kill'): Promise<void> {
    this.#closed = how;
    this.#loading.close();
    for (const task of [...this.#tasks.values()]) if (!task.runner) task.end(stopping(), 'contested');
    const { coordinators } = this.#pool;
    for (const coordinator of coordinators) coordinator[how]();
    await Promise.all(coordinators.map(({ exited }) => exited));
    this.#closeHost();
  }

  get #hasTasks(): boolean {
    return this.#tasks.size > 0 || this.#pool.coordinators.some(({ owned }) => owned.size > 0);
  }

  async #call<TAnswer>(id: string, message: CoordinatorCall, signal?: AbortSignal): Promise<TAnswer> {
    if (this.#closed) throw stopping();
    this.#openHost().beat();
    const known = this.#tasks.get(id);
    const task = known ?? new CoordinatedTask(id, this.#keeper);
    this.#tasks.set(id, task);
    const answer = task.call(message, signal);
    if (!known) this.#pool.add(task);
    return answer as Promise<TAnswer>;
  }

  async #readopt(id: string, entry: number | undefined): Promise<void> {
    const host = this.#openHost();
    const outcome = await this.adopt({ id, deadHost: host.id }).catch(() => 'contested');
    if (this.#closed || outcome === 'failed') return;
    if (outcome === 'contested') host.giveAway(id);
    else if (entry !== this.#tasks.get(id)?.runner?.owned.get(id)) this.#store.removeEntry(id, entry);
  }

  #openHost(): CoordinatorHost {
    const pool = this.#pool;
    this.#host ??= new CoordinatorHost(this.#world, this.#store, {
      hasTasks: () => this.#hasTasks,
      ticked: () => {
        this.#blame.checkBlockers(this.#openHost().id);
        pool.placeWaiting();
        if (this.#tasks.size + pool.coordinators.length === 0) this.#closeHost();
      },
    });
    return this.#host;
  }

  /** A killed node says nothing, as if its machine had gone. */
  #closeHost(): void {
    this.#host?.close(this.#closed !== 'kill');
    this.#host = undefined;
  }

  #start(isolation: number): CoordinatorProcess | undefined {
    if (this.#closed || !this.#loading.mayStart) return undefined;
    const { timing, transport, store, log, subjects } = this.#world;
    const coordinator = {
      grid: subjects.grid,
      host: this.#openHost().id,
      nodeName: this.#node.name,
      timing,
      maxPayload: transport.maxPayload,
      maxEntryBytes: store.maxEntryBytes,
      logLevel: (log.level in levels.values ? log.level : 'silent') as CoordinatorSettings['logLevel'],
    };
    const role = { node: this.#node, coordinator };
    return new CoordinatorProcess(this.#world, (listener) => this.#spawn(role, listener), isolation, this.#listener);
  }

  readonly #listener: CoordinatorListener = {
    loaded: () => this.#loading.succeeded(),
    owning: (coordinator, id) => {
      // A draft that has just been filed is from now on a task like any other.
      if (this.#tasks.has(id) || !servesAll(coordinator)) return;
      const task = new CoordinatedTask(id, this.#keeper);
      this.#tasks.set(id, task);
      coordinator.add(task);
    },
    disowned: (id) => this.#tasks.get(id)?.review(),
    blocked: (coordinator, block) => {
      this.#reclaimStrays(coordinator);
      this.#silent.add(coordinator);
      this.#blame.blocked(coordinator, block);
    },
    answered: (coordinator) => {
      this.#silent.delete(coordinator);
      this.#pool.unblocked(coordinator);
    },
    exited: (coordinator, exit) => this.#exited(coordinator, exit),
  };

  /** A coordinator that wakes up in the middle of a claim may win back a task that had moved out of it. */
  #reclaimStrays(coordinator: CoordinatorProcess): void {
    if (this.#silent.has(coordinator) || this.#closed) return;
    for (const [id, entry] of coordinator.owned) {
      if (this.#tasks.get(id)?.runner !== coordinator) void this.#readopt(id, entry);
    }
  }

  #exited(coordinator: CoordinatorProcess, exit: CoordinatorExit): void {
    const pool = this.#pool;
    pool.exited(coordinator);
    if (this.#closed) {
      for (const task of [...coordinator.tasks]) task.end(stopping(), 'contested');
      return;
    }
    if (exit.kind === 'crash') {
      const facts = { coordinatorPid: coordinator.pid, how: exit.status, tasks: coordinator.tasks.size };
      this.#world.log.warn(facts, 'a coordinator crashed');
    }
    if (exit.kind === 'load-failure') this.#loading.failed(loadErrorOf(exit));
    this.#sayGoodbyeFor(coordinator);
    this.#reclaimStrays(coordinator);
    this.#blame.died(coordinator, exit);
    if (exit.kind === 'load-failure') this.#loading.turnAway(pool.waiting, loadErrorOf(exit));
    pool.placeWaiting();
  }

  /** Nodes then stop its ordinary subtasks' jobs, which are about to run again, and keep those of durable tasks. */
  #sayGoodbyeFor({ origins }: CoordinatorProcess): void {
    for (const id of origins) {
      const origin = new Peer(this.#world, id);
      origin.notify(this.#world.subjects.nodes, { type: 'origin-bye' });
      origin.close();
    }
  }
}
