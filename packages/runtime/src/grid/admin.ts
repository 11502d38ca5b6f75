import { GridError, type NodeReport, quoted, type StoreReport, type TaskReport } from '@rekindle/core';
import { newPeerId } from '@rekindle/protocol';
import type { Client } from '../client/client.js';
import { isDeserted } from '../membership/discovery.js';
import type { Origin } from '../origin/origin.js';
import { atMost, deferred, delay } from '../support/waiting.js';

/** How long origins get to answer a question, beyond our own round trip. */
const ANSWER_WINDOW = 150;
/** The same, with time for an origin whose round trip is 300 ms. */
const DISTANT_ANSWER_WINDOW = 400;
/** A task that is asked for by id is asked for again, in case its origin was busy or is far away. */
const WINDOWS_BY_ID = [ANSWER_WINDOW, DISTANT_ANSWER_WINDOW, DISTANT_ANSWER_WINDOW];
/** Every node keeps the same history, so only the oldest few are asked. */
const HISTORIANS = 2;
/** Unlike origins, they always answer, so a busy one is waited for. */
const HISTORIAN_PATIENCE = 1000;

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
}

/** Looks at and acts on the whole grid, not only on what this process submitted. */
export interface GridAdmin {
  /** Every node, draining ones too, as of its last heartbeat. */
  nodes(): NodeReport[];
  /** Running and recently finished tasks, newest first, each with its latest moves. */
  tasks(): Promise<TaskReport[]>;
  /** One task, with all the moves that are remembered. */
  task(id: string): Promise<TaskReport>;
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
  readonly #answers = new Map<number, (reports: TaskReport[], from: string) => void>();
  #lastRequest = 0;

  constructor(
    { origin, durable }: Client,
    describeBroker: ((withStore: boolean) => Promise<BrokerReport>) | undefined,
  ) {
    this.#origin = origin;
    this.#durable = durable;
    this.#describeBroker = describeBroker;
    origin.peer.on('task-reports', ({ request, reports }, from) => this.#answers.get(request)?.(reports, from));
  }

  nodes(): NodeReport[] {
    const members = this.#origin.roster.all().filter(({ state }) => state !== 'suspected');
    return members.map(({ report, draining }) => ({ ...report, draining }));
  }

  tasks(): Promise<TaskReport[]> {
    return this.#query(undefined, DISTANT_ANSWER_WINDOW);
  }

  async task(id: string): Promise<TaskReport> {
    const report = await this.#find(id);
    if (report) return report;
    throw new GridError(
      'UNKNOWN_TASK',
      `No running or recently finished task has the id "${id}". List them with "rekindle tasks".`,
    );
  }

  async cancel(id: string): Promise<string> {
    const { peer } = this.#origin;
    let report = await this.#find(id);
    if (!report) {
      // A durable task may have no owner to ask.
      const handle = await this.#durable.attach(id).catch(() => undefined);
      handle?.outlet.result.catch(() => {});
      handle?.outlet.cancel();
      if (handle) return handle.actor.state;
    }
    while (report?.endedAt === undefined) {
      peer.notify(peer.world.subjects.origins, { type: 'cancel-task', id });
      report = await this.task(id);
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
      await delay(peer.world.clock, ANSWER_WINDOW);
    }
    return { ...target, draining: true };
  }

  async diagnose({ quick = false } = {}): Promise<Diagnosis> {
    const { world, otherVersions } = this.#origin.peer;
    const { subjects } = world;
    const fastFailureDetection = await isDeserted(world, subjects.probe(newPeerId(world.random)), 0);
    const broker = await this.#describeBroker?.(!quick);
    return { grid: subjects.grid, broker, fastFailureDetection, protocolMismatch: otherVersions.explain() };
  }

  async #find(id: string): Promise<TaskReport | undefined> {
    for (const window of WINDOWS_BY_ID) {
      const [report] = await this.#query(id, window);
      if (report) return report;
    }
    return undefined;
  }

  async #query(id: string | undefined, window: number): Promise<TaskReport[]> {
    const { peer } = this.#origin;
    this.#origin.assertRunning();
    const question = { type: 'query-tasks', request: ++this.#lastRequest, id } as const;
    const reports: TaskReport[] = [];
    const oldest = this.nodes().sort((a, b) => a.startedAt - b.startedAt);
    const historians = new Set(oldest.slice(0, HISTORIANS).map((node) => node.id));
    const remembered = deferred();
    this.#answers.set(question.request, (answer, from) => {
      reports.push(...answer);
      if (historians.has(from)) remembered.resolve();
    });
    peer.notify(peer.world.subjects.origins, question);
    for (const historian of historians) peer.tell(historian, question);
    await delay(peer.world.clock, window + (peer.world.transport.roundTripMs ?? 0));
    if (historians.size > 0) await atMost(peer.world.clock, HISTORIAN_PATIENCE, remembered.promise);
    this.#answers.delete(question.request);
    // Of several reports under one id, the latest run's stands.
    reports.sort((a, b) => a.startedAt - b.startedAt || (a.endedAt ?? 0) - (b.endedAt ?? 0));
    return [...new Map(reports.map((report) => [report.id, report])).values()].sort(
      (a, b) => b.startedAt - a.startedAt,
    );
  }
}
