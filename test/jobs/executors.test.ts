import { rmSync } from 'node:fs';
import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { compiled } from '../support/compiled.js';
import { testGrid } from '../support/grids.js';
import { startNatsServer } from '../support/nats-server.js';
import { isRunning, startNodeProcess } from '../support/processes.js';
import { newTrail } from '../support/trail.js';
import { inlineGrid, latch, raise, range, taskOf } from '../tasks/inline.js';
import { eventsOf, gridsServing } from './served-grids.js';
import { FailsOnBrokenNodes, Leaky, OneLongJob } from './tasks.js';
import { Doubles } from './unsteady-module.js';

const UNSTEADY = await compiled('./unsteady-module.ts', import.meta.url);
const serve = await gridsServing(await compiled('./tasks.ts', import.meta.url));

test('a module that throws on its first import shows the real error, and a new executor serves', async () => {
  const trail = newTrail(onTestFinished);
  trail.open('fault');
  const { url: servers } = await startNatsServer({ jetstream: false });
  const env = { FAULT_FILE: join(trail.path, 'fault') };
  const node = await startNodeProcess(UNSTEADY, servers, 'a', [], { env });
  const grid = await testGrid({ servers });
  expect(await grid.execute(Doubles, [1, 2, 3, 4, 5])).toEqual([2, 4, 6, 8, 10]);
  expect(await node.line(/could not load/)).toContain('the database was not up yet');
});

test('a node whose module stops loading says why, keeps trying, and serves again', async () => {
  const trail = newTrail(onTestFinished);
  const { url: servers } = await startNatsServer({ jetstream: false });
  const outage = join(trail.path, 'outage');
  const node = await startNodeProcess(UNSTEADY, servers, 'a', ['--recycle-after', '1'], {
    env: { OUTAGE_FILE: outage },
  });
  const grid = await testGrid({ servers });
  const failed = eventsOf(grid, 'job.failed');
  trail.open('outage');
  const task = grid.submit(Doubles, [1, 2, 3]);
  await expect.poll(() => node.logs().filter(({ msg }) => /could not load/.test(msg)).length).toBeGreaterThan(5);
  expect(failed[0]).toMatchObject({
    cause: 'rejected',
    error: { code: 'MODULE_FAILED', message: expect.stringContaining('the database is down') },
  });
  rmSync(outage);
  expect(await task.result).toEqual([2, 4, 6]);
  expect(grid.nodes().map(({ id }) => id)).toEqual([node.id]);
});

test('recycling keeps leaking jobs under a memory cap, and counts as no failure', async () => {
  const grid = await serve({ recycleAfter: 10, executorMemory: 64 });
  const failed = eventsOf(grid, 'job.failed');
  const reports = await grid.execute(Leaky, 100);
  const pids = [...new Set(reports.map(({ pid }) => pid))];
  expect(pids.map((pid) => reports.filter((report) => report.pid === pid).length)).toEqual(Array(10).fill(10));
  expect(Math.max(...reports.map(({ heapMiB }) => heapMiB))).toBeLessThan(64);
  expect(failed).toEqual([]);
  await expect.poll(() => pids.filter(isRunning)).toEqual([]);
});

test('a node that fails every job is rested, and no retry goes back to it', async () => {
  const grid = await serve({ nodes: [{ name: 'broken', attributes: { broken: true } }, { name: 'healthy' }] });
  const [failed, rested] = [eventsOf(grid, 'job.failed'), eventsOf(grid, 'node.rested')];
  expect(await grid.execute(FailsOnBrokenNodes, 20)).toEqual(Array(20).fill('healthy'));
  expect(failed.filter(({ attempt }) => attempt > 1)).toEqual([]);
  expect(rested[0]).toMatchObject({ node: { name: 'broken' }, taskName: 'FailsOnBrokenNodes', ms: 1000 });
  expect(failed.length).toBeLessThan(20);
});

test('bad input rests a healthy node once, and not again while no other node succeeds', async () => {
  const release = latch<string>();
  const { Task, starts } = taskOf((row) =>
    row === 'long' ? release.opened : row === 'bad' ? raise(new Error(row)) : row,
  );
  const grid = await inlineGrid(Task);
  const rested = eventsOf(grid, 'node.rested');
  const long = grid.execute(Task, ['long']);
  await expect.poll(() => starts).toHaveLength(1);
  const rows = [...Array(10).fill('bad'), 'good'];
  expect(await grid.execute(Task, rows, { partialResults: true, timeout: 20_000 })).toEqual(['good']);
  expect(rested).toMatchObject([{ ms: 1000 }]);
  release.open('done');
  expect(await long).toEqual(['done']);
});

test.each([
  ['another executor', { executors: 2 }],
  ['another node', { nodes: 2 }],
])(
  'the tiny jobs before a long one are reported, and those behind it finish on %s, while it runs',
  async (_, options) => {
    const grid = await serve(options);
    const trail = newTrail(onTestFinished);
    const failed = eventsOf(grid, 'job.failed');
    const task = grid.submit(OneLongJob, { trail: trail.path, count: 5000, long: 2500 });
    const finished = new Set<number>();
    task.on('job.finished', ({ index }) => finished.add(index));
    await expect.poll(() => range(5000).filter((index) => index !== 2500 && !finished.has(index))).toEqual([]);
    trail.open();
    expect(await task.result).toEqual(range(5000));
    expect(trail.marks()).toHaveLength(1);
    expect(failed).toEqual([]);
  },
);
