import { Session } from 'node:inspector';
import { setTimeout as sleep } from 'node:timers/promises';
import type { Overrun } from '../ipc/watchdog-messages.js';
import { BUDGET, COLLECT, residentMiB } from './memory-budget.js';
import { ProcessFamily } from './process-family.js';

/* The watchdog's half of metering. */

const CHECK_INTERVAL = 50;
/** Running any job takes a little: compiled code, messages, a stack. */
const TOLERANCE_MIB = 16;
/** What V8 and the allocator keep of freed memory. Growth beyond this, which no heap or buffer explains, is native code's. */
const RETAINED_MIB = 128;
const RETAINED_SHARE = 0.25;
/** A main thread that has not begun to collect by now is in native code. */
const COLLECT_PATIENCE = 250;

/** Says whether the main thread did. The inspector can interrupt even a loop that never yields. */
async function collectGarbage(cells: Float64Array): Promise<boolean> {
  const session = new Session();
  let isDone = false;
  session.connectToMainThread();
  session.post('Runtime.evaluate', { expression: `globalThis[Symbol.for('${COLLECT}')]()` }, () => {
    isDone = true;
  });
  for (let waited = 0; !isDone && waited < COLLECT_PATIENCE; waited += cells[BUDGET.isCollecting] ? 0 : 5)
    await sleep(5);
  session.disconnect();
  return isDone;
}

/** Resolves once the jobs of this executor and their subprocesses use more than they have declared. Garbage does not count. */
export async function awaitOverrun(cells: Float64Array): Promise<Overrun> {
  const family = new ProcessFamily();
  const cell = (name: keyof typeof BUDGET): number => cells[BUDGET[name]] as number;
  const growth = (): number => Math.max(0, residentMiB() - cell('residentBefore'));
  const beyondBefore = (mib: number): number => Math.max(0, mib - cell('subprocessesBefore'));
  /** The part of this process's growth that the last collection showed not to be in use. */
  let unused = { round: 0, mib: 0 };
  for (;;) {
    await sleep(CHECK_INTERVAL);
    const round = cell('round');
    const isOver = (mib: number): boolean =>
      cell('declared') > 0 && cell('round') === round && mib > cell('declared') + TOLERANCE_MIB;
    const own = (): number => Math.max(0, growth() - (unused.round === round ? unused.mib : 0));
    if (cell('declared') === 0 || !isOver(own() + beyondBefore(family.roughMiB()))) continue;

    const startedAt = performance.now();
    const subprocesses = beyondBefore(family.exactMiB());
    const hasCollected = !isOver(subprocesses) && isOver(own() + subprocesses) && (await collectGarbage(cells));
    const live = hasCollected ? cell('live') - cell('liveBefore') : 0;
    // A buffer takes no memory until it is written to.
    const inUse = Math.max(Math.min(live, growth()), growth() * (1 - RETAINED_SHARE) - RETAINED_MIB, 0);
    if (isOver(inUse + subprocesses)) {
      const usedMiB = Math.round(inUse + subprocesses);
      return { usedMiB, subprocessMiB: Math.round(subprocesses), declaredMiB: cell('declared'), jobs: cell('jobs') };
    }
    if (hasCollected) unused = { round, mib: growth() - inUse };
    // Checking must not take most of the job's time.
    await sleep(performance.now() - startedAt);
  }
}
