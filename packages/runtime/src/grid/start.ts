import { invalidOption } from '@rekindle/core';
import type { LocalNode } from '../node/local-node.js';
import { SpiRegistry } from '../origin/spi-registry.js';
import { storedCheckpoints } from '../origin/stored-checkpoints.js';
import { ignore } from '../support/waiting.js';
import { type Connection, connect } from './connect.js';
import type { Grid } from './grid.js';
import { onLastingRefusal } from './lasting-refusal.js';
import { launchNode } from './launch-node.js';
import type { GridOptions } from './options.js';
import { type ResolvedOptions, resolveOptions } from './resolve-options.js';
import { defaultNodeName, openGrid } from './running-grid.js';

/** Leaves no connection open if `start` fails. */
async function withConnection<TStarted>(
  options: ResolvedOptions,
  start: (connection: Connection) => Promise<TStarted>,
): Promise<TStarted> {
  const connection = await connect(options);
  try {
    return await start(connection);
  } catch (error) {
    await connection.world.transport.close();
    throw error;
  }
}

export async function startGrid(given: GridOptions): Promise<Grid> {
  const options = await resolveOptions('startGrid()', given, process.env);
  return withConnection(options, (connection) => openGrid(connection, options));
}

export async function startNode(given: GridOptions): Promise<LocalNode> {
  const options = await resolveOptions('startNode()', given, process.env);
  if (options.servers === undefined) throw invalidOption('A node needs a NATS server. Set servers to its URL.');
  return withConnection(options, async ({ world }) => {
    // Only its coordinator will use the SPIs, and that is too late to find them wrong.
    new SpiRegistry(options, storedCheckpoints(world.store));
    const node = await launchNode(world, { ...options, name: options.name ?? defaultNodeName(), siblings: 1 });
    onLastingRefusal(world, (error) => {
      node.fail(error);
      void world.transport.close();
    });
    void node.stopped.catch(ignore).then(() => world.transport.close());
    await node.started;
    await world.transport.flush();
    return node;
  });
}
