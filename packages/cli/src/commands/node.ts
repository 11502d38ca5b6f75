import { type LocalNode, startNode } from 'rekindle';
import { DEFAULT_SERVER, type GridFlags, type NodeFlags } from '../flags.js';
import { gridOptions, nodeOptions } from '../grid-options.js';

export async function node(module: string, flags: GridFlags & NodeFlags): Promise<void> {
  let signals = 0;
  let running: LocalNode | undefined;
  const obey = (): void => void (signals > 1 ? running?.stop() : running?.drain())?.catch(() => {});
  for (const signal of ['SIGINT', 'SIGTERM'] as const) {
    process.on(signal, () => {
      signals++;
      obey();
    });
  }
  const options = await gridOptions(flags);
  running = await startNode({
    ...options,
    ...(await nodeOptions(module, flags)),
    servers: options.servers ?? DEFAULT_SERVER,
  });
  if (signals > 0) obey();
  await running.stopped;
}
