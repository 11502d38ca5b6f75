import {
  defineTask,
  GridError,
  type GridEvent,
  type GridNode,
  type GridSpis,
  type InterpreterOptions,
  ownTraits,
  type TaskClass,
  type TaskTraits,
} from '@rekindle/core';
import type { Store } from '@rekindle/protocol';
import { Limits } from '../limits/limits.js';
import { Roster } from '../membership/roster.js';
import { Peer } from '../peer/peer.js';
import type { Surroundings } from '../peer/surroundings.js';
import { recallStuckJobs } from '../placement/rebalancer.js';
import { Scheduler } from '../placement/scheduler.js';
import { Emitter } from '../support/emitter.js';
import { deferred, ignore } from '../support/waiting.js';
import type { MetricCounters } from './metric-counters.js';
import { patientStore } from './patient-store.js';
import { Reporter } from './reporter.js';
import type { RunHost } from './run-host.js';
import type { RunPlan } from './run-plan.js';
import { RunTable } from './run-table.js';
import { SpiRegistry, type StoredSpis } from './spi-registry.js';
import { storedCheckpoints } from './stored-checkpoints.js';
import { TaskKind } from './task-kind.js';
import { TaskRun } from './task-run.js';
import { UserCode } from './user-code.js';

/** Sees every run as it is made, on whichever origin. The simulator checks its rules through this. */
export type RunObserver = (run: TaskRun, origin: Origin) => void;

export interface OriginOptions {
  readonly spis: GridSpis;
  /** Names its process in reports. Default: its id. */
  readonly name?: string;
  readonly inspect?: InterpreterOptions['inspect'];
  /** How many tasks this origin's tasks are nested in. */
  readonly depth?: number;
  readonly observer?: RunObserver | undefined;
  /** Makes each run's instance of its task, in place of a plain `UserCode`. */
  readonly codeFor?: (plan: RunPlan) => UserCode;
}

/** The side of the grid that runs tasks: it splits them, places their jobs and decides on failover. */
export class Origin implements RunHost<TaskRun> {
  readonly world: Surroundings;
  readonly peer: Peer;
  readonly name: string;
  readonly roster: Roster;
  readonly scheduler: Scheduler;
  readonly limits = new Limits(this);
  readonly events = new Emitter<GridEvent>();
  /** Rides out outages until this origin stops. */
  readonly store: Store;
  readonly depth: number;
  readonly inspects: boolean;
  readonly runs = new RunTable<TaskRun>();
  isStopping = false;

  readonly #options: OriginOptions;
  readonly #spis: SpiRegistry;
  readonly #reporter: Reporter;
  readonly #kinds = new WeakMap<object, { readonly traits: TaskTraits; readonly bySpis: Map<string, TaskKind> }>();
  readonly #unfinishedWork = new Set<Promise<unknown>>();
  readonly #halted = deferred();
  #lastSerial = 0;
  #runsStarted = 0;

  constructor(world: Surroundings, options: OriginOptions) {
    this.world = world;
    this.#options = options;
    this.store = patientStore(world, () => this.peer.closed);
    this.#spis = new SpiRegistry(options.spis, storedCheckpoints(this.store));
    this.peer = new Peer(world);
    this.name = options.name ?? this.peer.id;
    this.depth = options.depth ?? 0;
    this.inspects = options.inspect !== undefined;
    this.scheduler = new Scheduler(world.clock, (work) => this.peer.atTurnEnd(work));
    this.roster = new Roster(this.peer, {
      emit: (event) => this.events.emit(event),
      changed: () => this.#nodesChanged(),
      refreshed: () => this.scheduler.request(),
    });
    this.#reporter = new Reporter(this.peer, this.runs, this.name);
    this.peer.on('cancel-task', ({ id }) => this.runs.find(id)?.outlet.cancel());
    this.peer.detector.onTick(() => recallStuckJobs(this.roster.live));
    this.roster.discover();
  }

  get counters(): MetricCounters {
    return this.#reporter.counters;
  }

  get halted(): Promise<void> {
    return this.#halted.promise;
  }

  newId(): string {
    return `${this.peer.id}-${(++this.#lastSerial).toString(36)}`;
  }

  /** A durable task comes with the SPIs that it was submitted with. Any other has this origin's. */
  kindOf(task: TaskClass, stored?: StoredSpis): TaskKind {
    let known = this.#kinds.get(task);
    if (known?.traits !== ownTraits(task)) {
      known = { traits: ownTraits(task), bySpis: new Map() };
      this.#kinds.set(task, known);
    }
    const key = stored ? JSON.stringify(stored) : '';
    let kind = known.bySpis.get(key);
    if (!kind) {
      const definition = defineTask(task);
      const spis = this.#spis.selectFor(definition, stored);
      kind = new TaskKind(++this.#lastSerial, definition, spis, this.roster, this.world);
      known.bySpis.set(key, kind);
    }
    return kind;
  }

  start(plan: RunPlan, idWasChosen: boolean): TaskRun {
    if (this.peer.closed) this.assertRunning();
    if (idWasChosen) this.runs.refuseIfTaken(plan.id);
    const run = new TaskRun(this, this.#runsStarted++, plan);
    this.runs.add(run, idWasChosen);
    if (this.inspects) run.core.task.wake();
    this.#options.observer?.(run, this);
    run.changed();
    return run;
  }

  assertRunning(): void {
    if (this.isStopping)
      throw new GridError('GRID_STOPPED', 'This grid has been stopped. Start another with startGrid().');
  }

  /* Stopping. */

  refuseNewTasks(): void {
    this.isStopping = true;
  }

  /** Has a stop wait a little for `work`. */
  finishBeforeStop(work: Promise<unknown>): void {
    this.#unfinishedWork.add(work);
    void work.catch(ignore).then(() => this.#unfinishedWork.delete(work));
  }

  unfinishedWork(): Promise<unknown> {
    return Promise.allSettled([...this.#unfinishedWork, this.#reporter.flush(), this.limits.retire()]);
  }

  sayGoodbye(): void {
    this.#reporter.sayGoodbye();
    this.peer.notify(this.world.subjects.nodes, { type: 'origin-bye' });
  }

  /** From here on nothing is sent or heard. */
  close(): void {
    this.isStopping = true;
    this.peer.close();
    this.limits.close();
    this.#halted.resolve();
  }

  /* For its runs. */

  codeFor(plan: RunPlan): UserCode {
    return this.#options.codeFor?.(plan) ?? new UserCode(plan.kind.definition, plan.input, plan.options.shortcut);
  }

  interpreterOptions(id: string): InterpreterOptions {
    return { id, clock: this.world.clock, inspect: this.#options.inspect };
  }

  /** The node may have left since it was named. */
  nodeById(id: string): GridNode {
    return this.roster.get(id)?.node ?? { id, name: id, attributes: {} };
  }

  jobSent(): void {
    this.peer.detector.hurry();
  }

  nodeRested(node: GridNode, taskName: string, ms: number): void {
    this.world.log.warn({ nodeId: node.id, nodeName: node.name, taskName, ms }, 'resting a node that keeps failing');
    this.events.emit({ type: 'node.rested', node, taskName, ms });
  }

  runEnded(run: TaskRun): void {
    this.runs.remove(run);
    if (!run.journal?.handedOver) this.#reporter.ended(run);
  }

  #nodesChanged(): void {
    const runs = this.runs.all();
    for (const kind of new Set(runs.map((run) => run.kind))) kind.retellThieves();
    for (const run of runs) run.nodesChanged();
  }
}
