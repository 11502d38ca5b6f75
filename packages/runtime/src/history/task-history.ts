import type { TaskReport } from '@rekindle/core';
import type { TaskLog } from '@rekindle/protocol';

/** How many tasks of each log are listed. */
export const TASKS_KEPT: Readonly<Record<TaskLog, number>> = { failed: 500, notable: 100, quiet: 200 };
const MOVES_IN_A_LIST = 50;
const NOTABLE_MS = 10_000;

function logOf({ condition, progress, lineage, startedAt, endedAt = startedAt }: TaskReport): TaskLog {
  if (condition !== 'done') return condition === 'cancelled' ? 'notable' : 'failed';
  const hasStory = progress.moves > 0 || (lineage !== undefined && lineage.owners.length > 1);
  return hasStory || endedAt - startedAt >= NOTABLE_MS ? 'notable' : 'quiet';
}

/** A list of tasks carries only the latest moves of each, and no failed jobs. */
export function abridged(report: TaskReport): TaskReport {
  const { moves, failures } = report;
  if (moves.length <= MOVES_IN_A_LIST && failures.length === 0) return report;
  return { ...report, moves: moves.slice(-MOVES_IN_A_LIST), failures: [] };
}

/** The latest reports of one log. */
class Ring {
  readonly #capacity: number;
  readonly #reports: TaskReport[] = [];
  #added = 0;
  #taken = 0;

  constructor(capacity: number) {
    this.#capacity = capacity;
  }

  add(report: TaskReport): void {
    this.#reports[this.#added++ % this.#capacity] = report;
  }

  /** Oldest first. */
  latest(most = this.#capacity): TaskReport[] {
    const length = Math.min(most, this.#reports.length);
    return Array.from({ length }, (_, at) => this.#reports[(this.#added - length + at) % this.#capacity] as TaskReport);
  }

  takeNews(): TaskReport[] {
    const news = this.latest(this.#added - this.#taken);
    this.#taken = this.#added;
    return news;
  }
}

/** Recently finished tasks, in memory. */
export class TaskHistory {
  readonly #rings: Record<TaskLog, Ring> = {
    failed: new Ring(TASKS_KEPT.failed),
    notable: new Ring(TASKS_KEPT.notable),
    quiet: new Ring(TASKS_KEPT.quiet),
  };

  add(report: TaskReport, log = logOf(report)): void {
    this.#rings[log].add(report);
  }

  all(): TaskReport[] {
    return Object.values(this.#rings).flatMap((ring) => ring.latest());
  }

  /** Those that have been added since the last call. */
  takeNews(log: TaskLog): TaskReport[] {
    return this.#rings[log].takeNews();
  }
}
