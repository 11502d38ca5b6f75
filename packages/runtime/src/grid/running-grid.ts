import { hostname } from 'node:os';
import {
  checkTaskOptions,
  GridError,
  type GridNode,
  INVOKED_TASK_EVENTS,
  overlay,
  type RunOptions,
  setting,
  settingsCheck,
  type TaskClass,
  type TaskOptions,
} from '@rekindle/core';
import { fromPromise } from 'xstate';
import { Client, type Way } from '../client/client.js';
import { refuseNodeInsideExecutor } from '../loading/executor-flag.js';
import { discovered } from '../membership/discovery.js';
import type { LocalNode } from '../node/local-node.js';
import { handleOf } from '../origin/task-handle.js';
import type { Surroundings } from '../peer/surroundings.js';
import { onAbort } from '../support/abort-listeners.js';
import { atMost, deferred, ignore } from '../support/waiting.js';
import { Admin } from './admin.js';
import type { Connection } from './connect.js';
import type { Grid } from './grid.js';
import { onLastingRefusal, storeUnlessRefused } from './lasting-refusal.js';
import { launchNode } from './launch-node.js';
import type { NodeOptions } from './options.js';
import { checkNodeOptions, type ResolvedOptions } from './resolve-options.js';

const EMBEDDED_NODES = 2;

const checkArguments = settingsCheck({
  count: setting.count(0),
  timeout: setting.milliseconds(0),
  id: setting.text(),
  args: setting.rule('an array or another iterable', (value) =>
    [Symbol.iterator, Symbol.asyncIterator].some((method) => method in Object(value)),
  ),
});

type Items = Iterable<unknown> | AsyncIterable<unknown>;

async function listOf(items: Items, signal: AbortSignal | undefined): Promise<unknown[]> {
  if (!(Symbol.asyncIterator in Object(items))) return Array.from(items as Iterable<unknown>);
  const list: unknown[] = [];
  for await (const item of items) {
    if (signal?.aborted) throw new GridError('TASK_CANCELLED', 'map() was cancelled.', { cause: signal.reason });
    list.push(item);
  }
  return list;
}

export function defaultNodeName(): string {
  return `${hostname()}-${process.pid}`;
}

export interface GridWiring extends Connection {
  /** Gives each node surroundings of its own, so that a test can cut off or freeze it alone. */
  readonly worldOfNode?: (name: string) => Surroundings;
}

