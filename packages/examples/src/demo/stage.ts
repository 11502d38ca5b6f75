import { once } from 'node:events';
import { startNatsServer } from '@rekindle/tooling';
import { type Grid, startGrid } from 'rekindle';
import { startNodeProcess } from '../node-process.js';

export const NODE_NAMES = ['node-1', 'node-2', 'node-3'];

const TASKS = new URL('./count-words.ts', import.meta.url);
const START_TIMEOUT = 60_000;

/** A grid, and the means to kill its nodes. */
export interface Stage {
  readonly grid: Grid;
  readonly description: string;
  /** Gives the words for what it did. */
  kill(name: string): string;
  stop(): Promise<void>;
}

export async function embeddedStage(): Promise<Stage> {
  const grid = await startGrid({ tasks: TASKS, nodes: NODE_NAMES.map((name) => ({ name, executors: 1 })) });
  return {
    grid,
    description: `${NODE_NAMES.length} embedded nodes (add "-- --nats" for a real server)`,
    kill(name) {
      void grid.localNodes.find((node) => node.name === name)?.kill();
      return `killed ${name}`;
    },
    stop: () => grid.stop(),
  };
}

export async function natsStage(): Promise<Stage> {
  const server = await startNatsServer({ jetstream: false });
  const nodes = new Map(NODE_NAMES.map((name) => [name, startNodeProcess(TASKS, name, server.url)]));
  const ended = Promise.all([...nodes.values()].map((node) => once(node, 'exit')));
  const grid = await startGrid({ servers: server.url });
  await grid.waitForNodes(nodes.size, { timeout: START_TIMEOUT });
  return {
    grid,
    description: `${nodes.size} "rekindle node" processes on ${server.url}`,
    kill(name) {
      const node = nodes.get(name);
      node?.kill('SIGKILL');
      return `kill -9 ${node?.pid}: killed ${name}`;
    },
    async stop() {
      await grid.stop();
      for (const node of nodes.values()) node.kill('SIGTERM');
      await ended;
      await server.stop();
    },
  };
}
