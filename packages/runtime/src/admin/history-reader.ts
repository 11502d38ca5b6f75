import { messageOf, type NodeDeparture, type TaskReport } from '@rekindle/core';
import { TASK_LOGS } from '@rekindle/protocol';
import { asLost, type HistoryLog, type HistoryRecord, NODE_LOGS, shifted, unpack } from '../history/entries.js';
import { HistoryStore } from '../history/history-store.js';
import { PRESENCE_EXPIRY, PRESENCE_INTERVAL } from '../history/history-writer.js';
import { TASKS_KEPT, TaskHistory } from '../history/task-history.js';
import type { Surroundings } from '../peer/surroundings.js';
import type { Questions } from './questions.js';

const DEPARTURES_KEPT = 100;
const PROBLEM_LASTS = 5000;

/** The newest records of one log, and how far it has been read. */
interface ReadLog {
  readonly revision: number;
  readonly records: readonly HistoryRecord[];
}

/** Reads the grid's history, from the store and from the nodes. Each call fetches only what is new. */
export class HistoryReader {
  readonly #world: Surroundings;
  readonly #questions: Questions;
  readonly #store: HistoryStore;
  readonly #logs = new Map<HistoryLog, ReadLog>();
  #problem: { readonly text: string; readonly until: number } | undefined;
  #fromNodes = new Map<string, { last: number; readonly tasks: TaskHistory }>();

  constructor(world: Surroundings, questions: Questions) {
    this.#world = world;
    this.#questions = questions;
    this.#store = new HistoryStore(world);
  }

  /** Why the store could not be read just now. */
  get problem(): string | undefined {
    return this.#problem && this.#world.clock.now() < this.#problem.until ? this.#problem.text : undefined;
  }

  /** A run may come more than once. */
  async finishedTasks(): Promise<TaskReport[]> {
    const stored = TASK_LOGS.map(async (log) => {
      const records = await this.#read(log, TASKS_KEPT[log]);
      return records.flatMap(({ tasks }) => tasks).slice(-TASKS_KEPT[log]);
    });
    return (await Promise.all([...stored, this.#askNodes()])).flat();
  }

  /** The tasks of origins that left running ones behind, and are not among those `heard`. */
  async abandonedTasks(heard: (peerId: string) => boolean): Promise<TaskReport[]> {
    return (await this.#presences(heard)).flatMap(({ record: { tasks, at }, isGone }) =>
      tasks.map((task) => (isGone ? asLost(task, at) : { ...task, silentSince: at })),
    );
  }

  /** A node may come more than once. */
  async departures(heard: (peerId: string) => boolean): Promise<NodeDeparture[]> {
    const logs = Promise.all(NODE_LOGS.map((log) => this.#read(log, DEPARTURES_KEPT)));
    const lost = (await this.#presences(heard)).flatMap(({ record, isGone }) => (isGone ? record : []));
    return [...(await logs).flat(), ...lost].flatMap(({ departures }) => departures);
  }

  async #read(log: HistoryLog, most: number): Promise<readonly HistoryRecord[]> {
    const before = this.#logs.get(log) ?? { revision: 0, records: [] };
    const news = await this.attempt(this.#store.readAfter(log, before.revision));
    if (!news) return before.records;
    const earlier = news.isNew ? [] : before.records.map((record) => () => record);
    const records: HistoryRecord[] = [];
    let size = 0;
    for (const read of [...earlier, ...news.records].reverse()) {
      const record = size < most ? read() : undefined;
      if (!record) continue;
      records.unshift(record);
      size += record.tasks.length + record.departures.length;
    }
    this.#logs.set(log, { revision: news.revision, records });
    return records;
  }

  async #presences(heard: (peerId: string) => boolean): Promise<{ record: HistoryRecord; isGone: boolean }[]> {
    const store = this.#store;
    const read = async (peerId: string) => {
      // The probe goes first: a process that stops removes its presence before it closes its connection.
      const isUnreachable = await store.isUnreachable(peerId);
      const record = await store.presenceOf(peerId);
      if (!record) return [];
      // A task's own code can block its origin for long. Nothing blocks a node.
      const expiry = record.departures.length > 0 ? 3 * PRESENCE_INTERVAL : PRESENCE_EXPIRY;
      return { record, isGone: isUnreachable || this.#world.clock.now() - record.at > expiry };
    };
    const all = store.presentPeers().then((ids) => Promise.all(ids.filter((id) => !heard(id)).map(read)));
    return (await this.attempt(all))?.flat() ?? [];
  }

  async #askNodes(): Promise<TaskReport[]> {
    const known = this.#fromNodes;
    const witnesses = this.#questions.witnesses();
    this.#fromNodes = new Map(witnesses.map((id) => [id, known.get(id) ?? { last: 0, tasks: new TaskHistory() }]));
    const asked = [...this.#fromNodes].map(async ([id, memory]) => {
      const after = memory.last;
      const reply = (await this.#questions.askNodes({ type: 'query-history', after }, [id])).get(id);
      // Another call may have taken the same entries meanwhile.
      if (reply && memory.last === after) {
        memory.last = reply.answer.last;
        for (const { entry, age } of reply.answer.entries) {
          const record = unpack(entry);
          if (record)
            for (const task of shifted(record, reply.receivedAt - age - record.at).tasks) memory.tasks.add(task);
        }
      }
      return memory.tasks.all();
    });
    return (await Promise.all(asked)).flat();
  }

  /** Gives `undefined` if `reading` the store fails, and notes why. */
  async attempt<TValue>(reading: Promise<TValue>): Promise<TValue | undefined> {
    try {
      return await reading;
    } catch (error) {
      this.#problem = { text: messageOf(error), until: this.#world.clock.now() + PROBLEM_LASTS };
      return undefined;
    }
  }
}
