import {
  checkRunOptions,
  defineTask,
  GridError,
  type GridEvent,
  type GridSpis,
  type InterpreterOptions,
  invalidOption,
  overlay,
  ownTraits,
  type RunOptions,
  type TaskClass,
  type TaskTraits,
} from '@rekindle/core';
import { type Store, type ToOrigin, unseal } from '@rekindle/protocol';
import { DurableTasks } from '../durable/durable-tasks.js';
import { patientStore } from '../durable/patient-store.js';
import { Peer } from '../peer/peer.js';
import type { Surroundings } from '../peer/surroundings.js';
import { Emitter } from '../support/emitter.js';
import { atMost, deferred, ignore } from '../support/waiting.js';
import { answerCheckpoint } from './checkpoint-desk.js';
import type { Member } from './member.js';
import { jobFailedOn, jobsDone, jobsReturned, nodeDeparted } from './outcomes.js';
import { recallStuckJobs } from './rebalance.js';
import { Reporter } from './reporter.js';
import { Roster } from './roster.js';
import { RunTable } from './run-table.js';
import { Scheduler } from './scheduler.js';
import { NEVER, SpiRegistry } from './spi-registry.js';
import { storedCheckpoints } from './stored-checkpoints.js';
import type { TaskActor } from './task-actor.js';
import { TaskKind } from './task-kind.js';
import { type RunPlan, TaskRun } from './task-run.js';

/** How long stopping waits for the store and the broker. */
const STOP_PATIENCE = 2000;

export interface OriginOptions {
  readonly spis: GridSpis;
  readonly inspect?: InterpreterOptions['inspect'];
  readonly events?: Emitter<GridEvent>;
  /** How many tasks this origin's tasks are nested in. */
  readonly depth?: number;
  /** The node that speaks for this origin's durable tasks, if it runs in a node's coordinator. */
  readonly host?: string;
}

/** The side of the grid that submits tasks: it splits them, places their jobs and decides on failover. */
export class Origin {
  readonly peer: Peer;
  readonly roster: Roster;
  readonly scheduler: Scheduler;
  readonly events: Emitter<GridEvent>;
  readonly durable: DurableTasks;
  /** Rides out outages until this origin stops. */
  readonly store: Store;
  readonly depth: number;
  readonly inspects: boolean;
  readonly runs = new RunTable();
  isStopping = false;

  readonly #inspect: InterpreterOptions['inspect'];
  readonly #spis: SpiRegistry;
  readonly #reporter: Reporter;
  readonly #kinds = new WeakMap<object, { readonly kind: TaskKind; readonly traits: TaskTraits }>();
  readonly #unfinishedWork = new Set<Promise<unknown>>();
  readonly #halted = deferred();
  #lastSerial = 0;
  #runsStarted = 0;
  #stopped: Promise<void> | undefined;

  constructor(world: Surroundings, { spis, inspect, events = new Emitter(), depth = 0, host }: OriginOptions) {
    this.store = patientStore(world, () => this.peer.closed);
    this.#spis = new SpiRegistry(spis, storedCheckpoints(this.store));
    this.peer = new Peer(world);
    this.events = events;
    this.depth = depth;
    this.#inspect = inspect;
    this.inspects = inspect !== undefined;
    this.scheduler = new Scheduler(this.peer);
    this.roster = new Roster(this.peer, events, {
      received: (member, message) => this.#received(member, message),
      departed: nodeDeparted,
      changed: () => this.#nodesChanged(),
      refreshed: () => this.scheduler.request(),
    });
    this.#reporter = new Reporter(this.peer, this.runs);
    this.durable = new DurableTasks(this, host);
    this.peer.on('cancel-task', ({ id }) => this.runs.find(id)?.cancel());
    this.peer.detector.onTick(() => recallStuckJobs(this.roster.live));
    this.roster.discover();
  }

  get halted(): Promise<void> {
    return this.#halted.promise;
  }

  newId(): string {
    return `${this.peer.id}-${(++this.#lastSerial).toString(36)}`;
  }

