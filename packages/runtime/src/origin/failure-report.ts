import { type FailedJobReport, type FailureGroup, type JobAttempt, type JobFailure, messageOf } from '@rekindle/core';
import { errorReportOf } from './error-report.js';

const MOST_GROUPS = 20;
const MOST_JOBS = 1000;
const MOST_ATTEMPTS = 50;
const REASON_LENGTH = 200;

export type FailedJob = Pick<JobFailure, 'index' | 'error' | 'attempts'>;

/** A task with many failures is asked about again and again while someone watches it. */
const kinds = new WeakMap<FailedJob, string>();

/** What the job ended on: its last attempt's error, unless `result()` or the policy threw. */
function thrownBy({ error, attempts }: FailedJob): Error | undefined {
  if (error.code === 'JOB_FAILED' || error.code === 'FAILOVER_REFUSED') return attempts.at(-1)?.error;
  return error.cause instanceof Error ? error.cause : error;
}

/** Messages that differ only in numbers, ids, paths or quoted text tell of the same fault. */
function kindOf(job: FailedJob): string {
  let kind = kinds.get(job);
  if (kind === undefined) {
    const error = thrownBy(job);
    const pattern = error && messageOf(error, REASON_LENGTH).replace(/"[^"]*"|'[^']*'|\S*[\d/@]\S*/g, '*');
    const { code, status } = Object(error);
    kind = [error?.name, code, status, pattern].map(String).join('\n');
    kinds.set(job, kind);
  }
  return kind;
}

function jobReportOf({ index, error, attempts }: FailedJob): FailedJobReport {
  const reportOf = ({ attempt, node, cause, error }: JobAttempt) => {
    return { attempt, node, cause, reason: error && `${error.name}: ${messageOf(error, REASON_LENGTH)}` };
  };
  return {
    index,
    attempts: attempts.slice(-MOST_ATTEMPTS).map(reportOf),
    wasRefused: error.code === 'FAILOVER_REFUSED',
  };
}

export function groupFailures(failed: readonly FailedJob[]): FailureGroup[] {
  const byKind = new Map<string, FailedJob[]>();
  for (const job of failed) if (!byKind.get(kindOf(job))?.push(job)) byKind.set(kindOf(job), [job]);
  const groups = [...byKind.values()].sort((a, b) => b.length - a.length).slice(0, MOST_GROUPS);
  let room = MOST_JOBS;
  // The smallest groups take their share first, and leave what they do not need to the larger ones.
  const reports = groups.reverse().map((jobs, at): FailureGroup => {
    const listed = jobs.sort((a, b) => a.index - b.index).slice(0, Math.floor(room / (groups.length - at)));
    const error = thrownBy(jobs[0] as FailedJob);
    room -= listed.length;
    return { count: jobs.length, error: error && errorReportOf(error), jobs: listed.map(jobReportOf) };
  });
  return reports.reverse();
}
