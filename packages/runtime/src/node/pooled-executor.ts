import {
  ALONE,
  type ExecutorChartEvent,
  executorMachine,
  GridError,
  type GridNode,
  messageOf,
  type RemoteError,
} from '@rekindle/core';
import { unsealThrown } from '@rekindle/protocol';
import { type Actor, createActor, type StateValueFrom } from 'xstate';
import type { JobTrace, ToExecutor } from '../ipc/executor-messages.js';
import type { StartGate } from '../ipc/start-gates.js';
import type { WatchdogAnswer } from '../ipc/watchdog-messages.js';
import type { MemoryEnd, SpawnWorker, Worker } from '../ipc/worker.js';
import type { CatalogEntry, FromWorker } from '../ipc/worker-messages.js';
import type { Surroundings } from '../peer/surroundings.js';
import { Alarm } from '../support/waiting.js';
import { BatchTable } from './batch-table.js';
import { BlockHandler } from './block-handler.js';
import { type Death, traceOf } from './executor-death.js';
import { type ExecutorKind, ORDINARY } from './executor-kind.js';
import type { BatchHost, HostedBatch } from './hosted-batch.js';
import { groupsOf, type NodeJob } from './node-job.js';
import type { SharedData } from './session.js';
import { lateCall } from './stop-orders.js';
import { BLOCKED_AFTER, type Block, ThreadMonitor } from './thread-monitor.js';

const TEARDOWN_TIMEOUT = 5000;
const LOAD_TIMEOUT = 60_000;
/** A service manager signals every process of a unit, and then the node has begun to drain by now. */
const SIGTERM_PATIENCE = 200;
/** A batch's id must fit in a 32-bit cell of shared memory. */
const MOST_BATCHES = 2 ** 31 - 1;

type ExecutorState = StateValueFrom<typeof executorMachine>;

/** What an executor needs of its pool. */
export interface ExecutorOwner {
  readonly world: Pick<Surroundings, 'clock' | 'log' | 'timing'>;
  readonly node: GridNode;
  readonly spawn: SpawnWorker;
  readonly recycleAfter: number;
  isDraining(): boolean;
  sampled(taskNames: ReadonlySet<string>, isOnlyWaiting: boolean): void;
  /** Gives the reason if an executor with these tasks must not serve. */
  loaded(tasks: readonly CatalogEntry[]): GridError | undefined;
  /** Its state has changed, or whether it can take jobs. */
  changed(): void;
  exited(executor: PooledExecutor, exit: Exit): void;
}

export interface Exit {
  readonly death: Death;
  /** Set if it never came to serve. */
  readonly loadError: RemoteError | undefined;
  /** It crashed before it was given a job. */
  readonly crashedUnused: boolean;
}

/** One executor, as its node keeps track of it. It performs what the executor's chart decides. */
export class PooledExecutor implements BatchHost {
  readonly kind: ExecutorKind;
  readonly thread: ThreadMonitor;

  readonly #owner: ExecutorOwner;
  readonly #worker: Worker;
  readonly #actor: Actor<typeof executorMachine>;
  readonly #batches = new BatchTable();
  readonly #blockHandler: BlockHandler;
  readonly #sharedKeys = new Set<number>();
  readonly #sigterm: Alarm;
  #state: ExecutorState = 'loading';
  #hasLoaded = false;
  #busySlots = 0;
  #jobsLeft: number;
  #foundIdle = { lastId: -1, at: 0 };
  /** The batch that has the process to itself. */
  #reservedBy: number | undefined;
  /** The latest probe that found it stalled. */
  #stall: Block | undefined;
  /** What is known of why it is ending. */
  readonly #ending: { how?: string; cause?: RemoteError; by?: Pick<JobTrace, 'batch'> & Partial<JobTrace> } = {};

