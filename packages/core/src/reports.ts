import type { GridError } from './errors.js';
import type { JobMove, TaskProgress } from './events.js';
import type { FailureCause, GridNode, JobFailure } from './job-result.js';
import type { Amounts } from './resources.js';
import type { TaskState } from './run/task-actor.js';

/** A task that a node serves. */
export interface ServedTask {
  readonly name: string;
  readonly version?: string | undefined;
}

/** A node, as it last described itself. */
export interface NodeReport extends GridNode {
  readonly draining: boolean;
  readonly tasks: readonly ServedTask[];
  readonly slots: number;
  /** Slots in use. It may be a fraction. */
  readonly running: number;
  /** What it has beside its slots, and how much of that its jobs hold. Memory is in MiB. */
  readonly resources: Amounts;
  readonly resourcesInUse: Amounts;
  /** The tasks whose jobs fill its slots and hardly use the CPU. With `resources: { slots: 0.01 }` more would run. */
  readonly onlyWaiting: readonly string[];
  readonly waiting: number;
  /** Attempts that have ended here with a value, and without one. */
  readonly finished: number;
  readonly failed: number;
  /** In ms since the Unix epoch. */
  readonly startedAt: number;
  /** The version of Rekindle that it runs. */
  readonly release: string;
}

/** A node that has left. Times here and below are in ms since the Unix epoch, by the clock of the process that asked. */
export interface NodeDeparture {
  readonly node: GridNode;
  /** `stopped` interrupted its jobs. `lost` said no goodbye: it was killed, froze or was cut off. */
  readonly how: 'drained' | 'stopped' | 'lost';
  /** For `lost`, when it was last heard from. */
  readonly at: number;
  /** It was lost in the middle of a drain. */
  readonly wasDraining?: boolean | undefined;
  /** Why it could not go on, if it left for a fault of its own. */
  readonly reason?: string | undefined;
}

/** An error, as text. */
export interface ErrorReport {
  readonly name: string;
  readonly code: string | undefined;
  readonly message: string;
  /** The frames of its stack that are not Node's or Rekindle's own. */
  readonly frames: readonly string[];
  readonly cause: ErrorReport | undefined;
}

export interface AttemptReport {
  readonly attempt: number;
  readonly node: GridNode;
  readonly cause: FailureCause;
  /** The error's type, and the start of its message. */
  readonly reason: string | undefined;
}

export interface FailedJobReport {
  readonly index: number;
  /** Oldest first, with the one that it ended on. */
  readonly attempts: readonly AttemptReport[];
  /** Its policy was asked, and would not move it again. */
  readonly wasRefused: boolean;
}

/** Jobs that failed for good in the same way. */
export interface FailureGroup {
  readonly count: number;
  /** That of the first job's last attempt. Absent if `result()` refused its value. */
  readonly error: ErrorReport | undefined;
  /** The first of them. */
  readonly jobs: readonly FailedJobReport[];
}

/** An attempt that a node holds now. */
export interface JobReport {
  readonly index: number;
  readonly attempt: number;
  readonly node: GridNode;
  /** `queued` waits for a slot or a resource, `setup` for the task's `setup()`, and `subtasks` for those that it started. */
  readonly state: 'running' | 'queued' | 'setup' | 'subtasks';
  /** How long ago it started, in ms. Absent while it is `queued`. */
  readonly age: number | undefined;
  /** Its latest `job.progress()`: how many ms ago, and the start of the data as text. */
  readonly progress: { readonly age: number; readonly text: string } | undefined;
}

export const TASK_CONDITIONS = [
  'waiting',
  'running',
  'done',
  'done-with-failures',
  'failed',
  'cancelled',
  'lost',
] as const;

/** How a task stands, in an operator's terms. A `lost` task's origin went away while it ran. */
export type TaskCondition = (typeof TASK_CONDITIONS)[number];

/** A move is counted under its failure's cause, unless it was a steal. */
export type MoveKind = FailureCause | 'stolen';

/** A process that has owned a durable task. */
export interface TaskOwner {
  readonly name: string;
  /** When it took the task, by its own clock. */
  readonly at: number;
  /** `release` means that the owner before it stopped, and `loss` that it went without a word. */
  readonly after: 'submission' | 'release' | 'loss' | 'retry';
}

/** Where a durable task comes from. */
export interface TaskLineage {
  /** The id of the task whose job started it. */
  readonly parent: string | undefined;
  readonly retries: number;
  /** The latest 20, oldest first. */
  readonly owners: readonly TaskOwner[];
}

