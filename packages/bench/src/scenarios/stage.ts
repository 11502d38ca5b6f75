import { randomUUID } from 'node:crypto';
import { type Grid, type GridOptions, startGrid } from 'rekindle';
import type { Stage } from '../commands.js';
import { WORKERS } from '../contestants/contestant.js';
import { TASKS } from '../contestants/rekindle.js';
import { type Child, startChild } from '../processes.js';
import type { Result } from '../report.js';

/** Measures Rekindle against an ideal, or against itself at another size. It has a process to itself. */
export type Scenario = (stage: Stage) => Promise<Result[]>;

export interface Fleet {
  readonly grid: Grid;
  readonly name: string;
  readonly workers: readonly Child[];
  stop(): Promise<void>;
}

/** A new grid with two worker processes of `nodesEach` nodes. */
export async function startFleet({ nats }: Stage, nodeOptions: GridOptions = {}, nodesEach = 1): Promise<Fleet> {
  const common = { servers: nats, grid: randomUUID() };
  const workers = Array.from({ length: WORKERS }, () => startChild());
  const options = { ...common, tasks: TASKS.href, ...nodeOptions };
  await Promise.all(workers.map((worker) => worker.ask({ type: 'nodes', count: nodesEach, options })));
  const grid = await startGrid(common);
  await grid.waitForNodes(WORKERS * nodesEach);
  const stop = async (): Promise<void> => {
    await grid.stop();
    await Promise.all(workers.map((worker) => worker.kill()));
  };
  return { grid, name: common.grid, workers, stop };
}
