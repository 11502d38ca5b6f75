import { setTimeout as delay } from 'node:timers/promises';
import { type Grid, GridError } from 'rekindle';
import type { GridFlags } from './flags.js';
import { withGrid } from './grid-options.js';

const FIRST_ANSWER = 2000;
const QUIET = 200;
const MOST_ROUNDS = 10;

/**
 * `withGrid` for a command that reports on the nodes. A grid starts without waiting for busy or distant
 * ones, which suits a task, since they join it later, but would leave them out of a list.
 */
export function afterRollCall<TResult>(flags: GridFlags, use: (grid: Grid) => Promise<TResult>): Promise<TResult> {
  return withGrid(flags, async (grid) => {
    if (grid.admin.nodes().length === 0) {
      await grid.waitForNodes(1, { timeout: FIRST_ANSWER }).catch((error) => {
        if (!(error instanceof GridError && error.code === 'NO_NODES')) throw error;
      });
    }
    for (let seen = 0, round = 0; grid.admin.nodes().length > seen && round < MOST_ROUNDS; round++) {
      seen = grid.admin.nodes().length;
      await delay(QUIET);
    }
    return use(grid);
  });
}
