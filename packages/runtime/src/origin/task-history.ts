import type { TaskReport } from '@rekindle/core';
import { RecentMap } from '../support/recent-map.js';

const REPORTS_KEPT = 100;
const MOVES_IN_A_LIST = 50;

function isEventful({ moves, error }: TaskReport): boolean {
  return moves.length > 0 || error !== undefined;
}

/** A list of tasks carries only the latest moves of each. */
export function abridged(report: TaskReport): TaskReport {
  return report.moves.length > MOVES_IN_A_LIST ? { ...report, moves: report.moves.slice(-MOVES_IN_A_LIST) } : report;
}

/** Recently finished tasks. Those with a story are kept apart, so that a flood of quiet ones cannot push them out. */
export class TaskHistory {
  readonly #eventful = new RecentMap<string, TaskReport>(REPORTS_KEPT);
  readonly #quiet: TaskReport[] = [];
  #quietAdded = 0;

  add(report: TaskReport): void {
    if (isEventful(report)) this.#eventful.set(report.id, report);
    else this.#quiet[this.#quietAdded++ % REPORTS_KEPT] = report;
  }

  all(): TaskReport[] {
    return [...this.#eventful.values(), ...this.#quiet];
  }

  /** One task in full, or all of them abridged. */
  find(id: string | undefined): TaskReport[] {
    return id === undefined ? this.all().map(abridged) : this.all().filter((report) => report.id === id);
  }
}
