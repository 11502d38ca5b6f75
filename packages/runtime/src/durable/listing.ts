import { hasCode, type SubtaskReport, type TaskFilter, type TaskMetrics, type TaskReport } from '@rekindle/core';
import { isDeserted } from '../membership/discovery.js';
import { noMetrics } from '../origin/metric-counters.js';
import type { Peer } from '../peer/peer.js';
import { mapPaced } from '../support/waiting.js';
import type { TaskServices } from './ending.js';
import type { SpecRecord } from './records.js';
import { type LiveNodes, readTask, summaryOf, type TaskReading } from './status.js';
import { storedReportOf, unreadableReport } from './stored-report.js';
import { StoredTask, storedTaskIds } from './stored-task.js';
import { KEPT_LANE, type Lane, type QueuedTask, TaskQueue } from './task-queue.js';

/** Of open tasks, and again of those whose work is kept. */
const MOST_LISTED = 100;
const MOST_SUBTASKS = 300;
const WIDEST_STEP = 32;
/** What has been read is used again for this long, unless the queue changes. */
const REUSE_MS = 2000;

interface Survey {
  readonly signature: string;
  readonly until: number;
  readonly fronts: Map<string, Promise<string[]>>;
  /** Tasks whose owner was lost before they had keys of their own. */
  readonly drafts: Map<string, SpecRecord>;
  readonly readings: Map<string, Promise<TaskReading | undefined>>;
}

/** Deals `most` out among the lanes. What a short one does not need goes to the longer ones. */
function shares(lanes: readonly Lane[], most: number): [Lane, number][] {
  let room = most;
  return lanes
    .toSorted((a, b) => a.size - b.size)
    .map((lane, at) => {
      const share = Math.min(lane.size, Math.max(1, Math.floor(room / (lanes.length - at))));
      room -= share;
      return [lane, share];
    });
}

/** Reads stored tasks for an operator. Its cost does not grow with the backlog: of a long queue it reads the front. */
export class Listing {
  readonly #peer: Peer;
  readonly #services: TaskServices;
  readonly #queue: TaskQueue;
  readonly #live: () => LiveNodes;
  #survey: Survey | undefined;

  constructor(peer: Peer, live: () => LiveNodes) {
    const { world } = peer;
    this.#peer = peer;
    // Not the origin's patient store: a list must not wait out an outage.
    this.#services = { peer, world, store: world.store };
    this.#queue = new TaskQueue(world.store);
    this.#live = live;
  }