  interpreterOptions(id: string): InterpreterOptions {
    return { id, clock: this.peer.world.clock, inspect: this.#inspect };
  }

  kindOf(task: TaskClass): TaskKind {
    const known = this.#kinds.get(task);
    if (known && known.traits === ownTraits(task)) return known.kind;
    const definition = defineTask(task);
    const kind = new TaskKind(
      ++this.#lastSerial,
      definition,
      this.#spis.selectFor(definition),
      this.roster,
      this.peer.world,
    );
    this.#kinds.set(task, { kind, traits: ownTraits(task) });
    return kind;
  }

  submit(task: TaskClass, input: unknown, runOptions?: RunOptions, everyNode = false): TaskActor {
    this.assertRunning();
    const kind = this.kindOf(task);
    const { name, durable, splits } = kind.definition;
    if (!splits && !everyNode) {
      throw new GridError(
        'INVALID_TASK',
        `Task "${name}" has no jobs. Give it a split(input) or map(input, nodes) method.`,
      );
    }
    if (runOptions !== undefined) checkRunOptions(`Task "${name}"`, runOptions);
    const { signal, id = this.newId(), detach, ...overrides } = runOptions ?? {};
    const options = runOptions ? overlay(kind.definition.options, overrides) : kind.definition.options;
    const plan = { id, kind, input, options, everyNode, policy: everyNode ? NEVER : kind.spis.failover };
    const stored = durable && !everyNode && this.depth === 0;
    if (detach && !stored)
      throw invalidOption(`Only a durable task can be detached. Mark "${name}" with @GridTaskDurable().`);
    const actor = stored ? this.durable.submit(plan, detach ?? false) : this.start(plan, runOptions?.id !== undefined);
    if (signal) actor.cancelOn(signal);
    return actor;
  }

  start(plan: RunPlan, idWasChosen = true): TaskRun {
    if (this.peer.closed) this.assertRunning();
    if (idWasChosen) this.runs.refuseIfTaken(plan.id);
    const run = new TaskRun(this, this.#runsStarted++, plan);
    this.runs.add(run, idWasChosen);
    if (this.inspects) run.wake();
    run.needsReview();
    return run;
  }

  runEnded(run: TaskRun): void {
    this.runs.remove(run);
    if (!run.journal?.handedOver) this.#reporter.ended(run);
  }

  /** Has `stop` wait a little for `work`. */
  finishBeforeStop(work: Promise<unknown>): void {
    this.#unfinishedWork.add(work);
    void work.catch(ignore).then(() => this.#unfinishedWork.delete(work));
  }

  assertRunning(): void {
    if (this.isStopping)
      throw new GridError('GRID_STOPPED', 'This grid has been stopped. Start another with startGrid().');
  }

  /** Cancels ordinary tasks and leaves durable ones to the nodes, unless told to wait for both. */
  stop(wait = false): Promise<void> {
    this.#stopped ??= this.#stop(wait);
    return this.#stopped;
  }

  async #stop(wait: boolean): Promise<void> {
    if (wait) await this.durable.storing();
    this.isStopping = true;
    if (wait) await Promise.allSettled(this.runs.all().map(({ result }) => result));
    const { clock, subjects } = this.peer.world;
    for (const run of this.runs.all()) if (!run.journal) run.cancel(new Error('Its grid was stopped.'));
    const released = this.durable.release().catch(ignore);
    await atMost(
      clock,
      STOP_PATIENCE,
      released.then(() => Promise.allSettled(this.#unfinishedWork)),
    );
    this.#reporter.handOver();
    this.peer.notify(subjects.nodes, { type: 'origin-bye' });
    this.halt();
  }

  /** Falls silent at once, as if the process had been killed. */
  halt(error = new GridError('GRID_STOPPED', 'The grid was stopped.')): void {
    this.isStopping = true;
    this.peer.close();
    this.#halted.resolve();
    this.durable.halt();
    for (const run of this.runs.all()) run.fail(error);
  }

  #nodesChanged(): void {
    const runs = this.runs.all();
    for (const kind of new Set(runs.map((run) => run.kind))) kind.retellThieves();
    for (const run of runs) run.nodesChanged();
  }

  #received(member: Member, message: ToOrigin): void {
    this.scheduler.request();
    if (message.type === 'done') jobsDone(member, message);
    else if (message.type === 'failed') jobFailedOn(member, message);
    else if (message.type === 'checkpoint') answerCheckpoint(member, message);
    else if (message.type === 'returned') {
      if (message.draining) this.roster.markDraining(member);
      jobsReturned(member, message.tickets);
    } else {
      const { job, attempt = 0 } = member.placements.get(message.ticket) ?? {};
      job?.run.emit({ type: 'job.progress', index: job.index, attempt, node: member.node, data: unseal(message.data) });
    }
  }
}
