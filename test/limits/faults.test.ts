import { fileURLToPath } from 'node:url';
import { expect, onTestFinished, test } from 'vitest';
import { compiled } from '../support/compiled.js';
import { testCluster, testGrid, testProxy } from '../support/grids.js';
import { startNodeProcess, startProcess } from '../support/processes.js';
import { newTrail } from '../support/trail.js';
import { mostAtOnce, mostWithin } from './measures.js';
import { type Step, Steps } from './tasks.js';

const TASKS = await compiled('./tasks.ts', import.meta.url);
const CALLER = fileURLToPath(await compiled('./caller.ts', import.meta.url));
const TIMING = { failureDetectionTimeout: 1500 };
const FLAGS = ['--failure-detection-timeout', '1500', '--concurrency', '8'];
const rateLimit = { key: 'api', jobs: 10, per: 200 };
const concurrencyLimit = { key: 'db', jobs: 3 };

async function stage(names: string[]) {
  const cluster = await testCluster(TASKS, names, TIMING, FLAGS);
  const trail = newTrail(onTestFinished);
  const stepOf = (tag: string, ms?: number): Step => ({ trail: trail.path, tag, ms });
  return {
    ...cluster,
    trail,
    steps: (count: number, tag: string, ms?: number): Step[] => Array(count).fill(stepOf(tag, ms)),
    started: (count: number, tag: string) => trail.reached(count, 'start', ({ data }) => data.tag === tag),
    starts: () => trail.marks().map(({ data }) => data.from),
    spans: () => trail.marks('end').map(({ data }) => data),
    startCaller(task: string, count: number, ms: number | undefined, run: object) {
      const options = { servers: cluster.server.url, ...TIMING };
      return startProcess([CALLER, JSON.stringify({ options, task, step: stepOf('caller', ms), count, run })]);
    },
  };
}

test('two processes keep to a rate through a frozen node, a broker crash and the death of one of them', async () => {
  const { grid, server, nodes, steps, started, starts, startCaller } = await stage(['a', 'b']);
  const caller = startCaller('Steps', 10_000, 5, { rateLimit });
  await started(10, 'caller');
  const own = grid.map(Steps, steps(150, 'own', 5), { rateLimit });
  await started(10, 'own');
  nodes.a!.freeze();
  await expect.poll(() => grid.nodes()).toHaveLength(1);
  nodes.a!.thaw();
  await started(40, 'own');
  await server.restart();
  await started(70, 'own');
  caller.kill();
  expect(await own).toHaveLength(150);
  expect(mostWithin(starts(), rateLimit.per)).toBe(rateLimit.jobs);
});

test('jobs that cross a slow link and arrive together do not start together', async () => {
  const { grid, server, steps, starts } = await stage([]);
  const proxy = await testProxy(server, { roundTripMs: 60, bitsPerSecond: 8e6 });
  await startNodeProcess(TASKS, proxy.url, 'far', FLAGS);
  await grid.waitForNodes(1);
  const jobs = steps(12, 'own', 0).map((step, at) => ({ ...step, padding: new Uint8Array(at % 6 ? 0 : 300_000) }));
  await grid.map(Steps, jobs, { rateLimit: { key: 'api', jobs: 2, per: 100 } });
  expect(starts()).toHaveLength(12);
  expect(mostWithin(starts(), 100)).toBeLessThanOrEqual(2);
});

test('running jobs keep their permits through an outage of the broker that outlasts their lease', async () => {
  const { grid, server, trail, steps, started, spans } = await stage(['a']);
  const other = await testGrid({ servers: server.url, ...TIMING });
  const holding = grid.map(Steps, steps(3, 'holding'), { concurrencyLimit });
  await started(3, 'holding');
  const waiting = other.map(Steps, steps(3, 'waiting', 0), { concurrencyLimit });
  await server.kill();
  await new Promise((resolve) => setTimeout(resolve, TIMING.failureDetectionTimeout));
  await server.restart();
  // It takes as long again, in which a wrongly freed permit would be used.
  await other.call(Steps, steps(1, 'unlimited', TIMING.failureDetectionTimeout)[0]!);
  trail.open();
  expect([await holding, await waiting]).toEqual([
    [1, 1, 1],
    [1, 1, 1],
  ]);
  expect(mostAtOnce(spans().filter(({ tag }) => tag !== 'unlimited'))).toBe(3);
});

test("a killed origin's jobs are stopped before its permits go to another", async () => {
  const { grid, steps, started, spans, startCaller } = await stage(['a']);
  const caller = startCaller('Steps', 3, undefined, { concurrencyLimit });
  await started(3, 'caller');
  caller.kill();
  await grid.map(Steps, steps(6, 'own', 20), { concurrencyLimit });
  expect(spans()).toHaveLength(9);
  expect(mostAtOnce(spans())).toBe(3);
});

test("a durable task's attempts run on through its owner's death, and keep their permits", async () => {
  const { grid, trail, steps, started, spans, startCaller } = await stage(['a', 'b']);
  const caller = startCaller('StoredSteps', 5, undefined, { concurrencyLimit, id: 'task' });
  await started(3, 'caller');
  const own = grid.map(Steps, steps(3, 'own', 0), { concurrencyLimit });
  caller.kill();
  const task = await grid.attach('task');
  await expect
    .poll(() => grid.admin.task('task').catch(() => undefined))
    .toMatchObject({ jobStates: { dispatched: 3 } });
  await grid.call(Steps, steps(1, 'unlimited', TIMING.failureDetectionTimeout)[0]!);
  trail.open();
  expect(await task.result).toEqual([1, 1, 1, 1, 1]);
  await own;
  expect(spans()).toHaveLength(9);
  expect(mostAtOnce(spans().filter(({ tag }) => tag !== 'unlimited'))).toBe(3);
});
