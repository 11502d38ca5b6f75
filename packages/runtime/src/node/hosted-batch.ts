import type { FromExecutor, ToExecutor } from '../ipc/executor-messages.js';
import type { StartGate } from '../ipc/start-gates.js';
import type { WatchdogAnswer } from '../ipc/watchdog-messages.js';
import type { ThreadTimes } from './job-timer.js';
import type { NodeJob } from './node-job.js';
import type { Block } from './thread-monitor.js';

/* What a batch and the executor that runs it need of each other, on the node's side. */

export type BatchMessage = Exclude<Extract<FromExecutor, { batch: number }>, { type: 'reserved' }>;

export interface HostedBatch {
  readonly id: number;
  /** Its jobs have been reported, but one of them may still be running. */
  readonly isAbandoned: boolean;
  /** It holds no slot: it is abandoned, or waits for a subtask or to go on after one. */
  readonly isSuspended: boolean;
  readonly isInSetup: boolean;
  received(message: BatchMessage): void;
  /** Takes back the jobs that have not started. */
  recall(): void;
  /** The executor will start none of its jobs. */
  withdrawn(): void;
  /** Other code keeps its thread. `suspects` is the number of batches there. */
  heldUp(block: Block, suspects: number): void;
  /** The job at this position, or else the one that is running, unless it has been reported. */
  unreportedAt(position?: number): NodeJob | undefined;
  /** Ends the batch, and gives the jobs that may have started and have not been reported. */
  executorDied(): NodeJob[];
}

export interface BatchHost {
  readonly thread: ThreadTimes & { readonly block: Block | undefined };
  nextBatchId(): number;
  takeGate(): StartGate | undefined;
  run(batch: HostedBatch, jobs: readonly NodeJob[], gate: StartGate | undefined, reportsEach: boolean): void;
  send(message: ToExecutor): void;
  shut(gate: StartGate, size: number, answered: (answer: WatchdogAnswer) => void): void;
  /** A batch has taken a slot, or given one up. */
  slotsChanged(change: number): void;
  /** Kills the executor if the node waits for only one of its batches, and says whether it did. */
  killIfOnly(): boolean;
  /** Code that could not be stopped may run on in it. */
  taint(): void;
  /** The node no longer waits for the batch. */
  released(batch: HostedBatch): void;
  ended(batch: HostedBatch, gate: StartGate | undefined, size: number): void;
}
