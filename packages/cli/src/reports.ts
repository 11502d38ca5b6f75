import {
  ACTIVITIES,
  conditionText,
  departureText,
  formatAmount,
  formatCount,
  formatDuration,
  jobsDone,
} from '@rekindle/display';
import type { FailedJobReport, JobReport, NodeDeparture, NodeReport, TaskReport } from 'rekindle';
import { table } from './table.js';

export function taskLabel({ name, version }: NodeReport['tasks'][number]): string {
  return version === undefined ? name : `${name}@${version}`;
}

const ago = (ms: number): string => `${formatDuration(ms)} ago`;

export function nodesTable(nodes: readonly NodeReport[], now: number): string {
  return table(nodes, {
    NAME: (node) => node.name,
    ID: (node) => node.id,
    STATE: (node) => (node.draining ? 'draining' : 'serving'),
    RUNNING: (node) => `${formatAmount(node.running)}/${node.slots}`,
    WAITING: (node) => formatCount(node.waiting),
    FINISHED: (node) => formatCount(node.finished),
    FAILED: (node) => formatCount(node.failed),
    UP: (node) => formatDuration(now - node.startedAt),
    RESOURCES: ({ resources, resourcesInUse }) =>
      Object.entries(resources)
        .map(([name, total]) => `${name}=${formatAmount(resourcesInUse[name] ?? 0)}/${formatAmount(total)}`)
        .join(','),
    ATTRIBUTES: (node) =>
      Object.entries(node.attributes)
        .map((pair) => pair.join('='))
        .join(',') || '-',
    TASKS: (node) => node.tasks.map(taskLabel).join(','),
  });
}

export function departuresTable(departures: readonly NodeDeparture[], now: number): string {
  return table(departures, {
    NAME: ({ node }) => node.name,
    ID: ({ node }) => node.id,
    HOW: departureText,
    'LAST HEARD': ({ at }) => ago(now - at),
    AT: ({ at }) => new Date(at).toISOString().replace(/\.\d+/, ''),
    REASON: ({ reason }) => reason ?? '-',
  });
}

export function tasksTable(tasks: readonly TaskReport[], now: number): string {
  const repeatsIds = new Set(tasks.map(({ id }) => id)).size < tasks.length;
  const someWait = tasks.some(({ waitsFor }) => waitsFor);
  return table(tasks, {
    ID: (task) => task.id,
    NAME: (task) => task.name,
    STATE: conditionText,
    JOBS: (task) => jobsDone(task.progress),
    MOVES: (task) => formatCount(task.progress.moves),
    FAILED: (task) => formatCount(task.jobStates.failed ?? 0),
    STARTED: (task) => ago(now - task.startedAt),
    TOOK: (task) => (task.endedAt === undefined ? '-' : formatDuration(task.endedAt - task.startedAt)),
    DURABLE: (task) => (task.durable ? 'yes' : 'no'),
    ERROR: (task) => task.error?.code ?? '-',
    ...(repeatsIds && { RUN: (task: TaskReport) => task.run }),
    ...(someWait && { 'WAITS FOR': (task: TaskReport) => task.waitsFor ?? '-' }),
  });
}

export function heldJobsTable(jobs: readonly JobReport[]): string {
  return table(jobs, {
    JOB: (job) => job.index,
    STATE: (job) => ACTIVITIES[job.state],
    NODE: (job) => job.node.name,
    ATTEMPT: (job) => job.attempt,
    AGE: ({ age }) => (age === undefined ? '-' : formatDuration(age)),
    'LAST PROGRESS': ({ progress }) => (progress ? `${ago(progress.age)}: ${progress.text}` : '-'),
  });
}

export function failedJobsTable(jobs: readonly FailedJobReport[]): string {
  return table(jobs, {
    JOB: (job) => job.index,
    STATE: () => 'failed',
    NODE: ({ attempts }) => attempts.at(-1)?.node.name ?? '-',
    ATTEMPT: ({ attempts }) => attempts.at(-1)?.attempt ?? '-',
    CAUSE: ({ attempts }) => attempts.at(-1)?.cause ?? '-',
    ERROR: ({ attempts }) => attempts.at(-1)?.reason ?? '-',
  });
}
