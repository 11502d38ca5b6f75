import type { JobMove, NodeReport, TaskReport } from 'rekindle';
import { Lanes } from './lanes.js';
import { Rate } from './rate.js';
import { HISTORY_MS, type Move, type Picture, type TaskRow } from './view.js';

const TASKS_KEPT = 100;
const MOVES_KEPT = 1000;
const LONGEST_ERROR = 2000;
/** A busy origin misses a question now and then, so its tasks stay listed for a while. */
const SILENT_AFTER = 3000;
const FORGOTTEN_AFTER = 30_000;

interface Entry {
  readonly report: TaskReport;
  readonly rate: Rate;
  readonly seenAt: number;
}

/** Running tasks, then those with a story, then the rest: a flood of quiet tasks must not hide a failure. */
function rankOf({ endedAt, moves, error }: TaskReport): number {
  if (endedAt === undefined) return 0;
  return moves.length > 0 || error ? 1 : 2;
}

function rowOf({ report, rate, seenAt }: Entry, now: number): TaskRow {
  const { moves: _, error, ...facts } = report;
  const { endedAt, startedAt, progress } = report;
  return {
    ...facts,
    error: error && { ...error, message: error.message.slice(0, LONGEST_ERROR) },
    rate: endedAt === undefined ? rate.perSecond : (progress.completed * 1000) / Math.max(1, endedAt - startedAt),
    silent: endedAt === undefined && now - seenAt > SILENT_AFTER,
  };
}

/** Turns successive reports into a picture whose size does not depend on the number of jobs. */
export class Recorder {
  readonly #lanes = new Lanes();
  #tasks = new Map<string, Entry>();
  #moves = new Map<string, JobMove & { readonly taskId: string }>();
  #omittedTasks = 0;
  #recordedAt = 0;

  record(now: number, nodes: readonly NodeReport[], reports: readonly TaskReport[]): void {
    this.#recordedAt = now;
    for (const report of reports) {
      const rate = this.#tasks.get(report.id)?.rate ?? new Rate();
      rate.add(now, report.progress.completed);
      this.#tasks.set(report.id, { report, rate, seenAt: now });
      for (const move of report.moves) {
        const key = [report.id, move.index, move.attempt, move.from.id, move.at].join();
        this.#moves.set(key, { ...move, taskId: report.id });
      }
    }
    const tasks = [...this.#tasks]
      .filter(([, { seenAt }]) => now - seenAt < FORGOTTEN_AFTER)
      .sort(([, a], [, b]) => rankOf(a.report) - rankOf(b.report) || b.report.startedAt - a.report.startedAt);
    this.#tasks = new Map(tasks.slice(0, TASKS_KEPT));
    this.#omittedTasks = tasks.length - this.#tasks.size;
    const moves = [...this.#moves].filter(([, { at }]) => now - at < HISTORY_MS).sort(([, a], [, b]) => a.at - b.at);
    this.#moves = new Map(moves.slice(-MOVES_KEPT));
    this.#lanes.record(now, nodes, [...this.#moves.values()]);
  }

  knows(taskId: string): boolean {
    return this.#tasks.has(taskId);
  }

  picture(): Picture {
    const now = this.#recordedAt;
    const endOf = ({ endedAt }: TaskRow) => endedAt ?? Number.MAX_SAFE_INTEGER;
    return {
      now,
      lanes: this.#lanes.all(),
      tasks: [...this.#tasks.values()].map((entry) => rowOf(entry, now)).sort((a, b) => endOf(b) - endOf(a)),
      moves: [...this.#moves.values()].flatMap(({ taskId, index, cause, stolen, at, from, to }): Move[] =>
        to ? [{ taskId, index, cause, stolen, at, from: from.id, to: to.id }] : [],
      ),
      omitted: { lanes: this.#lanes.omitted, tasks: this.#omittedTasks },
    };
  }
}
