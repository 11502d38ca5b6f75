import type { InterpreterOptions } from '@rekindle/core';
import type { Limits } from '../limits/limits.js';
import type { Roster } from '../membership/roster.js';
import type { Surroundings } from '../peer/surroundings.js';
import type { Scheduler } from '../placement/scheduler.js';
import type { ListeningOrigin } from './attempt-listener.js';
import type { DispatchingOrigin } from './dispatcher.js';
import type { MetricCounters } from './metric-counters.js';
import type { RunPlan } from './run-plan.js';
import type { EventSink } from './task-outlet.js';
import type { UserCode } from './user-code.js';

/** What a run needs of its origin. */
export interface RunHost<TRun> extends DispatchingOrigin, ListeningOrigin {
  readonly counters: Pick<MetricCounters, 'timed' | 'moved'>;
  readonly world: Surroundings;
  readonly roster: Pick<Roster, 'hasLeft'>;
  readonly scheduler: Scheduler;
  readonly limits: Pick<Limits, 'permitsFor'>;
  readonly events: EventSink;
  /** How many tasks this origin's tasks are nested in. */
  readonly depth: number;
  readonly inspects: boolean;
  newId(): string;
  codeFor(plan: RunPlan): UserCode;
  interpreterOptions(actorId: string): InterpreterOptions;
  finishBeforeStop(work: Promise<unknown>): void;
  runEnded(run: TRun): void;
}
