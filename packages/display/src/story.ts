import type {
  ErrorReport,
  FailureGroup,
  GridNode,
  JobMove,
  MoveKind,
  TaskMetrics,
  TaskOwner,
  TaskProgress,
  TaskReport,
} from 'rekindle';
import { counted, formatCount } from './format.js';
import { JOB_STATES } from './words.js';

const NODES_NAMED = 4;

export const kindOf = ({ cause, stolen }: Pick<JobMove, 'cause' | 'stolen'>): MoveKind => (stolen ? 'stolen' : cause);

/** Such as `90 done, 8 on a node, 2 failed`. */
export function jobCounts({ jobStates }: Pick<TaskReport, 'jobStates'>): string {
  const occupied = Object.entries(JOB_STATES).filter(([state]) => jobStates[state]);
  return occupied.map(([state, words]) => `${formatCount(jobStates[state] ?? 0)} ${words}`).join(', ');
}

export function errorHeading({ name, code, message }: ErrorReport): string {
  if (name === 'GridError') return `${code}: ${message}`;
  return `${name}${code === undefined ? '' : ` [${code}]`}: ${message}`;
}

/** The error and its causes, each with its frames. */
export function errorLines(error: ErrorReport, prefix = ''): string[] {
  const { frames, cause } = error;
  return [
    prefix + errorHeading(error),
    ...frames.map((frame) => `    ${frame}`),
    ...(cause ? errorLines(cause, 'Caused by ') : []),
  ];
}

/** The task's error. If a failed job's error caused it, that is shown with the job and left out here. */
export function errorBesideFailures({ error, failures }: TaskReport): ErrorReport | undefined {
  const isRepeated = failures.some((group) => group.error?.message === error?.cause?.message);
  return error && isRepeated ? { ...error, cause: undefined } : error;
}

export function failureLines({ error }: FailureGroup): string[] {
  return error ? errorLines(error) : ['result() refused the value'];
}

/** How many failed jobs are in none of the groups. */
export function ungroupedFailures({ jobStates, failures }: TaskReport): number {
  return failures.reduce((left, { count }) => left - count, jobStates.failed ?? 0);
}

/** A durable task's owners, if it has had more than one or has none now. */
export function ownersToTell({ lineage, origin }: TaskReport): readonly TaskOwner[] {
  return lineage && (lineage.owners.length > 1 || !origin) ? lineage.owners : [];
}

/** Such as `40/100+`, while `split` has yielded 100 jobs and may yield more. */
export function jobsDone({ completed, total, created }: TaskProgress): string {
  return `${formatCount(completed)}/${total === undefined ? `${formatCount(created)}+` : formatCount(total)}`;
}

/** How many tasks wait or run, on the whole grid. */
export function openTasksIn(metrics: readonly TaskMetrics[]): { waiting: number; running: number } {
  const sum = (figure: 'waitingTasks' | 'runningTasks'): number =>
    metrics.reduce((total, task) => total + task[figure], 0);
  return { waiting: sum('waitingTasks'), running: sum('runningTasks') };
}

export interface MoveSummary {
  readonly kind: MoveKind;
  readonly count: number;
  /** The nodes that the remembered ones left, such as `alder, birch and 3 more`. */
  readonly from: string;
  readonly latestReason: string | undefined;
}

/** A line for each kind of move, commonest first. */
export function summariseMoves({ moves, moveCounts }: TaskReport): MoveSummary[] {
  const summaries = (Object.entries(moveCounts) as [MoveKind, number][]).map(([kind, count]) => {
    const remembered = moves.filter((move) => move.to && kindOf(move) === kind);
    const names = [...new Set(remembered.map(({ from }) => from.name))];
    const more = names.length > NODES_NAMED ? ` and ${names.length - NODES_NAMED} more` : '';
    return {
      kind,
      count,
      from: names.slice(0, NODES_NAMED).join(', ') + more,
      latestReason: remembered.at(-1)?.reason,
    };
  });
  return summaries.sort((a, b) => b.count - a.count);
}

/** Says so if some of the task's moves have no details. */
export function forgottenMoves({ progress, moves, moveCounts }: TaskReport): string | undefined {
  const forgotten = progress.moves - moves.filter(({ to }) => to).length;
  const inherited = Object.values(moveCounts).reduce((left, count) => left - count, progress.moves);
  if (forgotten <= 0) return undefined;
  const earliest = `Not remembered: the earliest ${counted(forgotten, 'move')}`;
  if (inherited <= 0) return `${earliest}.`;
  return `${earliest}, ${inherited === forgotten ? '' : `${formatCount(inherited)} of them `}made under an earlier owner.`;
}

/** One failed attempt, and what its policy answered if that is remembered. */
export interface Step {
  readonly attempt: number;
  readonly node: GridNode;
  readonly kind: MoveKind;
  readonly reason: string | undefined;
  readonly at: number | undefined;
  /** `null` if the policy refused. */
  readonly to: GridNode | null | undefined;
}

/** All that is remembered of one job's failed attempts, oldest first, and its group if it failed for good. */
export function storyOfJob(task: TaskReport, index: number): { steps: Step[]; failure: FailureGroup | undefined } {
  const moves = task.moves.filter((move) => move.index === index);
  const failure = task.failures.find(({ jobs }) => jobs.some((job) => job.index === index));
  const job = failure?.jobs.find((failed) => failed.index === index);
  if (!job) return { steps: moves.map((move) => ({ ...move, node: move.from, kind: kindOf(move) })), failure };
  const steps = job.attempts.map((attempt, at): Step => {
    const move = moves.findLast(
      ({ attempt: number, from }) => number === attempt.attempt && from.id === attempt.node.id,
    );
    const to = job.attempts[at + 1]?.node ?? (job.wasRefused ? null : undefined);
    return { ...attempt, kind: move ? kindOf(move) : attempt.cause, at: move?.at, to };
  });
  return { steps, failure };
}
