import { getHeapStatistics, setFlagsFromString } from 'node:v8';
import { runInNewContext } from 'node:vm';
import type { MemoryMeter } from '../executor/program.js';
import { ProcessFamily } from './process-family.js';

/* The main thread's half of metering: it says what the running jobs have declared. The watchdog holds them to it. */

/** The cells of the memory that both threads share. Amounts are in MiB. */
export const BUDGET = {
  /** The most that the jobs have declared together since the executor was last idle. 0 while it is. */
  declared: 0,
  /** How many jobs have started since then. */
  jobs: 1,
  /** What was in use before them. */
  residentBefore: 2,
  liveBefore: 3,
  subprocessesBefore: 4,
  /** Rises each time that the executor stops being idle. */
  round: 5,
  isCollecting: 6,
  /** The heap and buffers after the last collection. */
  live: 7,
} as const;

/** The global through which the watchdog has the main thread collect its garbage. */
export const COLLECT = 'rekindle.collect';
/** Garbage up to this is left for V8 to find. */
const GARBAGE_LEFT_MIB = 32;

export const residentMiB = (): number => process.memoryUsage.rss() / 2 ** 20;

function liveMiB(): number {
  const { used_heap_size, external_memory } = getHeapStatistics();
  return (used_heap_size + external_memory) / 2 ** 20;
}

export function createBudgetCells(): Float64Array {
  return new Float64Array(new SharedArrayBuffer(Object.keys(BUDGET).length * Float64Array.BYTES_PER_ELEMENT));
}

export function meterMemory(cells: Float64Array): MemoryMeter {
  setFlagsFromString('--expose-gc');
  const gc: () => void = runInNewContext('gc');
  const family = new ProcessFamily();
  let running = 0;
  let declared = 0;
  let liveWhenClean = Number.POSITIVE_INFINITY;

  function collect(): void {
    cells[BUDGET.isCollecting] = 1;
    // Buffers are freed in the background after one collection, and the next waits for that.
    gc();
    gc();
    cells[BUDGET.live] = liveMiB();
    cells[BUDGET.isCollecting] = 0;
  }
  Object.defineProperty(globalThis, Symbol.for(COLLECT), { value: collect });

  function beginRound(): void {
    const live = liveMiB();
    liveWhenClean = Math.min(liveWhenClean, live);
    cells[BUDGET.round] = (cells[BUDGET.round] as number) + 1;
    cells[BUDGET.jobs] = 0;
    cells[BUDGET.residentBefore] = residentMiB();
    cells[BUDGET.liveBefore] = live;
    cells[BUDGET.subprocessesBefore] = family.exactMiB();
  }

  /** The node gives the memory of finished jobs to others, so it must really be free. */
  function endRound(): void {
    cells[BUDGET.declared] = 0;
    declared = 0;
    if (liveMiB() < liveWhenClean + GARBAGE_LEFT_MIB) return;
    collect();
    liveWhenClean = liveMiB();
  }

  return {
    jobStarted(mib) {
      if (running++ === 0) beginRound();
      declared += mib;
      cells[BUDGET.jobs] = (cells[BUDGET.jobs] as number) + 1;
      cells[BUDGET.declared] = Math.max(declared, cells[BUDGET.declared] as number);
    },
    jobEnded(mib) {
      declared -= mib;
      if (--running === 0) endRound();
    },
  };
}
