import { setTimeout as delay } from 'node:timers/promises';
import type { Grid } from 'rekindle';
import type { GridFlags } from './flags.js';
import { withGrid } from './grid-options.js';

/** Long enough for a node with a round trip of 300 ms. */
const QUIET = 400;
const MOST_ROUNDS = 10;

/**
 * Waits for the nodes that are slow to answer. A grid starts soon after the first one does, which suits a task, since
 * busy or distant nodes join it later, but would leave them out of a list.
 */
export async function rollCall(grid: Grid): Promise<void> {
  for (let seen = 0, round = 0; grid.admin.nodes().length > seen && round < MOST_ROUNDS; round++) {
    seen = grid.admin.nodes().length;
    await delay(QUIET);
  }
}

/** `withGrid` for a command that reports on the nodes. */
export function afterRollCall<TResult>(flags: GridFlags, use: (grid: Grid) => Promise<TResult>): Promise<TResult> {
  return withGrid(flags, (grid) => rollCall(grid).then(() => use(grid)));
}
