import type { TaskClass } from '@rekindle/core';
import { loadedForTasks, refuseGridWhileLoading, refuseNodeInsideExecutor } from '../loading/executor-flag.js';
import { withRequire } from '../loading/own-files.js';
import type { LocalNode } from '../node/local-node.js';
import type { Grid } from './grid.js';
import type { GridOptions } from './options.js';

/* Every task module imports this package, so the runtime is loaded only by the process that starts it. */

/** Joins a grid on NATS or, without `servers`, starts an embedded one. Call `grid.stop()` when done. */
export async function startGrid(options: GridOptions = {}): Promise<Grid> {
  refuseGridWhileLoading();
  return withRequire(async () => (await import('./start.js')).startGrid(options));
}

/** Starts a node that only serves tasks, as `rekindle node` does. It disconnects when it stops. */
export async function startNode(options: GridOptions): Promise<LocalNode> {
  refuseGridWhileLoading();
  refuseNodeInsideExecutor();
  return withRequire(async () => (await import('./start.js')).startNode(options));
}

/** The tasks that a TypeScript or JavaScript module exports, by task name. */
export async function loadTasks(module: string | URL): Promise<Map<string, TaskClass>> {
  const { loadTaskModule, locateModule } = await import('../loading/load-module.js');
  const definitions = await loadedForTasks(() => loadTaskModule(locateModule(module, 'task module')));
  return new Map([...definitions].map(([name, { taskClass }]) => [name, taskClass]));
}

/** The options that a config module exports. */
export async function loadConfig(module: string | URL): Promise<GridOptions> {
  const loader = await import('../loading/load-module.js');
  return loader.loadConfig(loader.locateModule(module, 'config module'));
}