/** Ties an origin and this process's nodes to the public `Grid`. */
export async function openGrid(wiring: GridWiring, options: ResolvedOptions): Promise<Grid> {
  const { world, describeBroker } = wiring;
  const embedded = describeBroker === undefined;
  const { nodes = embedded ? EMBEDDED_NODES : Number(options.tasks !== undefined) } = options;
  const plans: readonly NodeOptions[] = typeof nodes === 'number' ? Array(nodes).fill({}) : nodes;
  const client = new Client(
    { ...world, store: storeUnlessRefused(world) },
    {
      spis: options,
      inspect: options.inspect,
      localSpis: options.localSpis,
      isEmbedded: embedded,
      retention: options.retention,
      name: defaultNodeName(),
    },
  );
  const { origin } = client;
  const localNodes = new Set<LocalNode>();
  const launches = new Set<Promise<unknown>>();
  let nodesNamed = 0;
  let stopped: Promise<void> | undefined;

  const liveNodes = (): GridNode[] => origin.roster.live.map(({ node }) => node);

  /** Says whether `holds` came true in time. */
  async function until(holds: () => boolean, ms: number): Promise<boolean> {
    const reached = deferred();
    const { unsubscribe } = origin.events.on('node.joined', () => holds() && reached.resolve());
    if (!holds()) await atMost(world.clock, ms, Promise.race([reached.promise, origin.halted]));
    unsubscribe();
    return holds();
  }

  async function addNode(own: NodeOptions = {}): Promise<LocalNode> {
    origin.assertRunning();
    refuseNodeInsideExecutor();
    checkNodeOptions('addNode()', own);
    const stem = options.name ?? (embedded ? 'node' : defaultNodeName());
    const isOnlyOne = ++nodesNamed === 1 && plans.length <= 1 && stem !== 'node';
    const name = own.name ?? (isOnlyOne ? stem : `${stem}-${nodesNamed}`);
    const plan = { ...overlay(options, own), name, siblings: Math.max(1, plans.length) };
    const launch = launchNode(wiring.worldOfNode?.(name) ?? world, plan, origin.events).then((node) => {
      localNodes.add(node);
      void node.stopped.catch(ignore).then(() => localNodes.delete(node));
      return node;
    });
    launches.add(launch);
    const node = await launch.finally(() => launches.delete(launch));
    await node.started;
    await until(() => origin.roster.get(node.id) !== undefined, options.timing.failureDetectionTimeout);
    return node;
  }

  async function stop(wait: boolean): Promise<void> {
    await client.stop(wait);
    await Promise.allSettled(launches);
    // On the embedded grid nobody is left to want a result.
    await Promise.all([...localNodes].map((node) => (embedded ? node.stop() : node.drain())));
    await world.transport.close();
  }

  function outputOf(task: TaskClass, input: unknown, runOptions?: RunOptions, way?: Way): Promise<unknown> {
    try {
      return client.submit(task, input, runOptions, way).result;
    } catch (error) {
      return Promise.reject(error);
    }
  }

  function durableTasks(method: string, id: string): Client['durable'] {
    checkArguments(method, { id: id ?? null });
    origin.assertRunning();
    return client.durable;
  }

  const untyped = {
    execute: (task: TaskClass, input?: unknown, runOptions?: RunOptions) => outputOf(task, input, runOptions),
    call: (task: TaskClass, arg?: unknown, runOptions?: RunOptions) => outputOf(task, arg, runOptions, 'call'),
    async map(task: TaskClass, args: Items, runOptions?: RunOptions) {
      checkArguments('map()', { args: args ?? null });
      // A durable task's input is stored, and an iterator cannot be.
      const isStored = origin.kindOf(task).definition.durable;
      return outputOf(task, isStored ? await listOf(args, runOptions?.signal) : args, runOptions, 'map');
    },
    submit: (task: TaskClass, input?: unknown, runOptions?: RunOptions) =>
      handleOf(client.submit(task, input, runOptions)),
    broadcast: (task: TaskClass, arg?: unknown, runOptions?: RunOptions) =>
      outputOf(task, arg, runOptions, 'broadcast'),
    actor(task: TaskClass, given: TaskOptions | ((input: unknown) => RunOptions) = {}) {
      const { name } = origin.kindOf(task).definition;
      if (typeof given !== 'function') checkTaskOptions(`Task "${name}"`, given);
      return fromPromise(async ({ input, signal, self }) => {
        const runOptions: RunOptions = typeof given === 'function' ? given(input) : given;
        const submitted = client.submit(task, input, runOptions.detach ? runOptions : { ...runOptions, signal });
        const { outlet } = submitted;
        if (runOptions.detach) outlet.atEnd(onAbort(signal, () => submitted.release?.()));
        for (const type of INVOKED_TASK_EVENTS) outlet.events.on(type, (event) => self._parent?.send(event));
        return submitted.result;
      });
    },
    attach: async (id: string) => handleOf(await durableTasks('attach()', id).attach(id)),
    status: async (id: string) => durableTasks('status()', id).status(id),
    retry: async (id: string) => handleOf(await durableTasks('retry()', id).retry(id)),
  };

  const grid: Grid = {
    ...(untyped as unknown as Pick<Grid, keyof typeof untyped>),
    on: (type, listener) => origin.events.on(type, listener),
    nodes: liveNodes,
    async waitForNodes(count, { timeout = options.timing.topologyWait } = {}) {
      checkArguments('waitForNodes()', { count: count ?? null, timeout });
      if (await until(() => origin.roster.live.length >= count, timeout)) return liveNodes();
      origin.assertRunning();
      const message = `Only ${liveNodes().length} of ${count} nodes were live after ${timeout} ms. Start more with "rekindle node <module>".`;
      throw new GridError('NO_NODES', `${message} ${origin.peer.otherVersions.explain() ?? ''}`.trimEnd());
    },
    get localNodes() {
      return [...localNodes];
    },
    addNode,
    admin: new Admin(client, describeBroker),
    stop({ wait = false } = {}) {
      stopped ??= stop(wait);
      return stopped;
    },
  };

  onLastingRefusal(world, (error) => client.failOrdinaryTasks(error));
  try {
    await Promise.all([embedded || discovered(origin), ...plans.map(addNode)]);
  } catch (error) {
    await grid.stop();
    throw error;
  }
  return grid;
}
