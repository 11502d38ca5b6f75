import { conditionOf, type JobFailure, messageOf, type TaskReport } from '@rekindle/core';
import { unsealAnyTypes } from '@rekindle/protocol';
import { errorReportOf } from '../origin/error-report.js';
import { type FailedJob, groupFailures } from '../origin/failure-report.js';
import { durableRun } from '../origin/task-report.js';
import { NO_PROGRESS } from './ending.js';
import { errorOf, type LiveNodes, summaryOf, type TaskReading, waitsFor } from './status.js';
import { MOST_LISTED } from './status-writer.js';

/** The jobs that were dropped for failing, and the one that ended the task. */
function failedJobsOf({ id, end, status }: TaskReading): { dropped: FailedJob[]; fatal: FailedJob[] } {
  const dropped = (unsealAnyTypes((end ?? status)?.failures) as JobFailure[] | undefined) ?? [];
  const error = errorOf(end);
  const index = error?.jobId?.startsWith(`${id}/`) ? Number(error.jobId.slice(id.length + 1)) : Number.NaN;
  const isFatal = error && Number.isInteger(index) && !dropped.some((job) => job.index === index);
  return { dropped, fatal: isFatal ? [{ index, error, attempts: error.attempts ?? [] }] : [] };
}

/** A reading is listed again and again while someone watches, and its failures can be many. */
const outcomes = new WeakMap<TaskReading, Pick<TaskReport, 'jobStates' | 'failures' | 'error'>>();

function outcomeOf(reading: TaskReading): Pick<TaskReport, 'jobStates' | 'failures' | 'error'> {
  const { end, status } = reading;
  const { completed, dropped: notDone, created, total = created } = (end ?? status)?.progress ?? NO_PROGRESS;
  const { dropped, fatal } = failedJobsOf(reading);
  // A status lists only the first failures, so past those a skipped job cannot be told from a failed one.
  const skipped = dropped.length === MOST_LISTED ? 0 : Math.max(0, notDone - dropped.length);
  const failed = notDone - skipped + fatal.length;
  const rest = Math.max(0, total - completed - skipped - failed);
  const error = errorOf(end);
  return {
    jobStates: { done: completed, skipped, failed, [end ? 'cancelled' : 'unfinished']: rest },
    failures: groupFailures([...dropped, ...fatal]),
    error: error && { ...errorReportOf(error), code: error.code },
  };
}

/** For a task that no live origin reports on. The store does not know where its jobs are, or how they moved. */
export function storedReportOf(reading: TaskReading, live: LiveNodes): TaskReport {
  const { spec, end, status } = reading;
  const summary = summaryOf(reading, live);
  const outcome = outcomes.get(reading) ?? outcomeOf(reading);
  outcomes.set(reading, outcome);
  const startedAt = spec?.submittedAt ?? end?.submittedAt ?? 0;
  const reason = waitsFor(reading, live);
  return {
    ...summary,
    ...outcome,
    run: durableRun(startedAt),
    durable: true,
    condition: reason ? 'waiting' : conditionOf(summary.state, outcome.jobStates.failed ?? 0),
    waitsFor: end ? undefined : (reason ?? 'Its owner to answer, or a node to take it over.'),
    origin: undefined,
    lineage: {
      parent: (end ?? spec)?.parent?.taskId,
      retries: (end ?? status)?.retries ?? 0,
      owners: status?.owners ?? [],
    },
    policy: spec?.spis?.failoverSpi?.name ?? (spec?.spis ? 'custom' : 'unknown'),
    startedAt,
    endedAt: end && (end.endedAt ?? startedAt),
    moves: [],
    moveCounts: {},
  };
}

/** A task whose records cannot be read is still listed, with the reason. */
export function unreadableReport(id: string, error: unknown, now: number): TaskReport {
  const unknown = { name: 'unknown', policy: 'unknown', origin: undefined, endedAt: undefined, error: undefined };
  const nothing = { progress: NO_PROGRESS, jobStates: {}, moves: [], moveCounts: {}, failures: [] };
  const waiting = {
    state: 'starting',
    condition: 'waiting',
    waitsFor: `A release that can read it. ${messageOf(error)}`,
  } as const;
  return { id, run: 'stored', durable: true, startedAt: now, ...unknown, ...nothing, ...waiting };
}
