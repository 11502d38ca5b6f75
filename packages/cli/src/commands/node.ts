import { setTimeout as delay } from 'node:timers/promises';
import { type GridOptions, type LocalNode, startNode } from 'rekindle';
import { DEFAULT_SERVER, type GridFlags, type NodeFlags } from '../flags.js';
import { gridOptions, nodeOptions } from '../grid-options.js';
import type { HttpFlags } from '../http.js';
import { onStopSignal } from '../signals.js';

/** How long a node that is told to stop may go on starting. It has no jobs yet, and its module may never load. */
const START_GRACE = 2000;

export async function serveOptions(module: string, flags: GridFlags & NodeFlags): Promise<GridOptions> {
  const options = await gridOptions(flags);
  return { ...options, ...(await nodeOptions(module, flags)), servers: options.servers ?? DEFAULT_SERVER };
}

export async function node(module: string, flags: GridFlags & NodeFlags & HttpFlags): Promise<void> {
  let running: LocalNode | undefined;
  let signals = 0;
  const obey = (): void => void (signals > 1 ? running?.stop() : running?.drain());
  const gaveUp = new Promise<undefined>((resolve) =>
    onStopSignal((_, count) => {
      signals = count;
      obey();
      resolve(delay(START_GRACE, undefined));
    }),
  );

  async function start(): Promise<LocalNode> {
    const options = await serveOptions(module, flags);
    if (flags.httpPort !== undefined) {
      const { serveMonitoring } = await import('../monitoring.js');
      const url = await serveMonitoring(flags, () => running);
      options.logger?.info({ url }, 'serving metrics and health');
    }
    return startNode(options);
  }

  running = await Promise.race([start(), gaveUp]);
  if (signals > 0) obey();
  await running?.stopped;
}
