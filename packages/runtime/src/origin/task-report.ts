import { conditionOf, nameOfPolicy, type Run, type TaskReport } from '@rekindle/core';
import { errorReportOf } from './error-report.js';
import { type FailedJob, groupFailures } from './failure-report.js';

const NONE = Object.freeze([]);

/** What a report is made from. */
export interface ReportedRun {
  readonly serial: number;
  readonly core: Run;
  readonly waitsFor: string | undefined;
  readonly startedAt: number;
  readonly journal: object | undefined;
  readonly lineage: TaskReport['lineage'];
}

export type Reporting = NonNullable<TaskReport['origin']>;

/** A durable task is one run, whoever owns it. */
export function durableRun(submittedAt: number): string {
  return `stored-${Math.floor(submittedAt).toString(36)}`;
}

/** The jobs that have failed for good, with the one that ended the task. */
function failedJobsOf({ reducer, lastFailed }: Run): readonly FailedJob[] {
  const { failures } = reducer;
  if (!lastFailed || failures.findLast(({ index }) => index === lastFailed.index)) return failures;
  return [...failures, lastFailed];
}

function jobStatesOf(core: Run, { completed, dropped, created, total = created }: Run['progress'], failed: number) {
  const skipped = dropped - core.reducer.failures.length;
  const states: Record<string, number> = { done: completed, skipped, failed };
  if (core.unfinished > 0) for (const { state } of core.jobs()) states[state] = (states[state] ?? 0) + 1;
  // Jobs that have been cancelled are gone, and those that `split` has yet to yield are not made.
  const rest = total - completed - skipped - failed - core.unfinished;
  const state = core.isOver ? 'cancelled' : 'pending';
  if (rest > 0) states[state] = (states[state] ?? 0) + rest;
  return states;
}

/** Without `isInFull` it leaves out the failed jobs. */
export function reportOf(run: ReportedRun, origin: Reporting, isInFull: boolean): TaskReport {
  const { core, startedAt, journal } = run;
  const { id, name, policy } = core.settings;
  const { state, error, hasEnded } = core.task;
  const { progress } = core;
  const failed = failedJobsOf(core);
  return {
    id,
    run: journal ? durableRun(startedAt) : `${origin.id}.${run.serial}`,
    name,
    durable: journal !== undefined,
    state,
    condition: conditionOf(state, failed.length),
    waitsFor: state === 'waitingForNodes' ? `A node that may run it. ${run.waitsFor}` : run.waitsFor,
    origin,
    lineage: run.lineage,
    policy: nameOfPolicy(policy),
    startedAt,
    endedAt: hasEnded ? core.grid.now() : undefined,
    progress,
    jobStates: jobStatesOf(core, progress, failed.length),
    moves: core.moves.latest(),
    moveCounts: core.moves.byKind,
    error: error && { ...errorReportOf(error), code: error.code },
    failures: isInFull && failed.length > 0 ? groupFailures(failed) : NONE,
  };
}
