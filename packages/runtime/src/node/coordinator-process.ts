import {
  ALONE,
  type CoordinatorChartEvent,
  coordinatorMachine,
  GridError,
  messageOf,
  NOT_ISOLATED,
  type RemoteError,
} from '@rekindle/core';
import { unsealThrown } from '@rekindle/protocol';
import { type Actor, createActor, type StateValueFrom } from 'xstate';
import type { AbortReason } from '../durable/subtasks.js';
import { type CoordinatorCall, NO_TASK, type ToCoordinator } from '../ipc/coordinator-messages.js';
import type { Worker, WorkerListener } from '../ipc/worker.js';
import type { FromWorker } from '../ipc/worker-messages.js';
import type { Surroundings } from '../peer/surroundings.js';
import { deferred } from '../support/waiting.js';
import type { CallListener, CoordinatedTask, TaskRunner } from './coordinated-task.js';
import { CoordinatorBlock } from './coordinator-block.js';
import { Relay } from './coordinator-relay.js';
import { ThreadMonitor } from './thread-monitor.js';

const LOAD_TIMEOUT = 60_000;
const STOP_TIMEOUT = 3000;
/** A coordinator's origins exchange heartbeats with every node, so one that has had no work for this long is ended. */
const IDLE_TIMEOUT = 60_000;
const BLOCKED_AFTER = 2000;

type CoordinatorState = StateValueFrom<typeof coordinatorMachine>;

export interface CoordinatorExit {
  readonly kind: 'deliberate' | 'crash' | 'load-failure';
  /** Completes "the coordinator …". */
  readonly how: string;
  /** The same without an error's message, which may quote a payload. */
  readonly status: string;
  readonly cause: RemoteError | undefined;
  /** The tag of the task whose code was running, or `NO_TASK`. */
  readonly holder: number;
}

export interface CoordinatorListener {
  loaded(): void;
  owning(coordinator: CoordinatorProcess, id: string): void;
  disowned(id: string): void;
  /** Called at each probe while it is blocked. */
  blocked(coordinator: CoordinatorProcess, block: CoordinatorBlock): void;
  /** It is blocked no longer. */
  answered(coordinator: CoordinatorProcess): void;
  exited(coordinator: CoordinatorProcess, exit: CoordinatorExit): void;
}

export function loadErrorOf({ how, cause }: CoordinatorExit): RemoteError {
  return cause ?? new GridError('MODULE_FAILED', `A coordinator ${how} while it loaded the task module.`);
}

/** One coordinator, as its node keeps track of it. It performs what the coordinator's chart decides. */
export class CoordinatorProcess implements TaskRunner {
  /** It runs only tasks that have this isolation. */
  readonly isolation: number;
  readonly tasks = new Set<CoordinatedTask>();
  /** As it has reported them. That includes tasks which have moved out, until it finds that it is their owner no longer. */
  readonly owned = new Map<string, number>();
  /** Their peer ids. */
  readonly origins: string[] = [];

  readonly #listener: CoordinatorListener;
  readonly #worker: Worker;
  readonly #relay: Relay;
  readonly #thread: ThreadMonitor;
  readonly #actor: Actor<typeof coordinatorMachine>;
  readonly #requests = new Map<number, CallListener>();
  readonly #exited = deferred();
  #state: CoordinatorState = 'loading';
  #lastRequest = 0;
  /** What it is sent before it has loaded. */
  #early: ToCoordinator[] | undefined = [];
  #block: CoordinatorBlock | undefined;
  /** What is known of why it is ending. */
  readonly #ending: { how?: string; cause?: RemoteError; holder?: number } = {};