export interface SubtaskReport extends SubtaskStatus {
  /** The index of the job that started it. */
  readonly job: number;
  readonly condition: TaskCondition;
  readonly subtasks: readonly SubtaskReport[];
}

/** One run of a task. It holds no arguments or values. */
export interface TaskReport {
  readonly id: string;
  /** Tells apart the runs that have had the same id. */
  readonly run: string;
  readonly name: string;
  readonly durable: boolean;
  /** A state of the task's chart, or `lost`. */
  readonly state: string;
  readonly condition: TaskCondition;
  /** What it waits for, if it has no node to run on or no owner yet. */
  readonly waitsFor?: string | undefined;
  /** The process that runs it, or ran it last. */
  readonly origin: { readonly id: string; readonly name: string } | undefined;
  /** Only for a durable task. */
  readonly lineage?: TaskLineage | undefined;
  /** Only for a durable task that was asked for by id: the latest 100 under each task. */
  readonly subtasks?: readonly SubtaskReport[];
  /** Set if its origin did not answer, to when this report was true. */
  readonly silentSince?: number | undefined;
  readonly policy: string;
  readonly startedAt: number;
  readonly endedAt: number | undefined;
  readonly progress: TaskProgress;
  /**
   * How many jobs are in each state of the job's chart. They add up to `progress.total`, or while that is unknown to
   * `created`. A durable task with no owner has the jobs that have not ended under `unfinished`.
   */
  readonly jobStates: Readonly<Record<string, number>>;
  /** The latest decisions of its policy, oldest first. `progress.moves` counts them all. */
  readonly moves: readonly JobMove[];
  /** The moves that this origin has made. */
  readonly moveCounts: Readonly<Partial<Record<MoveKind, number>>>;
  readonly error: (ErrorReport & { readonly code: string }) | undefined;
  /** The largest groups first. `jobStates.failed` counts all failed jobs. A list of tasks leaves these out. */
  readonly failures: readonly FailureGroup[];
}

export interface TaskFilter {
  /** A `condition` or a `state`. */
  readonly state?: string | undefined;
  readonly name?: string | undefined;
}

/** The upper bounds of `TaskMetrics.jobDurations`, in ms. One more bucket holds the rest. */
export const DURATION_BOUNDS = [1, 10, 100, 300, 1000, 3000, 10_000, 30_000, 100_000, 300_000, 1_000_000, 3_600_000];

/** Figures for all tasks of one name. */
export interface TaskMetrics {
  readonly name: string;
  readonly runningTasks: number;
  readonly waitingTasks: number;
  /** The age of the oldest waiting task in ms, or 0. */
  readonly oldestWaiting: number;
  /** Jobs that no node has been sent. A task whose jobs are not known yet counts as one. */
  readonly unstartedJobs: number;
  /** This and the next only rise. */
  readonly moves: Readonly<Partial<Record<MoveKind, number>>>;
  /** How many jobs that gave a value fell in each bucket, and the ms that all of them took. */
  readonly jobDurations: { readonly buckets: readonly number[]; readonly sum: number };
}

export function conditionOf(state: string, failedJobs: number): TaskCondition {
  if (state === 'done') return failedJobs > 0 ? 'done-with-failures' : state;
  if (state === 'failed' || state === 'cancelled' || state === 'lost') return state;
  return state === 'waitingForNodes' ? 'waiting' : 'running';
}

export function passes({ state, name }: TaskFilter, task: Pick<TaskReport, 'name' | 'state' | 'condition'>): boolean {
  return (name ?? task.name) === task.name && (state === undefined || state === task.state || state === task.condition);
}

export function kindOfMove({ cause, stolen }: Pick<JobMove, 'cause' | 'stolen'>): MoveKind {
  return stolen ? 'stolen' : cause;
}

export interface SubtaskStatus {
  readonly id: string;
  readonly name: string;
  readonly state: TaskState;
  readonly progress: TaskProgress;
}

/** A durable task, as the store has it at one moment. */
export interface TaskStatus<TOutput = unknown, TArg = unknown> extends SubtaskStatus {
  /** Set in the state `done`. */
  readonly output: TOutput | undefined;
  /** Set in the states `failed` and `cancelled`. */
  readonly error: GridError | undefined;
  /** The jobs that have failed for good, under `partialResults`. Until the task ends, the first 100. */
  readonly failures: readonly JobFailure<TArg>[];
  /** The latest 100 subtasks that its jobs have started, oldest first. */
  readonly subtasks: readonly SubtaskStatus[];
  /** What it waits for, if it has no node to run on or no owner yet. */
  readonly waitsFor: string | undefined;
}
