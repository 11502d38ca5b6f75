import { loadTasks, startGrid } from 'rekindle';
import { UsageError } from '../exit.js';
import { gridOptions, nodeOptions } from '../grid-options.js';

export async function run(module: string, name: string, flags: any): Promise<void> {
  const input = flags.input === undefined ? undefined : JSON.parse(flags.input);
  const options = await gridOptions(flags);
  const local = options.servers === undefined ? { ...(await nodeOptions(module, flags)), nodes: flags.nodes } : {};
  const [grid, tasks] = await Promise.all([
    startGrid({ ...options, ...local, topologyWait: flags.topologyWait, jobOutput: 'stderr' }),
    loadTasks(module),
  ]);
  try {
    const task = tasks.get(name);
    if (!task) throw new UsageError(`The module has no task named "${name}". It has: ${[...tasks.keys()].join(', ')}.`);
    const handle = grid.submit(task as any, input, {
      id: flags.id,
      timeout: flags.timeout,
      jobTimeout: flags.jobTimeout,
    });
    const text = flags.detach
      ? await handle.accepted.then(() => handle.id)
      : JSON.stringify((await handle.result) ?? null);
    await new Promise((resolve) => process.stdout.write(`${text}\n`, resolve));
  } finally {
    await grid.stop();
  }
}
