import { existsSync } from 'node:fs';
import { availableParallelism } from 'node:os';
import { resolve } from 'node:path';
import { Child } from '../dev/children.js';
import { Fleet } from '../dev/fleet.js';
import type { BrokerFlags } from '../dev/nats-server.js';
import { watchImports } from '../dev/watch.js';
import { CommandError, EXIT } from '../exit.js';
import type { NodeFlags } from '../flags.js';
import { configOf } from '../grid-options.js';
import { stopSignal } from '../signals.js';
import { say } from '../status-line.js';
import { type DashboardFlags, openDashboard } from './dashboard.js';

export interface DevFlags extends DashboardFlags, NodeFlags, BrokerFlags {
  readonly nodes: number;
}

async function serve(module: string, flags: DevFlags, until: Promise<unknown>): Promise<void> {
  const { nodes, name = 'node', config } = flags;
  const share = Math.ceil(availableParallelism() / nodes);
  const executors = flags.executors ?? (await configOf(flags)).executors ?? share;
  const plans = Array.from({ length: nodes }, (_, index) => ({ ...flags, executors, name: `${name}-${index + 1}` }));
  const fleet = new Fleet(module, plans);
  const modules = [module, ...(config === undefined ? [] : [config])].map((path) => resolve(path));
  const stopWatching = await watchImports(modules, () => void fleet.reload());
  await until;
  await Promise.all([stopWatching(), fleet.stop()]);
}

export async function dev(module: string, given: DevFlags): Promise<void> {
  if (!existsSync(module)) {
    throw new CommandError(
      `Cannot find the task module ${resolve(module)}. Give the path of a TypeScript or JavaScript file.`,
    );
  }
  const signalled = stopSignal();
  const broker = new Child();
  // The broker's own process has said why it ended.
  const brokerFailed = broker.exited.then(() => EXIT.failed);
  const over = Promise.race([signalled.then(() => EXIT.ok), brokerFailed]);
  try {
    const server = await broker.start({ broker: given });
    if (server) {
      const flags = { ...given, server };
      const page = await openDashboard(flags);
      say(`NATS       ${server}`);
      say(`Dashboard  ${page.url}`);
      const grid = flags.grid ? ` --grid ${flags.grid}` : '';
      say(`Try        npx rekindle run ${module} <task> --server ${server}${grid}`);
      await serve(module, flags, over);
      await page.close();
    }
    process.exitCode = await over;
  } finally {
    await broker.stop();
  }
}