  constructor(owner: ExecutorOwner, kind: ExecutorKind) {
    const { clock, timing } = owner.world;
    const { isolation, isMetered } = kind;
    this.kind = kind;
    this.#owner = owner;
    // What an earlier job left behind must not be blamed on a job that runs alone.
    this.#jobsLeft = isolation === ALONE ? 1 : owner.recycleAfter;
    this.#sigterm = new Alarm(clock);
    this.#worker = owner.spawn(
      { node: owner.node, isMetered },
      { received: (message) => this.#received(message), exited: (how, memory) => this.#exited(how, memory) },
    );
    // Whatever runs in the executor of a job that is alone is that job's doing.
    const onlyBatch = isolation === ALONE ? 1 : undefined;
    this.#blockHandler = new BlockHandler(this.#batches, this, timing.abortGrace, onlyBatch ?? 0);
    this.thread = new ThreadMonitor(this.#worker, clock, {
      onlyBatch,
      hasBatches: () => this.#batches.size > 0,
      blocked: (block) => this.#blocked(block),
    });
    const input = { loadTimeout: LOAD_TIMEOUT, teardownTimeout: TEARDOWN_TIMEOUT, abortGrace: timing.abortGrace };
    this.#actor = createActor(executorMachine, { clock, input });
    this.#actor.subscribe(({ value }) => this.#entered(value));
    this.#actor.start();
  }

  get state(): ExecutorState {
    return this.#state;
  }

  get pid(): number | undefined {
    return this.#worker.pid;
  }

  get isServing(): boolean {
    return this.#state === 'serving' || this.#state === 'tainted';
  }

  get takesJobs(): boolean {
    return this.isServing && this.#reservedBy === undefined && (this.thread.block?.ms ?? 0) < BLOCKED_AFTER;
  }

  /** One job keeps it from taking others, and may do so for long. */
  get isMonopolised(): boolean {
    return this.#reservedBy !== undefined || (this.#stall !== undefined && this.#stall === this.thread.block);
  }

  /** The batches that the node waits for. */
  get load(): number {
    return this.#batches.awaited;
  }

  /** The weight of those that are not waiting for a subtask. */
  get busySlots(): number {
    return this.#busySlots;
  }

  /** Only jobs that wait for subtasks keep it, and an abandoned job in it, from ending. */
  get isKeptByParents(): boolean {
    const batches = this.#batches.all();
    return (
      this.load > 0 && batches.some(({ isAbandoned }) => isAbandoned) && batches.every(({ isSuspended }) => isSuspended)
    );
  }

  /** The most jobs that its next batch may have. */
  get batchLimit(): number {
    return this.#batches.hasFreeGate ? this.#jobsLeft : 1;
  }

  /** How long it has had no batch, counted from the first call that found it so. */
  idleFor(now: number): number {
    const { lastId } = this.#batches;
    if (this.#foundIdle.lastId !== lastId) this.#foundIdle = { lastId, at: now };
    return now - this.#foundIdle.at;
  }

  retire(): void {
    this.#tell('RETIRE');
  }

  kill(): void {
    this.#tell('KILL');
  }

  taint(): void {
    this.#tell('TAINT');
  }

  recallAll(): void {
    for (const batch of this.#batches.all()) batch.recall();
  }

  forget({ key }: SharedData): void {
    if (this.#sharedKeys.delete(key)) this.send({ type: 'forget-shared', key });
  }

  nextBatchId(): number {
    return this.#batches.lastId + 1;
  }

  takeGate(): StartGate | undefined {
    return this.#batches.takeGate();
  }

  run(batch: HostedBatch, jobs: readonly NodeJob[], gate: StartGate | undefined, reportsEach: boolean): void {
    const { name, needs } = (jobs[0] as NodeJob).task;
    this.#batches.add(batch);
    for (const { task } of jobs) if (task.shared) this.#share(task.shared);
    this.send({
      type: 'run',
      batch: batch.id,
      name,
      size: jobs.length,
      gate,
      reportsEach,
      memory: needs?.memory,
      groups: groupsOf(jobs),
    });
    this.thread.start();
    this.#jobsLeft -= jobs.length;
    if (this.#jobsLeft <= 0 || batch.id === MOST_BATCHES) this.retire();
  }

  send(message: ToExecutor): void {
    this.#worker.send(message);
  }

  shut(gate: StartGate, size: number, answered: (answer: WatchdogAnswer) => void): void {
    this.#worker.ask({ shut: { gate, size } }, answered);
  }

  slotsChanged(change: number): void {
    this.#busySlots += change;
  }

  killIfOnly(): boolean {
    if (this.load === 1) this.kill();
    return this.load === 1;
  }

  released(batch: HostedBatch): void {
    this.#batches.release(batch);
    this.#noteIfIdle();
  }

  ended(batch: HostedBatch, gate: StartGate | undefined, size: number): void {
    this.#batches.delete(batch, gate, size);
    if (this.#reservedBy === batch.id) this.#reservedBy = undefined;
    this.thread.forget(batch.id);
    this.#noteIfIdle();
  }

  #tell(type: ExecutorChartEvent['type']): void {
    if (this.#state !== 'exited') this.#actor.send({ type });
  }

  #noteIfIdle(): void {
    // The chart ignores it while serving, and an event for each batch would slow tiny jobs.
    if (this.#state !== 'serving' && this.load === 0) this.#tell('IDLE');
  }

  #entered(state: ExecutorState): void {
    if (state === this.#state) return;
    const previous = this.#state;
    this.#state = state;
    if (state === 'exited') return;
    if (state === 'serving') this.#hasLoaded = true;
    if (state === 'failed' && previous === 'loading') {
      this.#ending.how ??= `hung for ${LOAD_TIMEOUT} ms (move slow work to setup())`;
    }
    if (state === 'killed' && this.thread.block) this.#ending.by = { batch: this.thread.block.holder };
    if (state === 'stopping' || state === 'stoppingTainted') this.send({ type: 'stop' });
    if (state === 'failed' || state === 'killed') this.#worker.kill();
    if (!this.isServing && state !== 'retiring' && state !== 'retiringTainted') this.thread.stop();
    this.#noteIfIdle();
    // One that is crashing is replaced only once it has exited, when the pool knows whether to back off.
    if (state !== 'crashing' && state !== 'failed') this.#owner.changed();
  }

  #share({ key, value }: SharedData): void {
    if (this.#sharedKeys.has(key)) return;
    this.#sharedKeys.add(key);
    this.send({ type: 'shared', key, value });
  }

  #received(message: FromWorker): void {
    const { log } = this.#owner.world;
    if (message.type === 'reserved') {
      this.#reservedBy = message.batch;
    } else if ('batch' in message) {
      const batch = this.#batches.get(message.batch);
      if (batch) batch.received(message);
      else if (message.type === 'call') this.send(lateCall(message.request));
    } else if (message.type === 'pong') {
      const wasBlocked = this.thread.block !== undefined;
      this.thread.ponged();
      if (this.kind === ORDINARY && this.#busySlots > 0)
        this.#owner.sampled(this.#batches.plainTasks(), message.isOnlyWaiting);
      if (wasBlocked) this.#owner.changed();
    } else if (message.type === 'fatal' || message.type === 'exiting') {
      if (message.type === 'fatal') this.#ending.cause ??= unsealThrown(message.error);
      this.#ending.by ??= message.by;
      this.#tell('LAST_WORDS');
    } else if (message.type === 'stray-rejection') {
      const facts = { jobId: message.by?.id, ...traceOf(unsealThrown(message.error)) };
      log.warn(facts, 'a finished or stopped job left an unhandled rejection; replacing its executor');
      this.taint();
    } else if (message.type === 'signalled') {
      this.#sigterm.set(SIGTERM_PATIENCE, () => this.#owner.isDraining() || this.#fault('was ended by SIGTERM'));
    } else if (message.type === 'teardown-failed') {
      log.warn({ taskName: message.name, reason: message.reason }, 'teardown() threw');
    } else if (message.type === 'ready' && this.#state === 'loading') {
      this.#ending.cause = this.#owner.loaded(message.tasks);
      this.#tell(this.#ending.cause ? 'FAULT' : 'LOADED');
    }
  }

  #fault(how: string): void {
    this.#ending.how = how;
    this.#tell('FAULT');
  }

  #blocked(block: Block): void {
    const step = this.#blockHandler.handle(block);
    if (step === 'stand-in') {
      this.#stall = block;
      this.#owner.changed();
    } else if (step === 'kill') {
      const facts = { executorPid: this.pid, ms: Math.round(block.ms) };
      this.#owner.world.log.warn(facts, 'code that no job waits for is blocking an executor; killing it');
      this.kill();
    }
  }

  #exited(exit: string, memory: MemoryEnd | undefined): void {
    const { cause, by, how = exit } = this.#ending;
    const deliberate = this.#state === 'killed' || this.#state === 'stopping' || this.#state === 'stoppingTainted';
    const crashed = this.#hasLoaded && !deliberate;
    this.#tell('EXITED');
    this.#sigterm.clear();
    this.thread.stop();
    if (crashed) {
      this.#owner.world.log.warn(
        { executorPid: this.pid, how, jobId: by?.id, ...traceOf(cause) },
        'an executor crashed',
      );
    }
    const batches = this.#batches.all();
    const death: Death = {
      deliberate,
      how: cause ? `had an uncaught error: ${messageOf(cause)}` : how,
      cause,
      memory,
      lead: by && (this.#batches.get(by.batch)?.unreportedAt(by.position) ?? 'ended job'),
      abandoned: batches.filter(({ isAbandoned }) => isAbandoned).length,
      jobs: batches.flatMap((batch) => batch.executorDied()),
    };
    const loadError =
      this.#hasLoaded || deliberate
        ? undefined
        : (cause ?? new GridError('MODULE_FAILED', `An executor ${how} while it loaded the task module.`));
    this.#owner.exited(this, { death, loadError, crashedUnused: crashed && this.#batches.lastId === 0 });
  }
}
