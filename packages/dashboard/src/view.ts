import type { JobReport, MoveKind, NodeDeparture, NodeReport, TaskReport } from 'rekindle';

/* What the server tells the page. Times are in ms since the Unix epoch, by the server's clock. */

/** How far back the timeline reaches. */
export const HISTORY_MS = 300_000;

/** A stretch of time in which a node had this share of its slots in use, from 0 to 1. */
export type Span = [from: number, to: number, load: number];

export interface Lane {
  readonly id: string;
  readonly name: string;
  /** Absent for a node that this dashboard has never seen. */
  readonly report: NodeReport | undefined;
  /** `gone` has left in a way and at a time that nobody recorded. */
  readonly state: 'live' | 'draining' | 'departed' | 'gone';
  readonly departure: NodeDeparture | undefined;
  /** Jobs finished per second, if that can be told. */
  readonly rate: number | undefined;
  readonly spans: readonly Span[];
}

type Listed = 'id' | 'run' | 'name' | 'state' | 'condition' | 'waitsFor' | 'silentSince' | 'startedAt' | 'endedAt';

export interface TaskRow extends Pick<TaskReport, Listed | 'progress'> {
  readonly failedJobs: number;
  /** The start of its error. */
  readonly error: string | undefined;
  /** Jobs finished per second, and the ms left at that rate. Only for a running task, and only if they can be told. */
  readonly rate?: number | undefined;
  readonly timeLeft?: number | undefined;
}

/** A move, with its nodes by id. */
export interface Move {
  readonly taskId: string;
  readonly run: string;
  readonly index: number;
  readonly kind: MoveKind;
  readonly at: number;
  readonly from: string;
  readonly to: string;
}

/** What changes from one poll to the next. */
export interface Picture {
  readonly now: number;
  readonly lanes: readonly Lane[];
  /** The tasks that have not ended. */
  readonly tasks: readonly TaskRow[];
  readonly moves: readonly Move[];
  /** Jobs finished per second on the whole grid. */
  readonly rate: number | undefined;
  /** Live nodes, and of them how many have no lane. */
  readonly nodes: { readonly live: number; readonly omitted: number; readonly slots: number; readonly busy: number };
  /** How many open tasks there are, listed or not. */
  readonly open: { readonly waiting: number; readonly running: number };
}

/** What has ended. It is sent only when it has changed. */
export interface Past {
  readonly tasks: readonly TaskRow[];
  readonly departures: readonly NodeDeparture[];
}

export interface GridFacts {
  readonly name: string;
  /** Absent for an embedded grid. */
  readonly server: string | undefined;
  readonly historyProblem: string | undefined;
}

export interface Frame extends Picture {
  /** Known once the grid has answered. */
  readonly grid: GridFacts | undefined;
  /** `false` until the first poll for this audience has ended. */
  readonly fresh: boolean;
  /** Why the grid cannot be seen. */
  readonly problem: string | undefined;
}

/** One task in full, as it was `at` that time. */
export interface Detail {
  readonly at: number;
  readonly task: TaskReport;
  /** The longest-running of them. */
  readonly jobs: readonly JobReport[];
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
