import { once } from 'node:events';
import { startNode } from 'rekindle';
import { serveOptions } from '../commands/node.js';
import type { GridFlags, NodeFlags } from '../flags.js';
import { onStopSignal } from '../signals.js';
import { type BrokerFlags, runNatsServer } from './nats-server.js';

/** The first message to a child of `rekindle dev`. A node takes any later one as the order to drain. */
export type Role =
  { readonly broker: BrokerFlags } | { readonly module: string; readonly flags: GridFlags & NodeFlags };

const tell = (news: string): void => void process.send?.(news, () => {});

/** Lives only as long as its channel to `rekindle dev`, so that it ends even if that process is killed. */
export async function child(): Promise<void> {
  const released = new Promise<undefined>((resolve) => {
    process.on('disconnect', () => resolve(undefined));
    onStopSignal(() => resolve(undefined));
    if (!process.connected) resolve(undefined);
  });
  const asked = once(process, 'message');
  tell('listening');
  const [role] = ((await Promise.race([asked, released])) ?? []) as [Role?];
  if (!role) return;
  if ('broker' in role) return runNatsServer(role.broker, tell, released);
  const node = await Promise.race([serveOptions(role.module, role.flags).then(startNode), released]);
  if (!node) return;
  void released.then(() => node.stop());
  process.on('message', () => {
    void node.drain();
    tell('draining');
  });
  tell('ready');
  await node.stopped;
}
