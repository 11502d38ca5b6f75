import type { JobMove, TaskProgress } from './events.js';
import type { GridNode } from './job-result.js';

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
  /** Slots in use. */
  readonly running: number;
  readonly waiting: number;
  /** Attempts that have ended here with a value, and without one. */
  readonly finished: number;
  readonly failed: number;
  /** In ms since the Unix epoch. */
  readonly startedAt: number;
  /** The version of Rekindle that it runs. */
  readonly release: string;
}

/** A running or recently finished task, as its origin describes it. It holds no arguments or values. */
export interface TaskReport {
  readonly id: string;
  readonly name: string;
  readonly durable: boolean;
  /** A state of the task's chart. */
  readonly state: string;
  readonly policy: string;
  readonly startedAt: number;
  readonly endedAt: number | undefined;
  readonly progress: TaskProgress;
  /** How many jobs are in each state of the job's chart. */
  readonly jobStates: Readonly<Record<string, number>>;
  /** The latest decisions of its policy, oldest first. `progress.moves` counts them all. */
  readonly moves: readonly JobMove[];
  readonly error: { readonly code: string; readonly message: string } | undefined;
}
