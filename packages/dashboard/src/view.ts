import type { JobMove, NodeReport, TaskReport } from 'rekindle';

/* What the server tells the page. Times are in ms since the Unix epoch. */

/** How far back the timeline reaches. */
export const HISTORY_MS = 300_000;

/** A stretch of time in which a node had this share of its slots in use, from 0 to 1. */
export type Span = [from: number, to: number, load: number];

export interface Lane {
  readonly id: string;
  readonly name: string;
  /** Absent for a node that is known only from a move. */
  readonly report: NodeReport | undefined;
  readonly state: 'live' | 'draining' | 'left';
  readonly leftAt: number | undefined;
  /** Jobs finished per second. */
  readonly rate: number;
  readonly spans: readonly Span[];
}

export interface TaskRow extends Omit<TaskReport, 'moves'> {
  /** Jobs completed per second: lately, or overall once the task has ended. */
  readonly rate: number;
  /** Its origin has stopped answering. */
  readonly silent: boolean;
}

/** A move, with its nodes by id. */
export interface Move extends Pick<JobMove, 'index' | 'cause' | 'stolen' | 'at'> {
  readonly taskId: string;
  readonly from: string;
  readonly to: string;
}

export interface Picture {
  readonly now: number;
  readonly lanes: readonly Lane[];
  readonly tasks: readonly TaskRow[];
  readonly moves: readonly Move[];
  /** How many did not fit. */
  readonly omitted: { readonly lanes: number; readonly tasks: number };
}

export interface Frame extends Picture {
  /** The grid's name, once it has answered. */
  readonly grid: string | undefined;
  /** `false` until the first poll for this audience has ended. */
  readonly fresh: boolean;
  /** Why the grid cannot be seen. */
  readonly problem: string | undefined;
}

export interface Statechart {
  readonly states: readonly {
    readonly name: string;
    readonly description: string | undefined;
    readonly kind: 'initial' | 'plain' | 'final';
    /** The events that lead here from every state. */
    readonly fromAnywhere: readonly string[];
  }[];
  readonly transitions: readonly { readonly from: string; readonly to: string; readonly labels: readonly string[] }[];
}
