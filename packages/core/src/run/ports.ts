import type { InterpreterOptions } from '../charts/virtual-actor.js';
import type { Random } from '../environment.js';
import type { GridError } from '../errors.js';
import type { JobMove, TaskHappening } from '../events.js';
import type { GridNode, JobAttempt, JobFailure, JobResult } from '../job-result.js';
import type { Needs } from '../resources.js';
import type { FailoverSpi } from '../spi.js';
import type { TaskOptions } from '../task-options.js';
import type { Attempt, Encoded, FailureEvent, ValueEvent, Verdict } from './job-events.js';

/* All that the run core needs from outside. `runtime/src/origin` provides it. */

export interface Named<TSpi> {
  readonly name: string;
  readonly spi: TSpi;
}

/** What an attempt at a job needs. Throws only `GridError`. */
export type NeedsOf = (arg: unknown, attempt: number) => Needs | undefined;

export interface RunSettings {
  readonly id: string;
  readonly name: string;
  readonly options: TaskOptions;
  readonly policy: Named<FailoverSpi>;
  readonly needs?: Needs | NeedsOf | undefined;
  /** In ms. */
  readonly policyTimeout: number;
  /** In ms. With `Infinity` the task waits for nodes without limit. */
  readonly topologyWait: number;
}

/** The task's own methods that judge and combine values. Each is synchronous, and throws only `GridError`. */
export interface TaskCode {
  /** Whether the task has a `result()` of its own. */
  readonly judges: boolean;
  readonly folds: boolean;
  /** Each value stands at its job's index, and a job that gave none leaves `undefined` there. */
  readonly keepsGaps?: boolean;
  result(result: JobResult, received: readonly JobResult[]): unknown;
  initial(): unknown;
  fold(accumulator: unknown, value: unknown): unknown;
  isEnough(accumulator: unknown): boolean;
  decode(encoded: Encoded): unknown;
}

/** A job, as placement sees it. */
export interface JobToPlace {
  readonly index: number;
  readonly arg: unknown;
  readonly argBytes: number;
  /** What its current attempt holds, or else its next. */
  readonly needs: Needs | undefined;
  /** Turns false if the job is cancelled while it waits. */
  readonly needsNode: boolean;
  /** Who has chosen its node, or is to. */
  readonly chooser: 'balancer' | 'map' | 'policy';
  /** The choice of `map` or of the policy. */
  readonly chosenNode: GridNode | undefined;
  /** A node has just rejected it or handed it back, so it should not join another long waiting list. */
  readonly wasTurnedAway: boolean;
}

/** What a run may ask about the grid. */
export interface GridView {
  /** The live nodes that may run the task. If all of its jobs need the same, only those that have it. */
  readonly nodes: readonly GridNode[];
  /** Those of them that have this much. */
  nodesFor(needs: Needs | undefined): readonly GridNode[];
  /** The ids of the nodes that have had one of the run's jobs. */
  readonly usedNodes: ReadonlySet<string>;
  readonly random: Random;
  now(): number;
  /** `unknown` is also a live node that may not run the task. */
  standingOf(nodeId: string): 'live' | 'gone' | 'unknown';
  balance(nodes: readonly GridNode[], job: JobToPlace): GridNode | null;
  /** Why no node will do, and what to do about it. */
  explainNoNodes(): string;
  /** Completes "It needs …". */
  explainUnmet(needs: Needs): string;
}

/** What a run tells its shell to do, and what it reports. */
export interface RunCommands {
  /** Answer with `DISPATCH` once the job has been sent to a node. */
  place(job: JobToPlace): void;
  /** The same for a second copy, if a node other than `avoided` is idle now. */
  placeBackup(job: JobToPlace, avoided: readonly GridNode[]): void;
  /** `outcome` is absent if the attempt was withdrawn or handed back. */
  attemptEnded(attempt: Attempt, outcome?: 'value' | JobAttempt): void;
  /** Sent again with `recorded` set, what is recorded rebuilds the run. */
  recordOutcome(index: number, event: ValueEvent | FailureEvent, verdict: Verdict): void;
  /** `error` is set if the policy refused the job, and absent if a user dropped it. */
  recordDrop(index: number, error?: GridError): void;
  valueAccepted(index: number, value: unknown, bytes: number): void;
  /** The policy has answered. `failure` is what it was asked about. */
  moved(move: JobMove, failure: JobAttempt): void;
  /** Whether anyone listens, so that the hot path can skip building an event. */
  wants(type: TaskHappening['type']): boolean;
  emit(happening: TaskHappening): void;
  /** Progress has been made, so there may be room for more jobs. */
  changed(): void;
  /** Compute the output from the accumulator, or without `fold` the values, and answer with `FINISH`. */
  reduce(gathered: unknown, failures: readonly JobFailure[]): void;
  /** The task has its output or its error. */
  ended(): void;
  interpreterOptions(actorId: string): InterpreterOptions;
}
