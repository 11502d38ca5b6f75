import { type HeldJob, type MessageOf, type Notice, sizeOf } from '@rekindle/protocol';
import type { JobReports } from './job-reports.js';
import type { NodeJob } from './node-job.js';

const LARGEST_PROGRESS_BYTES = 2048;

/** A node's answer to `query-jobs`: the task's attempts, longest-running first, and then those that wait. */
export function listJobs(
  { id, origin, most }: MessageOf<Notice, 'query-jobs'>,
  held: readonly NodeJob[],
  reports: Pick<JobReports, 'lastProgressOf'>,
  now: number,
): HeldJob[] {
  const wanted = held.filter(
    ({ task }) => task.id === id && (origin === undefined || origin === task.session.originId),
  );
  const jobs = wanted.map((job): HeldJob => {
    const activity = job.runner?.activityOf(job);
    const last = reports.lastProgressOf(job);
    const data = sizeOf(last?.data) > LARGEST_PROGRESS_BYTES ? '(too large to show)' : last?.data;
    return {
      index: job.index,
      attempt: job.task.attempt,
      state: activity?.state ?? 'queued',
      age: activity && now - activity.since,
      progress: last && { age: now - last.at, data },
    };
  });
  return jobs.sort((a, b) => (b.age ?? -1) - (a.age ?? -1)).slice(0, most);
}
