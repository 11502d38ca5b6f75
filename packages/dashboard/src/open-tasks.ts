import { errorHeading, RateMeter } from '@rekindle/display';
import type { TaskReport } from 'rekindle';
import type { TaskRow } from './view.js';

const TASKS_KEPT = 300;
const LONGEST_ERROR = 160;
/** A busy origin misses a question now and then, so its tasks stay listed for a while. */
const SILENT_AFTER = 3000;
const FORGOTTEN_AFTER = 30_000;

interface Entry {
  readonly report: TaskReport;
  readonly meter: RateMeter;
  /** When it was last listed, and when its origin last answered for it. */
  readonly listedAt: number;
  readonly heardAt: number;
}

export const keyOf = ({ run, id }: Pick<TaskReport, 'run' | 'id'>): string => `${run} ${id}`;

export function rowOf(report: TaskReport): TaskRow {
  const { id, run, name, state, condition, waitsFor, startedAt, endedAt, progress, jobStates, error } = report;
  const reason =
    error && condition !== 'cancelled' ? errorHeading(error.cause ?? error).slice(0, LONGEST_ERROR) : undefined;
  return {
    id,
    run,
    name,
    state,
    condition,
    waitsFor,
    startedAt,
    endedAt,
    progress,
    failedJobs: jobStates.failed ?? 0,
    error: reason,
  };
}

/** The tasks that have not ended, and how fast each goes. */
export class OpenTasks {
  #entries = new Map<string, Entry>();

  record(now: number, reports: readonly TaskReport[]): void {
    const entries = new Map<string, Entry>();
    const lastWordOf = new Map<string | undefined, number>();
    for (const report of reports) {
      const { origin, endedAt, silentSince, progress } = report;
      lastWordOf.set(origin?.id, Math.max(lastWordOf.get(origin?.id) ?? 0, endedAt ?? silentSince ?? now));
      const before = this.#entries.get(keyOf(report));
      this.#entries.delete(keyOf(report));
      if (endedAt !== undefined) continue;
      const meter = before?.meter ?? new RateMeter();
      const heardAt = silentSince ?? now;
      if (silentSince === undefined) meter.add(now, progress.completed + progress.dropped);
      const freshest = before && before.heardAt > heardAt ? before : { report, meter, heardAt };
      entries.set(keyOf(report), { ...freshest, listedAt: now });
    }
    for (const [key, entry] of this.#entries) {
      // If its origin has spoken since, the task has ended, and newer ones have pushed it out of the history.
      const isUnheardOf = !entry.report.durable && (lastWordOf.get(entry.report.origin?.id) ?? 0) <= entry.heardAt;
      if (isUnheardOf && now - entry.listedAt < FORGOTTEN_AFTER) entries.set(key, entry);
    }
    const rank = ({ report }: Entry): number => Number(report.condition === 'waiting');
    const sorted = [...entries].sort(([, a], [, b]) => rank(a) - rank(b) || b.report.startedAt - a.report.startedAt);
    this.#entries = new Map(sorted.slice(0, TASKS_KEPT));
  }

  rows(now: number): TaskRow[] {
    return [...this.#entries.values()].map(({ report, meter, heardAt }) => {
      if (now - heardAt > SILENT_AFTER) return { ...rowOf(report), silentSince: heardAt };
      if (report.state !== 'running') return rowOf(report);
      const { total, completed, dropped } = report.progress;
      const timeLeft = total === undefined ? undefined : meter.timeLeft(total - completed - dropped);
      return { ...rowOf(report), rate: meter.perSecond, timeLeft };
    });
  }
}
