import {
  GridError,
  hasCode,
  invalidOption,
  type JobReport,
  type NodeDeparture,
  type NodeReport,
  quoted,
  type StoreReport,
  setting,
  settingsCheck,
  TASK_CONDITIONS,
  type TaskFilter,
  type TaskMetrics,
  type TaskReport,
  taskMachine,
} from '@rekindle/core';
import { newPeerId } from '@rekindle/protocol';
import { SeenDepartures } from '../admin/departures.js';
import { GridMetrics } from '../admin/grid-metrics.js';
import { HistoryReader } from '../admin/history-reader.js';
import { findJobs } from '../admin/job-finder.js';
import { Questions } from '../admin/questions.js';
import { TaskFinder } from '../admin/task-finder.js';
import type { Client } from '../client/client.js';
import { Listing } from '../durable/listing.js';
import { isDeserted } from '../membership/discovery.js';
import { noMetrics } from '../origin/metric-counters.js';
import type { Origin } from '../origin/origin.js';
import { delay } from '../support/waiting.js';

/** How soon an order is repeated, if it has had no effect yet. */
const REPEAT_AFTER = 50;
const JOBS_LISTED = 1000;
const STATES = [...new Set([...TASK_CONDITIONS, ...Object.keys(taskMachine.states)])];

const checkArguments = settingsCheck({
  id: setting.text(),
  run: setting.text(),
  name: setting.text(),
  state: setting.text(),
  most: setting.count(1, 100_000),
});

export interface BrokerReport {
  readonly server: string;
  readonly version: string;
  readonly maxPayload: number;
  readonly jetStream: boolean;
  /** `undefined` for a cluster that does not advertise its servers. */
  readonly clusterSize: number | undefined;
  readonly roundTripMs: number;
  readonly store?: StoreReport;
}

export interface Diagnosis {
  readonly grid: string;
  /** `undefined` on the embedded grid. */
  readonly broker: BrokerReport | undefined;
  /** `false` if some wildcard subscriber hides dead nodes from probes, so that only silence finds them. */
  readonly fastFailureDetection: boolean;
  /** What is wrong and how to mend it, if some processes speak another protocol version. */
  readonly protocolMismatch: string | undefined;
  /** Why the stored history could not be read, when this process last listed tasks or departures. */
  readonly historyProblem: string | undefined;
}

/** Looks at and acts on the whole grid, not only on what this process submitted. */
export interface GridAdmin {
  /** Every node, draining ones too, as of its last heartbeat. */
  nodes(): NodeReport[];
  /** The nodes that have left, newest first. */
  departures(): Promise<NodeDeparture[]>;
  /** Waiting, running and remembered tasks, newest first. A reused id has a report for each of its runs. */
  tasks(filter?: TaskFilter): Promise<TaskReport[]>;
  /** One task in full, with its failed jobs and all the moves that are remembered. Default: the id's latest run. */
  task(id: string, options?: { readonly run?: string | undefined }): Promise<TaskReport>;
  /** The attempts that nodes hold for a task, longest-running first. Default: at most 1,000. */
  jobs(task: string | TaskReport, options?: { readonly most?: number }): Promise<JobReport[]>;
  /** Figures for each task name, with or without nodes. The counters start at the first call. */
  metrics(): Promise<TaskMetrics[]>;
  /** Resolves once the task has ended, to its state: `cancelled`, unless it had ended before. */
  cancel(id: string): Promise<string>;
  /** Drains the node with this id or name. Resolves once it takes no more work. */
  drain(node: string): Promise<NodeReport>;
  /** `quick` leaves out the store, which can take seconds to answer. */
  diagnose(options?: { readonly quick?: boolean }): Promise<Diagnosis>;
}

export class Admin implements GridAdmin {
  readonly #origin: Origin;
  readonly #durable: Client['durable'];
  readonly #describeBroker: ((withStore: boolean) => Promise<BrokerReport>) | undefined;
  readonly #questions: Questions;
  readonly #history: HistoryReader;
  readonly #stored: Listing;
  readonly #tasks: TaskFinder;
  readonly #departures: SeenDepartures;
  #metrics: GridMetrics | undefined;

