import { fileURLToPath } from 'node:url';
import type { GridOptions, RunOptions, TaskClass, TaskHandle } from 'rekindle';
import { beforeAll, expect, onTestFinished } from 'vitest';
import { compiled } from '../support/compiled.js';
import { testGrid } from '../support/grids.js';
import { type NatsServer, startNatsServer } from '../support/nats-server.js';
import { startNodeProcess, startProcess } from '../support/processes.js';
import { newTrail } from '../support/trail.js';
import type { Place } from './raw-store.js';
import type { Numbers, Plan } from './tasks.js';

export const TASKS = await compiled('./tasks.ts', import.meta.url);
const CALLER = fileURLToPath(await compiled('./caller.ts', import.meta.url));

/** Nodes in the test's own process pause when it does, so they can do with less patience than other processes. */
export const QUICK = { failureDetectionTimeout: 500, drainTimeout: 0, abortGrace: 0 };
const PROCESS_TIMEOUT = 2000;

let grids = 0;

export function placeOn(...servers: { url: string }[]): Place {
  return { servers: servers.map(({ url }) => url), grid: `grid${++grids}` };
}

/** One server for a whole file, on which each test gets a grid of its own. */
export function sharedServer(): () => Place {
  let server: NatsServer;
  beforeAll(async () => {
    server = await startNatsServer();
  });
  return () => placeOn(server);
}

export function newPlan(count: number, ...holds: number[]) {
  const trail = newTrail(onTestFinished);
  const plan: Plan = { trail: trail.path, count, holds };
  return {
    plan,
    trail,
    open: (hold = holds[0]) => trail.open(String(hold)),
    /** How often each job has started. */
    starts: () => {
      const marks = trail.marks();
      return Array.from({ length: count }, (_, at) => marks.filter(({ index }) => index === at).length);
    },
  };
}

export function journalled(task: TaskHandle<any, any>, count: number) {
  return expect.poll(() => task.progress.completed).toBe(count);
}

/** A grid in this process, with nodes that start in a few ms. */
export async function quickGrid(place: Partial<Place>, tasks: TaskClass[], options: GridOptions = {}) {
  const grid = await testGrid({ ...QUICK, ...place, ...options });
  return { grid, addNode: (concurrency = 16) => grid.addNode({ tasks, isolation: 'inline', concurrency }) };
}

/** Runs a task on one node up to its plan's hold. `replaceOwner` kills that node, starts another and lets the jobs go. */
export async function halfDone(
  place: Place,
  taskClass: TaskClass,
  {
    count = 8,
    hold = 4,
    completed = hold,
    ...options
  }: RunOptions & Partial<Record<'count' | 'hold' | 'completed', number>> = {},
) {
  const steps = newPlan(count, hold);
  const { grid, addNode } = await quickGrid(place, [taskClass]);
  const owner = await addNode();
  const task: TaskHandle<any> = grid.submit(taskClass as typeof Numbers, steps.plan, {
    id: 'task',
    detach: true,
    ...options,
  });
  await journalled(task, completed);
  async function replaceOwner() {
    await owner.kill();
    await addNode();
    steps.open();
    return task.result;
  }
  return { ...steps, grid, addNode, owner, task, replaceOwner };
}

/** Real processes on one grid. */
export function processesOn(place: Place) {
  const options = { ...place, failureDetectionTimeout: PROCESS_TIMEOUT };
  const server = String(place.servers);
  const common = ['--grid', place.grid, '--failure-detection-timeout', String(PROCESS_TIMEOUT), '--concurrency', '16'];
  return {
    options,
    startNode: (name: string, flags: string[] = ['--isolation', 'inline']) =>
      startNodeProcess(TASKS, server, name, [...common, ...flags]),
    startCaller: (plan: Plan, id: string) => startProcess([CALLER, JSON.stringify({ options, plan, id })]),
  };
}
