import { fifoCollision, type Grid, type GridOptions, loadConfig, priorityCollision, startGrid } from 'rekindle';
import { UsageError } from './exit.js';
import { DEFAULT_SERVER, type GridFlags, type NodeFlags } from './flags.js';
import { createLogger } from './logger.js';

export async function configOf({ config }: GridFlags): Promise<GridOptions> {
  return config === undefined ? {} : loadConfig(config);
}

/** The options that every command shares. The library lays them over the environment's credentials and the config. */
export async function gridOptions(flags: GridFlags): Promise<GridOptions> {
  const { grid, config, failureDetectionTimeout, token, user, password, nkey, credentialsFile } = flags;
  const tls = { caFile: flags.tlsCa, certFile: flags.tlsCert, keyFile: flags.tlsKey, handshakeFirst: flags.tlsFirst };
  return {
    servers: flags.server?.split(',').map((url) => url.trim()) ?? (await configOf(flags)).servers,
    grid,
    config,
    failureDetectionTimeout,
    token,
    user,
    password,
    nkey,
    credentialsFile,
    tls: Object.values(tls).some((value) => value !== undefined) ? tls : flags.tls,
    logger: await createLogger(flags.logLevel),
  };
}

async function collisionOf(flags: GridFlags & NodeFlags): Promise<GridOptions['collisionSpi']> {
  const { collision, maxWaiting: maxWaitingJobs } = flags;
  if (maxWaitingJobs === undefined) return collision;
  const chosen = collision ?? (await configOf(flags)).collisionSpi ?? 'fifo';
  if (chosen === 'fifo') return fifoCollision({ maxWaitingJobs });
  if (chosen === 'priority') return priorityCollision({ maxWaitingJobs });
  throw new UsageError('--max-waiting works with the fifo and priority collision SPIs. Add "--collision fifo".');
}

export async function nodeOptions(module: string, flags: GridFlags & NodeFlags): Promise<GridOptions> {
  const { name, executors, concurrency, isolation, executorMemory, recycleAfter } = flags;
  const { orphanTimeout, drainTimeout, abortGrace } = flags;
  return {
    tasks: module,
    name,
    executors,
    concurrency,
    attributes: flags.attr && { ...(await configOf(flags)).attributes, ...flags.attr },
    resources: flags.resource && { ...(await configOf(flags)).resources, ...flags.resource },
    collisionSpi: await collisionOf(flags),
    isolation,
    executorMemory,
    recycleAfter,
    orphanTimeout,
    drainTimeout,
    abortGrace,
  };
}

/** Joins to serve no jobs, even if the config module is also a node's. */
export async function joinGrid(flags: GridFlags): Promise<Grid> {
  const options = await gridOptions(flags);
  return startGrid({ ...options, servers: options.servers ?? DEFAULT_SERVER, nodes: 0 });
}

export async function withGrid<TResult>(flags: GridFlags, use: (grid: Grid) => Promise<TResult>): Promise<TResult> {
  const grid = await joinGrid(flags);
  try {
    return await use(grid);
  } finally {
    await grid.stop();
  }
}
