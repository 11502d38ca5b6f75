import { type GridOptions, startGrid, startNode } from 'rekindle';
import { DurableWork, Work } from '../tasks.js';
import { type Contestant, WORKERS } from './contestant.js';

export const TASKS = new URL('../tasks.ts', import.meta.url);

function contestant(grid: string, settings: string, task: typeof Work, nodeOptions: GridOptions = {}): Contestant {
  return {
    settings,
    serve: ({ nats }) => startNode({ servers: nats, grid, tasks: TASKS, ...nodeOptions }),
    async connect({ nats }) {
      const origin = await startGrid({ servers: nats, grid });
      await origin.waitForNodes(WORKERS);
      return (items) => origin.execute(task, items);
    },
  };
}

export const rekindle = contestant('plain', 'defaults: executor processes, failover on, one job for each item', Work);
export const rekindleInline = contestant('inline', "isolation: 'inline'", Work, { isolation: 'inline' });
export const rekindleDurable = contestant('durable', '@GridTaskDurable(), one JetStream replica on disk', DurableWork);
