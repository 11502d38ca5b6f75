import { passes, type TaskFilter, type TaskReport } from '@rekindle/core';
import type { Listing } from '../durable/listing.js';
import { shiftedTask } from '../history/entries.js';
import { abridged } from '../history/task-history.js';
import type { HistoryReader } from './history-reader.js';
import type { Questions, Reply } from './questions.js';

/** A task that is asked for by id is asked for again, in case its origin was busy. */
const TRIES_BY_ID = 3;

export interface TaskSources {
  readonly questions: Questions;
  readonly history: HistoryReader;
  readonly stored: Pick<Listing, 'list' | 'find'>;
  isNode(peerId: string): boolean;
}

/** The origin answered at some time between the question and the reply. A clock that says otherwise is off. */
function reportsIn({ answer, askedAt, receivedAt }: Reply<'query-tasks'>): TaskReport[] {
  const skew = Math.min(receivedAt, Math.max(askedAt, answer.now)) - answer.now;
  return answer.reports.map((report) => shiftedTask(report, skew));
}

/** A later retry beats an earlier one. A run's own end beats its last live report, which beats a guess made in its absence. */
function rankOf({ condition, silentSince, endedAt, lineage }: TaskReport): number {
  const certainty = condition === 'lost' || silentSince !== undefined ? 0 : endedAt === undefined ? 1 : 2;
  return 3 * (lineage?.retries ?? 0) + certainty;
}

/** One report for each run, newest first. Of those of equal rank, the first stands. */
function oneForEachRun(reports: readonly TaskReport[]): TaskReport[] {
  const byRun = new Map<string, TaskReport>();
  for (const report of reports) {
    const key = `${report.run} ${report.id}`;
    const held = byRun.get(key);
    if (!held || rankOf(report) > rankOf(held)) byRun.set(key, report);
  }
  return [...byRun.values()].sort((a, b) => b.startedAt - a.startedAt);
}

/** Puts together what origins, nodes and the store know of tasks. */
export class TaskFinder {
  readonly #sources: TaskSources;

  constructor(sources: TaskSources) {
    this.#sources = sources;
  }

  async list(filter: TaskFilter): Promise<TaskReport[]> {
    const { reports } = await this.#gather(filter, (live) => {
      const owned = new Set(live.flatMap(({ id, durable, endedAt }) => (durable && endedAt === undefined ? id : [])));
      return this.#sources.stored.list(filter, (id) => owned.has(id));
    });
    return reports.filter((report) => passes(filter, report)).map(abridged);
  }

  /** The latest run with this id, or the one that is named. */
  async find(id: string, run?: string): Promise<TaskReport | undefined> {
    for (let tries = 1; ; tries++) {
      const { reports, stored, isComplete } = await this.#gather({ id }, async () =>
        [(await this.#sources.stored.find(id)) ?? []].flat(),
      );
      const found = reports.find((report) => report.id === id && (run ?? report.run) === report.run);
      if (!isComplete && tries < TRIES_BY_ID && (!found || found.silentSince !== undefined)) continue;
      const subtasks = stored.find((report) => report.run === found?.run)?.subtasks;
      return found && subtasks ? { ...found, subtasks } : found;
    }
  }

  async #gather(
    query: TaskFilter & { readonly id?: string },
    readStored: (live: readonly TaskReport[]) => Promise<TaskReport[]>,
  ) {
    const { questions, history, isNode } = this.#sources;
    const { replies, isComplete } = await questions.askOrigins({ type: 'query-tasks', ...query });
    const live = [...replies.values()].flatMap(reportsIn);
    const [stored = [], abandoned] = await Promise.all([
      history.attempt(readStored(live)),
      history.abandonedTasks((peerId) => replies.has(peerId) || isNode(peerId)),
    ]);
    // Last, since a task passes from its origin's answers and its presence to a log, and never back.
    const finished = await history.finishedTasks();
    return { reports: oneForEachRun([...live, ...finished, ...stored, ...abandoned]), stored, isComplete };
  }
}
