import { CONDITIONS, counted, FAILING, formatCount, jobCounts, openTasksIn } from '@rekindle/display';
import type { GridAdmin, TaskFilter, TaskMetrics, TaskReport } from 'rekindle';
import { failedJobsTable, heldJobsTable, tasksTable } from '../reports.js';
import { afterRollCall } from '../roll-call.js';
import { say } from '../status-line.js';
import { type StoryDetail, taskStory } from '../story.js';
import { type AdminFlags, answer, warnOfMissingHistory } from './admin.js';

const LONGEST_JOBS_EXPLAINED = 5;
const SHORT_LIST = 50;
const MOST_JOBS = 1000;

interface RunFlags extends AdminFlags {
  readonly run?: string;
}

function sayFailures(reports: readonly TaskReport[]): void {
  const counts = FAILING.map((failing) => [failing, reports.filter(({ condition }) => condition === failing)] as const);
  const parts = counts.flatMap(([failing, { length }]) =>
    length > 0 ? `${formatCount(length)} ${CONDITIONS[failing]}` : [],
  );
  if (parts.length > 0)
    say(`Of ${counted(reports.length, 'task')}: ${parts.join(', ')}. "rekindle explain <id>" says why.`);
}

/** Tasks come and go between the two questions, so a short list is taken to be whole. */
function sayUnlisted(
  reports: readonly TaskReport[],
  metrics: readonly TaskMetrics[],
  { state, name }: TaskFilter,
): void {
  const totals = openTasksIn(metrics.filter((task) => (name ?? task.name) === task.name));
  for (const [open, total] of Object.entries(totals)) {
    const listed = reports.filter(({ condition }) => condition === open).length;
    if ((state ?? open) !== open || total <= Math.max(listed, SHORT_LIST)) continue;
    say(`Listed: the oldest ${formatCount(listed)} of ${counted(total, `${open} task`)}.`);
  }
}

export function tasks(flags: AdminFlags & TaskFilter): Promise<void> {
  return afterRollCall(flags, async ({ admin }) => {
    const { state, name } = flags;
    const [reports, metrics] = await Promise.all([admin.tasks({ state, name }), admin.metrics().catch(() => [])]);
    const none =
      (state ?? name) === undefined ? 'No task is running or remembered.' : 'No such task is running or remembered.';
    await answer(flags, reports, reports.length > 0 ? tasksTable(reports, Date.now()) : none);
    sayUnlisted(reports, metrics, flags);
    if (!flags.json) sayFailures(reports);
    await warnOfMissingHistory(admin);
  });
}

export function explain(id: string, flags: RunFlags & StoryDetail): Promise<void> {
  return afterRollCall(flags, async ({ admin }) => {
    const report = await admin.task(id, flags);
    const running = flags.json ? [] : await admin.jobs(report, { most: LONGEST_JOBS_EXPLAINED });
    return answer(flags, report, taskStory(report, running, flags, Date.now()));
  });
}

async function jobsOf(admin: GridAdmin, task: TaskReport, state: 'running' | 'failed' | undefined) {
  const held = state === 'failed' ? [] : await admin.jobs(task, { most: MOST_JOBS });
  const failed = state === 'running' ? [] : task.failures.flatMap(({ jobs }) => jobs).sort((a, b) => a.index - b.index);
  return { held: held.filter((job) => state === undefined || job.state !== 'queued'), failed };
}

export function jobs(id: string, flags: RunFlags & { readonly state?: 'running' | 'failed' }): Promise<void> {
  return afterRollCall(flags, async ({ admin }) => {
    const { state } = flags;
    const task = await admin.task(id, flags);
    const { held, failed } = await jobsOf(admin, task, state);
    const tables = [
      held.length > 0 ? heldJobsTable(held) : [],
      failed.length > 0 ? failedJobsTable(failed) : [],
    ].flat();
    const none = `No ${state ?? 'running or failed'} job is known. The task's jobs: ${jobCounts(task) || 'none yet'}.`;
    await answer(flags, [...held, ...failed.map((job) => ({ ...job, state: 'failed' }))], tables.join('\n\n') || none);
    const unlisted = state === 'running' ? 0 : (task.jobStates.failed ?? 0) - failed.length;
    if (unlisted > 0) say(`Not listed: ${counted(unlisted, 'more failed job')}.`);
    if (held.length === MOST_JOBS) say(`These are the ${formatCount(MOST_JOBS)} that have run longest.`);
  });
}