  constructor(
    world: Surroundings,
    spawn: (listener: WorkerListener) => Worker,
    isolation: number,
    listener: CoordinatorListener,
  ) {
    const { clock } = world;
    this.isolation = isolation;
    this.#listener = listener;
    this.#relay = new Relay(world, this);
    this.#worker = spawn({ received: (message) => this.#received(message), exited: (how) => this.#ended(how) });
    this.#thread = new ThreadMonitor(this.#worker, clock, {
      onlyBatch: undefined,
      hasBatches: () => this.#state === 'serving',
      blocked: ({ holder }) => this.#sampled(holder),
    });
    const idleTimeout = isolation === NOT_ISOLATED ? IDLE_TIMEOUT : 0;
    const input = { loadTimeout: LOAD_TIMEOUT, stopTimeout: STOP_TIMEOUT, idleTimeout };
    this.#actor = createActor(coordinatorMachine, { clock, input });
    this.#actor.subscribe(({ value }) => this.#entered(value));
    this.#actor.start();
  }

  get state(): CoordinatorState {
    return this.#state;
  }

  get pid(): number | undefined {
    return this.#worker.pid;
  }

  get isBlocked(): boolean {
    return this.#state === 'blocked';
  }

  get isResponsive(): boolean {
    return this.#state === 'loading' || this.#state === 'serving' || this.#state === 'idle';
  }

  /** What an earlier task left behind must not be blamed on one that runs alone. */
  get hasRoom(): boolean {
    const { isolation, tasks } = this;
    if (!this.isResponsive || (isolation === ALONE && this.#lastRequest > 0)) return false;
    return isolation === NOT_ISOLATED || tasks.size < isolation;
  }

  get exited(): Promise<void> {
    return this.#exited.promise;
  }

  add(task: CoordinatedTask): void {
    this.tasks.add(task);
    task.placeIn(this);
    if (this.#state === 'idle') this.#tell('BUSY');
  }

  remove(task: CoordinatedTask): void {
    this.tasks.delete(task);
    this.#noteIfIdle();
  }

  call(message: CoordinatorCall, listener: CallListener): number {
    const request = ++this.#lastRequest;
    this.#requests.set(request, listener);
    this.send({ request, ...message });
    return request;
  }

  abort(request: number, reason: AbortReason): void {
    this.send({ type: 'abort-subtask', request, reason });
  }

  withdraw(request: number): void {
    this.#requests.delete(request);
    this.abort(request, 'leave');
  }

  send(message: ToCoordinator): void {
    if (this.#early) this.#early.push(message);
    else if (this.#state !== 'exited') this.#worker.send(message);
  }

  retire(): void {
    this.#tell('RETIRE');
  }

  kill(): void {
    this.#tell('KILL');
  }

  #tell(type: CoordinatorChartEvent['type']): void {
    if (this.#state !== 'exited') this.#actor.send({ type });
  }

  #noteIfIdle(): void {
    if (this.tasks.size === 0 && (this.isBlocked || this.owned.size === 0)) this.#tell('IDLE');
  }

  #entered(state: CoordinatorState): void {
    const previous = this.#state;
    if (state === previous) return;
    this.#state = state;
    if (state === 'exited') return;
    if (state === 'serving') this.#serve();
    if (state === 'stopping') this.send({ type: 'stop' });
    if (state === 'failed' && previous === 'loading') this.#ending.how = `hung for ${LOAD_TIMEOUT} ms`;
    if (state === 'failed' || state === 'killed') {
      this.#relay.close();
      this.#worker.kill();
    }
    if (!this.isResponsive && !this.isBlocked) this.#thread.stop();
    if (state === 'serving' && previous === 'loading') this.#listener.loaded();
    if (state === 'serving' && previous === 'blocked') this.#listener.answered(this);
    if (state === 'serving') this.#noteIfIdle();
  }

  #serve(): void {
    const early = this.#early ?? [];
    this.#early = undefined;
    for (const message of early) this.send(message);
    this.#thread.start();
  }

  #received(message: FromWorker): void {
    if (this.#state === 'killed' || this.#state === 'failed') return;
    if (message.type === 'answer') {
      const listener = this.#requests.get(message.request);
      this.#requests.delete(message.request);
      listener?.answered(message);
    } else if (message.type === 'subtask-starting') {
      this.#requests.get(message.request)?.starting(message);
    } else if (message.type === 'owning') {
      this.#owning(message.id, message.entry);
    } else if (message.type === 'origin') {
      this.origins.push(message.id);
    } else if (message.type === 'pong') {
      this.#block = undefined;
      this.#thread.ponged();
      if (this.isBlocked) this.#tell('ANSWERED');
    } else if (message.type === 'ended-by') {
      this.#ending.holder ??= message.tag;
      this.#tell('LAST_WORDS');
    } else if (message.type === 'fatal') {
      this.#ending.cause ??= unsealThrown(message.error);
      this.#tell('LAST_WORDS');
    } else if (message.type === 'ready') {
      this.#tell('LOADED');
    } else {
      this.#relay.received(message);
    }
  }

  #owning(id: string, entry: number | undefined): void {
    if (entry !== undefined) {
      this.owned.set(id, entry);
      this.#listener.owning(this, id);
      if (this.#state === 'idle') this.#tell('BUSY');
      return;
    }
    this.owned.delete(id);
    this.#listener.disowned(id);
    this.#noteIfIdle();
  }

  #sampled(holder: number): void {
    this.#block ??= new CoordinatorBlock();
    const block = this.#block;
    block.sampled(holder);
    if (block.ms >= BLOCKED_AFTER && !this.isBlocked) this.#tell('BLOCKED');
    if (!this.isBlocked) return;
    this.#listener.blocked(this, block);
    this.#noteIfIdle();
  }

  #ended(exit: string): void {
    const { cause, how = exit, holder = this.#block?.holder ?? NO_TASK } = this.#ending;
    const isDeliberate = this.#state === 'killed' || this.#state === 'stopping';
    this.#tell('EXITED');
    this.#thread.stop();
    this.#relay.close();
    this.#listener.exited(this, {
      kind: isDeliberate ? 'deliberate' : this.#early ? 'load-failure' : 'crash',
      how: cause ? `had an uncaught error: ${messageOf(cause)}` : how,
      status: how,
      cause,
      holder,
    });
    this.#exited.resolve();
  }
}