  constructor(
    { origin, durable }: Client,
    describeBroker: ((withStore: boolean) => Promise<BrokerReport>) | undefined,
  ) {
    this.#origin = origin;
    this.#durable = durable;
    this.#describeBroker = describeBroker;
    this.#questions = new Questions(origin.peer, () => this.nodes());
    this.#history = new HistoryReader(origin.world, this.#questions);
    this.#stored = new Listing(origin.peer, () => origin.roster.live);
    this.#tasks = new TaskFinder({
      questions: this.#questions,
      history: this.#history,
      stored: this.#stored,
      isNode: (id) => this.#isNode(id),
    });
    this.#departures = new SeenDepartures(origin.peer);
  }

  nodes(): NodeReport[] {
    const members = this.#origin.roster.all().filter(({ state }) => state !== 'suspected');
    return members.map(({ report, draining }) => ({ ...report, draining }));
  }

  async departures(): Promise<NodeDeparture[]> {
    this.#origin.assertRunning();
    const stored = await this.#history.departures((id) => this.#isNode(id));
    return this.#departures.merge(stored, this.nodes());
  }

  async tasks(filter: TaskFilter = {}): Promise<TaskReport[]> {
    const { state, name } = filter;
    checkArguments('tasks()', { state, name });
    if (state !== undefined && !STATES.includes(state)) {
      throw invalidOption(`No task is ever in the state "${state}". Use one of ${quoted(TASK_CONDITIONS)}.`);
    }
    this.#origin.assertRunning();
    return this.#tasks.list({ state, name });
  }

  async task(id: string, { run }: { readonly run?: string | undefined } = {}): Promise<TaskReport> {
    const report = await this.#find(id, run);
    if (report) return report;
    const which = run === undefined ? '' : ` and the run "${run}"`;
    throw new GridError(
      'UNKNOWN_TASK',
      `No running or remembered task has the id "${id}"${which}. List them with "rekindle tasks".`,
    );
  }

  async jobs(task: string | TaskReport, { most = JOBS_LISTED } = {}): Promise<JobReport[]> {
    checkArguments('jobs()', { most });
    const report = typeof task === 'object' && task !== null ? task : await this.task(task);
    // The jobs of a lost task go on until their nodes give its origin up.
    if (report.endedAt !== undefined && report.condition !== 'lost') return [];
    return findJobs(this.#questions, this.nodes(), report, most);
  }

  async metrics(): Promise<TaskMetrics[]> {
    this.#origin.assertRunning();
    this.#metrics ??= new GridMetrics(this.#origin.peer, this.#questions);
    const served = this.nodes().flatMap(({ tasks }) => tasks.map(({ name }) => noMetrics(name)));
    // Any other failure is passed on, since zeros would say that nothing waits.
    const stored = this.#stored
      .metrics()
      .catch((error) => (hasCode(error, 'NO_JETSTREAM') ? [] : Promise.reject(error)));
    return this.#metrics.read(stored.then((unowned) => [...served, ...unowned]));
  }

  async cancel(id: string): Promise<string> {
    const { peer } = this.#origin;
    let report = await this.#find(id);
    if (report?.durable) {
      // It may have no owner to ask.
      await this.#durable.cancel(id);
      return (await this.#stored.find(id))?.state ?? report.state;
    }
    while (report?.endedAt === undefined) {
      peer.notify(peer.world.subjects.origins, { type: 'cancel-task', id });
      await delay(peer.world.clock, REPEAT_AFTER);
      report = await this.task(id, { run: report?.run });
    }
    return report.state;
  }

  async drain(node: string): Promise<NodeReport> {
    const { peer, roster } = this.#origin;
    const matches = this.nodes().filter(({ id, name }) => id === node || name === node);
    const [target] = matches;
    if (!target || matches.length > 1) {
      const names = quoted(this.nodes().map(({ name }) => name)) || 'none';
      const problem = target
        ? `Several nodes are named "${node}". Use one of the ids ${quoted(matches.map(({ id }) => id))}.`
        : `No live node has the name or id "${node}". Live nodes: ${names}.`;
      throw new GridError('UNKNOWN_NODE', problem);
    }
    while (roster.get(target.id)?.isLive && !peer.closed) {
      peer.tell(target.id, { type: 'drain' });
      await delay(peer.world.clock, REPEAT_AFTER);
    }
    return { ...target, draining: true };
  }

  async diagnose({ quick = false } = {}): Promise<Diagnosis> {
    const { world, otherVersions } = this.#origin.peer;
    const { subjects } = world;
    const fastFailureDetection = await isDeserted(world, subjects.probe(newPeerId(world.random)), 0);
    const broker = await this.#describeBroker?.(!quick);
    const problems = { protocolMismatch: otherVersions.explain(), historyProblem: this.#history.problem };
    return { grid: subjects.grid, broker, fastFailureDetection, ...problems };
  }

  #find(id: string, run?: string): Promise<TaskReport | undefined> {
    checkArguments('task()', { id: id ?? null, run });
    this.#origin.assertRunning();
    return this.#tasks.find(id, run);
  }

  #isNode(peerId: string): boolean {
    const state = this.#origin.roster.get(peerId)?.state;
    return state !== undefined && state !== 'suspected';
  }
}
