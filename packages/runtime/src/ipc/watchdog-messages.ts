import type { OutcomeLog } from './outcome-log.js';
import { BATCH_GATE, type StartGate, shut } from './start-gates.js';

/* What a node asks of a worker's watchdog thread, which answers even while the main thread is blocked. */

/** In place of a batch's id: the code that runs belongs to no unfinished job. */
export const NO_BATCH = 0;

export interface WatchdogQuestion {
  /** Lets no more of the gate's `size` items start. */
  readonly shut?: { readonly gate: StartGate; readonly size: number };
}

export interface WatchdogAnswer {
  /** The batch whose code is on the main thread. */
  readonly threadHolder: number;
  /** How many items had passed the gate that was shut. */
  readonly started: number;
  /** The encoded outcomes of the jobs among them that have finished. */
  readonly outcomes: string;
}

/** Why the watchdog ended a metered executor. Amounts are in MiB. */
export interface Overrun {
  readonly usedMiB: number;
  /** The part of that which is in subprocesses. */
  readonly subprocessMiB: number;
  readonly declaredMiB: number;
  /** How many jobs have run in it since it was last idle. */
  readonly jobs: number;
}

/** The memory that a worker's threads share. */
export interface WatchedMemory {
  readonly gates: Int32Array;
  /** One cell. */
  readonly threadHolder?: Int32Array;
  readonly outcomeLog?: OutcomeLog;
}

export function answerFrom(memory: WatchedMemory, question: WatchdogQuestion): WatchdogAnswer {
  const threadHolder = memory.threadHolder ? Atomics.load(memory.threadHolder, 0) : NO_BATCH;
  if (!question.shut) return { threadHolder, started: 0, outcomes: '' };
  const { gate, size } = question.shut;
  const started = shut(memory.gates, gate, size);
  // Until its first job has started, a batch's log may still hold the previous batch's outcomes.
  const log = started > 0 && gate.cell !== BATCH_GATE.cell ? memory.outcomeLog : undefined;
  return { threadHolder, started, outcomes: log?.encoded(gate.cell) ?? '' };
}
