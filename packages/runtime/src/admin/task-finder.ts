import { passes, type TaskFilter, type TaskReport } from '@rekindle/core';
import { shiftedTask } from '../history/entries.js';
import { abridged } from '../history/task-history.js';
import type { HistoryReader } from './history-reader.js';
import type { Questions, Reply } from './questions.js';

/** A task that is asked for by id is asked for again, in case its origin was busy. */
const TRIES_BY_ID = 3;

/** The origin answered at some time between the question and the reply. A clock that says otherwise is off. */
function reportsIn({ answer, askedAt, receivedAt }: Reply<'query-tasks'>): TaskReport[] {
  const skew = Math.min(receivedAt, Math.max(askedAt, answer.now)) - answer.now;
  return answer.reports.map((report) => shiftedTask(report, skew));
}

/** How sure a report is. A run's own end beats its last live report, which beats a guess made in its absence. */
function certaintyOf({ condition, silentSince, endedAt }: TaskReport): number {
  if (condition === 'lost' || silentSince !== undefined) return 0;
  return endedAt === undefined ? 1 : 2;
}

/** One report for each run, newest first. Of equally sure ones, the first stands. */
function oneForEachRun(reports: readonly TaskReport[]): TaskReport[] {
  const byRun = new Map<string, TaskReport>();
  for (const report of reports) {
    const key = `${report.run} ${report.id}`;
    const held = byRun.get(key);
    if (!held || certaintyOf(report) > certaintyOf(held)) byRun.set(key, report);
  }
  return [...byRun.values()].sort((a, b) => b.startedAt - a.startedAt);
}

/** Puts together what origins, nodes and the store know of tasks. */
export class TaskFinder {
  readonly #questions: Questions;
  readonly #history: HistoryReader;
  readonly #isNode: (peerId: string) => boolean;

  constructor(questions: Questions, history: HistoryReader, isNode: (peerId: string) => boolean) {
    this.#questions = questions;
    this.#history = history;
    this.#isNode = isNode;
  }

  async list(filter: TaskFilter): Promise<TaskReport[]> {
    const { reports } = await this.#gather(filter);
    return reports.filter((report) => passes(filter, report)).map(abridged);
  }

  /** The latest run with this id, or the one that is named. */
  async find(id: string, run?: string): Promise<TaskReport | undefined> {
    for (let tries = 1; ; tries++) {
      const { reports, isComplete } = await this.#gather({ id });
      const found = reports.find((report) => report.id === id && (run ?? report.run) === report.run);
      if (isComplete || tries === TRIES_BY_ID || (found && found.silentSince === undefined)) return found;
    }
  }

  async #gather(query: TaskFilter & { readonly id?: string }): Promise<{ reports: TaskReport[]; isComplete: boolean }> {
    const { replies, isComplete } = await this.#questions.askOrigins({ type: 'query-tasks', ...query });
    // In this order, since a task passes from its origin's answers to its presence or to a log, and never back.
    const abandoned = await this.#history.abandonedTasks((peerId) => replies.has(peerId) || this.#isNode(peerId));
    const finished = await this.#history.finishedTasks();
    const live = [...replies.values()].flatMap(reportsIn);
    return { reports: oneForEachRun([...live, ...finished, ...abandoned]), isComplete };
  }
}
