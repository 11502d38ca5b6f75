import { DURATION_BOUNDS, type JobMove, kindOfMove, type MoveKind, type TaskMetrics } from '@rekindle/core';
import type { ReportedRun } from './task-report.js';

interface Counts {
  readonly moves: Partial<Record<MoveKind, number>>;
  readonly jobDurations: { readonly buckets: number[]; sum: number };
}

const noCounts = (): Counts => ({ moves: {}, jobDurations: { buckets: [0, ...DURATION_BOUNDS].fill(0), sum: 0 } });

export function noMetrics(name: string): TaskMetrics {
  return { name, runningTasks: 0, waitingTasks: 0, oldestWaiting: 0, unstartedJobs: 0, ...noCounts() };
}

/** Its jobs that have not ended and are on no node. Until `split` has ended there is one more at least. */
function unstartedJobsOf({ core }: ReportedRun): number {
  if (core.isOver) return 0;
  const { created, total = created + 1 } = core.progress;
  return total - created + core.jobs().filter(({ underWay }) => !underWay.current).length;
}

/** Counts an origin's moves and job durations over its whole life, by task name. */
export class MetricCounters {
  readonly #counts = new Map<string, Counts>();

  /** `ms` is what one of the jobs took, on average. */
  timed(name: string, ms: number, jobs: number): void {
    const { jobDurations } = this.#of(name);
    let bucket = 0;
    while (bucket < DURATION_BOUNDS.length && ms > (DURATION_BOUNDS[bucket] as number)) bucket++;
    (jobDurations.buckets[bucket] as number) += jobs;
    jobDurations.sum += ms * jobs;
  }

  moved(name: string, move: JobMove): void {
    const { moves } = this.#of(name);
    if (move.to) moves[kindOfMove(move)] = (moves[kindOfMove(move)] ?? 0) + 1;
  }

  /** The counts, and how `runs` stand. */
  metrics(runs: readonly ReportedRun[], now: number): TaskMetrics[] {
    const byName = new Map([...this.#counts].map(([name, counts]) => [name, { ...noMetrics(name), ...counts }]));
    for (const run of runs) {
      const { name } = run.core.settings;
      const metrics = byName.get(name) ?? { ...noMetrics(name), ...noCounts() };
      byName.set(name, metrics);
      metrics.unstartedJobs += unstartedJobsOf(run);
      if (run.core.task.state !== 'waitingForNodes') metrics.runningTasks++;
      else {
        metrics.waitingTasks++;
        metrics.oldestWaiting = Math.max(metrics.oldestWaiting, now - run.startedAt);
      }
    }
    return [...byName.values()];
  }

  #of(name: string): Counts {
    let counts = this.#counts.get(name);
    if (!counts) {
      counts = noCounts();
      this.#counts.set(name, counts);
    }
    return counts;
  }
}
