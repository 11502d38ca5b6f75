import type { FailoverSpi, FailureEvent, GridError, GridNode, Named, Run, ValueEvent, Verdict } from '@rekindle/core';
import type { Sealed } from '@rekindle/protocol';
import type { Feed } from './feed.js';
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
}

/** The parts of a run that a journal rebuilds, and then records. */
export interface JournalledRun {
  readonly core: Run;
  readonly code: UserCode;
  readonly feed: Feed;
  share(data: Sealed): void;
  /** The journal's backlog has shrunk. */
  changed(): void;
}

/** What a run needs of its journal. */
export interface RunJournal {
  /** How many owners the task has had. */
  readonly term: number;
  /** The outcomes that are not stored yet, and their size. */
  readonly backlog: number;
  readonly backlogBytes: number;
  /** The task goes on elsewhere, so how this run ends says nothing about it. */
  readonly handedOver: boolean;
  /** Brings the run to where the journal ends. */
  resume(run: JournalledRun): Promise<void>;
  mappedOver(nodes: readonly GridNode[]): void;
  pulled(arg: unknown): void;
  recordOutcome(index: number, event: ValueEvent | FailureEvent, verdict: Verdict): void;
  recordDrop(index: number, error?: GridError): void;
  flush(): void;
  /** Stores what is pending, and says whether this is still the owner. */
  confirmOwnership(): Promise<boolean>;
}
