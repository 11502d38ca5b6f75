import {
  conditionText,
  counted,
  errorBesideFailures,
  errorLines,
  failureLines,
  forgottenMoves,
  formatDuration,
  jobCounts,
  jobsDone,
  MOVE_KINDS,
  ownersToTell,
  ownerText,
  type Step,
  storyOfJob,
  summariseMoves,
  ungroupedFailures,
} from '@rekindle/display';
import type { FailureGroup, JobReport, SubtaskReport, TaskReport } from 'rekindle';
import { heldJobsTable } from './reports.js';
import { inert } from './text.js';

/** Up to this many moves are told one by one without being asked for. */
const FEW_MOVES = 5;
const JOBS_NAMED = 20;

export interface StoryDetail {
  /** Tell of this job alone. */
  readonly job?: number;
  /** Tell of every move that is remembered. */
  readonly moves?: true;
}

const indented = (lines: readonly string[]): string[] => lines.map((line) => `  ${line}`);
/** Our own messages have line breaks. In users' text they stay spelled out, so that it cannot pass for other lines. */
const ownLines = (lines: readonly string[]): string[] =>
  lines.flatMap((line) => line.split(/\n(?=The failover policy |It was asked because)/));

function stepLines({ attempt, node, kind, reason, at, to }: Step, { policy, startedAt }: TaskReport): string[] {
  const when = at === undefined ? '' : `, at +${formatDuration(at - startedAt)}`;
  const answer =
    to === undefined ? [] : [`Policy "${policy}" ${to ? `moved it to ${to.name}` : 'refused to move it'}.`];
  const happened = `Attempt ${attempt} on ${node.name}${when}: ${MOVE_KINDS[kind][1]} (${kind}).`;
  return [happened, ...indented([...(reason ? [reason] : []), ...answer])];
}

function jobLines(task: TaskReport, index: number): string[] {
  return [`Job ${index}`, ...indented(storyOfJob(task, index).steps.flatMap((step) => stepLines(step, task)))];
}

function groupLines(task: TaskReport, group: FailureGroup): string[] {
  const { count, jobs } = group;
  const named = jobs.slice(0, JOBS_NAMED).map(({ index }) => index);
  const heading =
    count === 1
      ? `Job ${named} failed:`
      : `${counted(count, 'job')} failed (${named.join(', ')}${count > named.length ? ', …' : ''}):`;
  return [
    heading,
    ...indented([...failureLines(group), ...named.slice(0, 1).flatMap((index) => jobLines(task, index))]),
  ];
}

function headLines(task: TaskReport, now: number): string[] {
  const { id, name, policy, progress, startedAt, endedAt, silentSince, waitsFor, origin } = task;
  const time = `${endedAt === undefined ? 'for' : 'after'} ${formatDuration((endedAt ?? now) - startedAt)}`;
  const counts = jobCounts(task);
  return [
    `Task ${id} (${name}): ${conditionText(task)} ${time}`,
    `${jobsDone(progress)} jobs done, ${counted(progress.moves, 'move')}, failover policy "${policy}"`,
    `Started ${new Date(startedAt).toISOString()}${origin ? `, run by ${origin.name}` : ''}`,
    ...(task.lineage?.parent ? [`A subtask of ${task.lineage.parent}`] : []),
    ...(counts && task.condition !== 'done' ? [`Jobs: ${counts}`] : []),
    ...(waitsFor ? [`Waits for: ${waitsFor}`] : []),
    ...(silentSince ? [`These figures are ${formatDuration(now - silentSince)} old: its origin does not answer.`] : []),
  ];
}

function failureSections(task: TaskReport): string[][] {
  const error = errorBesideFailures(task);
  const others = ungroupedFailures(task);
  return [
    error ? ownLines(errorLines(error)) : [],
    ...task.failures.map((group) => groupLines(task, group)),
    others > 0 ? [`${counted(others, 'more job')} failed, whose errors are not remembered.`] : [],
  ];
}

function moveSections(task: TaskReport, isInFull: boolean): string[][] {
  const { moves, progress, failures } = task;
  if (progress.moves === 0) return [['No job has moved.']];
  const forgotten = [forgottenMoves(task) ?? []].flat();
  if (isInFull || progress.moves <= FEW_MOVES) {
    const told = failures.map(({ jobs }) => jobs[0]?.index);
    const moved = [...new Set(moves.map(({ index }) => index))].filter((index) => !told.includes(index));
    return [forgotten, ...moved.sort((a, b) => a - b).map((index) => jobLines(task, index))];
  }
  const summary = summariseMoves(task).flatMap(({ kind, count, from, latestReason }) => [
    `${counted(count, 'move')}${from && ` from ${from}`}: ${MOVE_KINDS[kind][1]} (${kind}).`,
    ...(latestReason ? [`  The latest: ${latestReason}`] : []),
  ]);
  return [[...summary, ...forgotten, 'Add --moves for each move, or --job <index> for one job.']];
}

function treeLines(subtasks: readonly SubtaskReport[]): string[] {
  return subtasks.flatMap((subtask) => {
    const { id, name, job, progress } = subtask;
    const line = `${id} (${name}), of job ${job}: ${conditionText(subtask)}, ${jobsDone(progress)} jobs`;
    return indented([line, ...treeLines(subtask.subtasks)]);
  });
}

function lineageSections(task: TaskReport): string[][] {
  const owners = ownersToTell(task).map(
    (owner) => `At +${formatDuration(owner.at - task.startedAt)}, ${ownerText(owner)}`,
  );
  const tree = treeLines(task.subtasks ?? []);
  return [owners.length > 0 ? ['Owners:', ...indented(owners)] : [], tree.length > 0 ? ['Subtasks:', ...tree] : []];
}

function oneJobSections(task: TaskReport, index: number): string[][] {
  const { steps, failure } = storyOfJob(task, index);
  if (steps.length === 0) return [[`No failed attempt of job ${index} is remembered.`]];
  const isFirst = failure?.jobs[0]?.index === index;
  const like = isFirst ? 'It failed for good:' : `It failed for good, as job ${failure?.jobs[0]?.index} did:`;
  return [jobLines(task, index), failure ? [like, ...indented(failureLines(failure))] : []];
}

/** A task, its failures grouped by error, its longest-running jobs, and then its moves. */
export function taskStory(task: TaskReport, running: readonly JobReport[], detail: StoryDetail, now: number): string {
  const longest = running.length > 0 ? ['Longest-running jobs:', ...heldJobsTable(running).split('\n')] : [];
  const body =
    detail.job === undefined
      ? [...failureSections(task), longest, ...lineageSections(task), ...moveSections(task, detail.moves ?? false)]
      : oneJobSections(task, detail.job);
  const sections = [headLines(task, now), ...body].filter((lines) => lines.length > 0);
  return sections.map((lines) => lines.map(inert).join('\n')).join('\n\n');
}
