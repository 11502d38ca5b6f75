import type { FailureCause, JobMove, NodeReport, TaskProgress, TaskReport } from 'rekindle';
import { table } from './table.js';
import { counted, formatCount, formatDuration, inert } from './text.js';

const WHAT_HAPPENED: Readonly<Record<FailureCause, string>> = {
  exception: 'the job threw',
  'bad-result': 'result() refused its value',
  crashed: 'the job ended its executor',
  timeout: 'the job ran past its timeout',
  'node-left': 'the node left the grid',
  rejected: 'the node turned the job away',
  interrupted: 'the job was interrupted',
};

export function taskLabel({ name, version }: NodeReport['tasks'][number]): string {
  return version === undefined ? name : `${name}@${version}`;
}

function jobsDone({ completed, total, created }: TaskProgress): string {
  return `${formatCount(completed)}/${total === undefined ? `${formatCount(created)}+` : formatCount(total)}`;
}

export function nodesTable(nodes: readonly NodeReport[], now: number): string {
  return table(nodes, {
    NAME: (node) => node.name,
    ID: (node) => node.id,
    STATE: (node) => (node.draining ? 'draining' : 'serving'),
    RUNNING: (node) => `${node.running}/${node.slots}`,
    WAITING: (node) => formatCount(node.waiting),
    FINISHED: (node) => formatCount(node.finished),
    FAILED: (node) => formatCount(node.failed),
    UP: (node) => formatDuration(now - node.startedAt),
    ATTRIBUTES: (node) =>
      Object.entries(node.attributes)
        .map((pair) => pair.join('='))
        .join(',') || '-',
    TASKS: (node) => node.tasks.map(taskLabel).join(','),
  });
}

export function tasksTable(tasks: readonly TaskReport[], now: number): string {
  return table(tasks, {
    ID: (task) => task.id,
    NAME: (task) => task.name,
    STATE: (task) => task.state,
    JOBS: (task) => jobsDone(task.progress),
    MOVES: (task) => formatCount(task.progress.moves),
    STARTED: (task) => `${formatDuration(now - task.startedAt)} ago`,
    TOOK: (task) => (task.endedAt === undefined ? '-' : formatDuration(task.endedAt - task.startedAt)),
    DURABLE: (task) => (task.durable ? 'yes' : 'no'),
    ERROR: (task) => task.error?.code ?? '-',
  });
}

function moveStory({ attempt, from, to, cause, stolen, reason, policy, at }: JobMove, startedAt: number): string[] {
  const happened = stolen ? 'an idle node stole it' : WHAT_HAPPENED[cause];
  return [
    `  Attempt ${attempt} on ${from.name}, at +${formatDuration(at - startedAt)}: ${happened} (${cause}).`,
    ...(reason ? [`    ${reason}`] : []),
    `    Policy "${policy}" ${to ? `moved it to ${to.name}` : 'refused to move it'}.`,
  ];
}

/** A task, and then job by job each failure, the policy that was asked, and its answer. */
export function taskStory(task: TaskReport, now: number): string {
  const { id, name, state, policy, progress, moves, error, startedAt, endedAt } = task;
  const time = `${endedAt === undefined ? 'for' : 'after'} ${formatDuration((endedAt ?? now) - startedAt)}`;
  const lines = [
    `Task ${id} (${name}): ${state} ${time}`,
    `${jobsDone(progress)} jobs done, ${counted(progress.moves, 'move')}, failover policy "${policy}"`,
  ];
  if (error) lines.push(`${error.code}: ${error.message}`);
  if (moves.length === 0) lines.push('', 'No job has moved.');
  const forgotten = progress.moves - moves.filter(({ to }) => to !== null).length;
  if (forgotten > 0) lines.push(`Not remembered: the earliest ${counted(forgotten, 'move')}.`);
  let job: number | undefined;
  for (const move of moves.toSorted((a, b) => a.index - b.index)) {
    if (move.index !== job) lines.push('', `Job ${move.index}`);
    job = move.index;
    lines.push(...moveStory(move, startedAt));
  }
  return lines.map(inert).join('\n');
}
