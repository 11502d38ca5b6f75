import type { Grid, GridOptions } from 'rekindle';
import { expect, onTestFinished } from 'vitest';
import { compiled } from '../support/compiled.js';
import { testGrid, testProxy, testServer } from '../support/grids.js';
import { startNodeProcess } from '../support/processes.js';
import type { LinkSpeed } from '../support/throttle.js';
import { newTrail } from '../support/trail.js';
import { Flow, FlowOnce, Held, HeldOnce } from './tasks.js';

export const TASKS = await compiled('./tasks.ts', import.meta.url);
export const DEFAULT_DETECTION_TIMEOUT = 5000;
/** For tests that must outwait the detector. It still leaves a node on a busy machine time to answer. */
export const SHORT_DETECTION_TIMEOUT = 1500;

export type Trail = ReturnType<typeof newTrail>;

export function startNode(url: string, name: string, flags: string[] = []) {
  return startNodeProcess(TASKS, url, name, ['--concurrency', '16', ...flags]);
}

/** What an origin holds against its nodes, from now on. */
export function blameBy(grid: Grid) {
  const blame = { left: [] as string[], failed: [] as string[] };
  grid.on('node.left', ({ node }) => blame.left.push(node.name));
  grid.on('job.failed', ({ node, cause }) => blame.failed.push(`${cause} on ${node.name}`));
  return blame;
}

export const NO_BLAME = { left: [], failed: [] };

interface RigOptions {
  grid?: GridOptions;
  flags?: string[];
  serverConfig?: string;
  /** The node that reaches the server through `proxy`, or `'origin'`. */
  proxied?: string;
  link?: LinkSpeed;
}

/** A nats-server, a node process for each name, and an origin in this process. */
export async function startRig<const TName extends string>(names: TName[], options: RigOptions = {}) {
  const trail = newTrail(onTestFinished);
  const server = await testServer({ config: options.serverConfig });
  const proxy = await testProxy(server, options.link);
  const urlOf = (name: string) => (name === options.proxied ? proxy.url : server.url);
  const addNode = (name: string) => startNode(urlOf(name), name, options.flags);
  const started = await Promise.all(names.map(addNode));
  const grid = await testGrid({ servers: urlOf('origin'), ...options.grid });
  await grid.waitForNodes(names.length);
  const nodes = Object.fromEntries(started.map((node) => [node.name, node])) as Record<TName, (typeof started)[0]>;
  const on = (...placement: string[]) => ({ trail: trail.path, on: placement });
  return { server, proxy, grid, nodes, addNode, trail, on, blame: blameBy(grid) };
}

export function liveNames(grid: Grid) {
  return grid
    .nodes()
    .map(({ name }) => name)
    .sort();
}

/** Keeps short jobs moving, so that a fault meets messages on the wire. */
export async function startFlow(grid: Grid, trail: Trail, task: typeof Flow) {
  const handle = grid.submit(task, trail.path, { maxConcurrentJobs: 4, order: 'arrival' });
  const isOwn = ({ data }: { data?: unknown }) => data === handle.id;
  const starts = () => trail.marks('flow').filter(isOwn);
  const goesOn = () => Promise.race([trail.reached(starts().length + 10, 'flow', isOwn), handle.result]);
  await goesOn();
  return {
    goesOn,
    /** Ends every flow on the trail, and checks that each job of this one ran once and was counted once. */
    async expectEachOnce() {
      trail.open('enough');
      const { yielded, values } = await handle.result;
      const indexes = Array.from({ length: yielded }, (_, index) => index);
      expect(values.toSorted((a, b) => a - b)).toEqual(indexes);
      expect(
        starts()
          .map(({ index }) => index)
          .sort((a, b) => a - b),
      ).toEqual(indexes);
    },
  };
}

/** Long jobs on each named node and a flow of short ones, both under the default policy and under `'never'`. */
export async function startWorkload(grid: Grid, trail: Trail, on: string[]) {
  const held = [Held, HeldOnce].map((task) => grid.submit(task, { trail: trail.path, on }));
  const isOwn = ({ data }: { data?: unknown }) => held.some(({ id }) => id === data);
  await trail.reached(2 * on.length, 'start', isOwn);
  const flows = await Promise.all([Flow, FlowOnce].map((task) => startFlow(grid, trail, task)));
  return {
    goesOn: () => Promise.all(flows.map((flow) => flow.goesOn())),
    /** Lets it finish, and checks that no job moved or ran twice. */
    async expectUndisturbed() {
      trail.open('gate');
      trail.open('retry');
      for (const flow of flows) await flow.expectEachOnce();
      for (const { result } of held)
        expect(await result).toEqual(on.map((node, index) => ({ index, attempt: 1, node })));
      expect(trail.marks().filter(isOwn)).toHaveLength(2 * on.length);
      expect(trail.marks('abort').filter(isOwn)).toEqual([]);
    },
  };
}