  /** The tasks that are open or kept, other than those that `isKnown`. */
  async list({ name }: TaskFilter, isKnown: (id: string) => boolean): Promise<TaskReport[]> {
    const { lanes, kept, survey } = await this.#look();
    const unowned = await this.#unowned(lanes.filter((lane) => (name ?? lane.name) === lane.name));
    const fronts = mapPaced(shares(unowned, MOST_LISTED), ([{ key }, most]) => this.#front(survey, key, most));
    // The specs also tell of a task whose owner does not answer, and of one that an earlier release left in no lane.
    const isShort = lanes.reduce((sum, { size }) => sum + size, kept) <= MOST_LISTED;
    const others = isShort ? storedTaskIds(this.#services.store) : this.#latestKept(survey, kept);
    const ids = (await Promise.all([fronts, others])).flat(2).slice(0, 3 * MOST_LISTED);
    const reports = await mapPaced([...new Set(ids)], async (id) => {
      if (!isKnown(id)) return this.#reportOf(id, this.#read(survey, id));
      survey.readings.delete(id);
      return undefined;
    });
    return reports.filter((report) => report !== undefined);
  }

  /** One task, with its tree of subtasks. */
  async find(id: string): Promise<TaskReport | undefined> {
    const read = (each: string) => readTask(this.#services, new StoredTask(this.#services, each));
    const seen = new Set([id]);
    const treeUnder = async (reading: TaskReading | undefined): Promise<SubtaskReport[]> => {
      const records = (reading?.end ?? reading?.status)?.subtasks ?? [];
      const wanted = records.filter(
        (record) => seen.size <= MOST_SUBTASKS && !seen.has(record.id) && seen.add(record.id),
      );
      const branches = await mapPaced(wanted, async ({ id: child, index }): Promise<SubtaskReport[]> => {
        const found = await read(child);
        if (!found) return [];
        const { condition } = storedReportOf(found, this.#live());
        return [{ ...summaryOf(found, this.#live()), job: index, condition, subtasks: await treeUnder(found) }];
      });
      return branches.flat();
    };
    const reading = read(id);
    const report = await this.#reportOf(id, reading);
    return report && { ...report, subtasks: await treeUnder(await reading.catch(() => undefined)) };
  }

  /** Figures for the tasks that have no owner. One that has not been read counts as one job. */
  async metrics(): Promise<TaskMetrics[]> {
    const { lanes, survey } = await this.#look();
    const now = this.#peer.world.clock.now();
    return mapPaced(shares(await this.#unowned(lanes), MOST_LISTED), async ([{ key, name, size }, most]) => {
      const ids = await this.#front(survey, key, most);
      const readings = await mapPaced([...new Set(ids)], (id) => this.#read(survey, id));
      // An entry stays until a node takes it, even if its task has been cancelled.
      const open = readings.flatMap((reading) => (reading && !reading.end ? reading : []));
      const unread = size - most;
      const jobsLeft = open.map(({ status }) => {
        const { completed = 0, dropped = 0, created = 0, total = created + 1 } = status?.progress ?? {};
        return total - completed - dropped;
      });
      return {
        ...noMetrics(name),
        waitingTasks: open.length + unread,
        oldestWaiting: Math.max(0, ...open.map(({ spec }) => now - spec.submittedAt)),
        unstartedJobs: jobsLeft.reduce((sum, jobs) => sum + jobs, unread),
      };
    });
  }

  async #look(): Promise<{ lanes: Lane[]; kept: number; survey: Survey }> {
    const { lanes, kept } = await this.#queue.survey();
    const now = this.#peer.world.clock.now();
    const signature = [kept, ...lanes.map(({ key, size }) => `${key} ${size}`).sort()].join();
    if (this.#survey?.signature !== signature || now > this.#survey.until) {
      this.#survey = { signature, until: now + REUSE_MS, fronts: new Map(), drafts: new Map(), readings: new Map() };
    }
    return { lanes, kept, survey: this.#survey };
  }

  /** A live owner reports on its own tasks. */
  async #unowned(lanes: readonly Lane[]): Promise<Lane[]> {
    const { world } = this.#peer;
    const isUnowned = await Promise.all(
      lanes.map(({ host }) => !host || isDeserted(world, world.subjects.probe(host), 0)),
    );
    return lanes.filter((_, at) => isUnowned[at]);
  }

  #read({ readings, drafts }: Survey, id: string): Promise<TaskReading | undefined> {
    const spec = drafts.get(id);
    const asDraft = spec && { id, spec, status: undefined, msLeft: Number.POSITIVE_INFINITY };
    const reading =
      readings.get(id) ??
      readTask(this.#services, new StoredTask(this.#services, id)).then((found) => found ?? asDraft);
    readings.set(id, reading);
    return reading;
  }

  #reportOf(id: string, reading: Promise<TaskReading | undefined>): Promise<TaskReport | undefined> {
    return reading.then(
      (found) => found && storedReportOf(found, this.#live()),
      (error) =>
        hasCode(error, 'STORE_FORMAT')
          ? unreadableReport(id, error, this.#peer.world.clock.now())
          : Promise.reject(error),
    );
  }

  #front({ fronts, drafts }: Survey, lane: string, most: number, after = 0): Promise<string[]> {
    const key = [lane, most, after].join();
    const idsIn = (entry: QueuedTask): string[] => {
      for (const { id, spec } of entry.drafts ?? []) drafts.set(id, spec);
      return entry.drafts?.map(({ id }) => id) ?? [entry.id];
    };
    if (!fronts.has(key))
      fronts.set(
        key,
        this.#walk(lane, most, after).then((entries) => entries.flatMap(idsIn)),
      );
    return fronts.get(key) as Promise<string[]>;
  }

  /** A lane can be read only forwards, so this starts further back each time, until it has enough of the end. */
  async #latestKept(survey: Survey, size: number): Promise<string[]> {
    if (size <= MOST_LISTED) return this.#front(survey, KEPT_LANE, size);
    const last = (await this.#services.store.last('queue', KEPT_LANE))?.revision ?? 0;
    for (let reach = MOST_LISTED; ; reach *= 4) {
      const ids = await this.#front(survey, KEPT_LANE, 4 * MOST_LISTED, Math.max(0, last - reach));
      if (ids.length >= MOST_LISTED / 2 || reach >= last) return ids.slice(-MOST_LISTED);
    }
  }

  /** A queue allows no bulk read. Where its revisions run on without gaps, as in a backlog, many are asked for at once. */
  async #walk(lane: string, most: number, start: number): Promise<QueuedTask[]> {
    const found = new Map<number, QueuedTask>();
    for (let after = start, step = 1; found.size < most; ) {
      const before = found.size;
      const tasks = await Promise.all(Array.from({ length: step }, (_, at) => this.#queue.peek(lane, after + at)));
      for (const task of tasks) if (task) found.set(task.revision, task);
      const last = tasks.at(-1);
      if (!last) break;
      after = last.revision;
      step = Math.min(most - found.size, WIDEST_STEP, 2 * (found.size - before));
    }
    return [...found.values()];
  }
}
