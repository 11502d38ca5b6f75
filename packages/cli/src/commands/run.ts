import {
  type Grid,
  type GridOptions,
  loadTasks,
  type RunOptions,
  startGrid,
  type TaskClass,
  type TaskHandle,
} from 'rekindle';
import { UsageError } from '../exit.js';
import type { GridFlags, NodeFlags } from '../flags.js';
import { follow } from '../follow.js';
import { gridOptions, nodeOptions } from '../grid-options.js';
import { type InputFlags, readInput } from '../input.js';
import { print } from '../output.js';
import { say } from '../status-line.js';

export interface RunFlags
  extends GridFlags,
    NodeFlags,
    InputFlags,
    Pick<RunOptions, 'id' | 'detach' | 'timeout' | 'jobTimeout'> {
  readonly nodes?: number;
  readonly topologyWait?: number;
}

/** The input's type is known only to the task, so the command cannot have it checked. */
type Submit = (task: TaskClass, input: unknown, options: RunOptions) => TaskHandle;

async function optionsFor(module: string, flags: RunFlags): Promise<GridOptions> {
  const options = { ...(await gridOptions(flags)), topologyWait: flags.topologyWait };
  const embedded = flags.server === undefined && (flags.nodes !== undefined || options.servers === undefined);
  if (!embedded) return { ...options, nodes: 0 };
  if (flags.detach) throw new UsageError('The embedded grid ends with this command, so --detach needs --server.');
  return { ...options, ...(await nodeOptions(module, flags)), servers: [], nodes: flags.nodes, jobOutput: 'stderr' };
}

async function findTask(module: string, name: string): Promise<TaskClass> {
  const tasks = await loadTasks(module);
  const task = tasks.get(name);
  if (task) return task;
  const known = [...tasks.keys()].map((other) => `"${other}"`).join(', ');
  throw new UsageError(`${module} has no task named "${name}". Use one of ${known}.`);
}

async function submit(grid: Grid, task: TaskClass, input: unknown, flags: RunFlags): Promise<void> {
  const { id, detach, timeout, jobTimeout } = flags;
  const handle = (grid.submit as unknown as Submit)(task, input, { id, detach, timeout, jobTimeout });
  if (detach) return handle.accepted.then(() => print(handle.id));
  const signal = await follow(grid, handle);
  // Under SIGTERM, stopping the grid cancels an ordinary task and leaves a durable one to the nodes.
  if (signal !== 'SIGINT') return;
  handle.cancel();
  say(`Cancelled task ${handle.id}.`);
}

export async function run(module: string, name: string, flags: RunFlags): Promise<void> {
  const input = await readInput(flags);
  // Executors load the module while this process does.
  const starting = startGrid(await optionsFor(module, flags));
  const [grid, task] = await Promise.allSettled([starting, findTask(module, name)]);
  try {
    if (task.status === 'rejected') throw task.reason;
    await submit(await starting, task.value, input, flags);
  } finally {
    if (grid.status === 'fulfilled') await grid.value.stop();
  }
}
