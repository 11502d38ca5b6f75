import type {
  FailoverSpi,
  FailureEvent,
  GridError,
  GridNode,
  Named,
  Run,
  TaskLineage,
  ValueEvent,
  Verdict,
} from '@rekindle/core';
import type { JobRules } from '@rekindle/protocol';
import type { ReportJournal } from './attempt-listener.js';
import type { AttemptJournal, Dispatcher } from './dispatcher.js';
import type { JobSupply, SealedJob } from './job-source.js';
import type { PlanOptions } from './shortcuts.js';
import type { TaskKind } from './task-kind.js';
import type { EventSink } from './task-outlet.js';
import type { UserCode } from './user-code.js';

/** All that is needed to start a run. */
export interface RunPlan {
  readonly id: string;
  readonly kind: TaskKind;
  readonly input: unknown;
  readonly options: PlanOptions;
  readonly policy: Named<FailoverSpi>;
  /** One job on each node, with `input` as its argument. */
  readonly everyNode?: boolean;
  /** Only a durable run has one. */
  readonly journal?: RunJournal;
  /** Where its events go. Default: to the grid's listeners. */
  readonly events?: EventSink;
  /** When it was submitted, if that was to an earlier owner. */
  readonly startedAt?: number;
  /** For a durable run's reports. */
  readonly lineage?: TaskLineage;
  /** How much of its `timeout` has passed, in ms. */
  readonly elapsed?: number;
}

/** The parts of a run that a journal rebuilds, and then records. */
export interface JournalledRun {
  readonly core: Run;
  readonly code: UserCode;
  readonly rules: JobRules;
  readonly dispatcher: Pick<Dispatcher, 'share' | 'resume'>;
  readonly feed: { open(supply: JobSupply): void };
  addJob(job: SealedJob): void;
  /** There may be more to do: the journal's backlog has shrunk, or a job is ready. */
  changed(): void;
}

/** What a run needs of its journal. */
export interface RunJournal extends AttemptJournal, ReportJournal {
  /** How many owners the task has had. */
  readonly term: number;
  /** The outcomes that are not stored yet, and their size. */
  readonly backlog: number;
  readonly backlogBytes: number;
  /** The task goes on elsewhere, so how this run ends says nothing about it. */
  readonly handedOver: boolean;
  /** Brings the run to where the journal ends, and takes over the attempts that nodes still hold. */
  resume(run: JournalledRun): Promise<void>;
  /** Calls `split`, or `map` with these nodes, and records the jobs. */
  listJobs(nodes: readonly GridNode[]): JobSupply;
  recordOutcome(index: number, event: ValueEvent | FailureEvent, verdict: Verdict): void;
  recordDrop(index: number, error?: GridError): void;
  /** The run has taken stock, so this is a good time to write. */
  flush(): void;
  /** Stores what is pending, and says whether this is still the owner. */
  confirmOwnership(): Promise<boolean>;
  /** The same, before a checkpoint is saved. */
  confirmCheckpoint(): Promise<boolean>;
}
