import { setTimeout as sleep } from 'node:timers/promises';
import { type Grid, type GridOptions, type RunOptions, startGrid, startNode } from 'rekindle';
import { DurableWork, Work } from '../tasks.js';
import { type Client, type Contestant, POLL_MS, WORKERS, windowed } from './contestant.js';

export const TASKS = new URL('../tasks.ts', import.meta.url);
const STORING_AT_ONCE = 200;

function clientOf(grid: Grid, task: typeof Work, options?: RunOptions): Client {
  return {
    grid,
    map: (items) => grid.execute(task, items, options),
    // A baseline from before `grid.call` makes do with a task of one job.
    call: (grid as Partial<Grid>).call
      ? (item) => grid.call(task, item, options)
      : async (item) => (await grid.execute(task, [item], options))[0],
  };
}

function onNats(settings: string, task: typeof Work, nodeOptions?: GridOptions, runOptions?: RunOptions): Contestant {
  return {
    settings,
    serve: ({ nats, name }) => startNode({ servers: nats, grid: name, tasks: TASKS, ...nodeOptions }),
    async connect({ nats, name }) {
      const grid = await startGrid({ servers: nats, grid: name });
      await grid.waitForNodes(WORKERS);
      return clientOf(grid, task, runOptions);
    },
  };
}

export const rekindle = onNats('defaults: executor processes, failover on, one job for each item', Work);
export const rekindleInline = onNats("isolation: 'inline'", Work, { isolation: 'inline' });
export const rekindleDurable = onNats('@GridTaskDurable(), one JetStream replica on disk', DurableWork);

export const rekindleDetached: Contestant = {
  ...onNats('durable, with detach: true, so that a node runs the task', DurableWork, {}, { detach: true }),
  async store({ nats, name }, items) {
    const grid = await startGrid({ servers: nats, grid: name });
    const ids = await windowed(items, STORING_AT_ONCE, async (item) => {
      const task = grid.submit(DurableWork, [item], { detach: true });
      await task.accepted;
      // A handle that went on following its task would be part of what is measured.
      (task as { release?(): void }).release?.();
      return task.id;
    });
    return async () => {
      while (grid.admin.nodes().reduce((sum, node) => sum + node.finished, 0) < items.length) await sleep(POLL_MS);
      return (await (await grid.attach(ids.at(-1) as string, DurableWork)).result)[0];
    };
  },
};

export const rekindleEmbedded: Contestant = {
  settings: 'defaults, with no broker: two nodes in the origin, and their executor processes',
  connect: async () => clientOf(await startGrid({ tasks: TASKS }), Work),
};
