import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, onTestFinished, test, vi } from 'vitest';
import { MockServices, sampleCsv } from '../../packages/examples/src/backfill/mock-services.js';
import { Backfill, CheckRows } from '../../packages/examples/src/backfill/tasks.js';
import { compiled } from '../support/compiled.js';
import { testCluster, testGrid } from '../support/grids.js';
import { newTrail } from '../support/trail.js';
import { startExample } from './support.js';

const TASKS = await compiled('../../packages/examples/src/backfill/tasks.ts', import.meta.url);
/** Slow enough that the run outlasts what the test does to it. */
const SLOW_API = 400;

async function prepare(rows: number) {
  const services = new MockServices();
  vi.stubEnv('SERVICES_URL', await services.start());
  onTestFinished(() => services.stop());
  const csv = join(newTrail(onTestFinished).path, 'customers.csv');
  writeFileSync(csv, sampleCsv(rows));
  return { services, csv };
}

test('10,000 rows are stored once, within the limit, through a broker restart and a deploy', async () => {
  const { services, csv } = await prepare(10_000);
  services.latency = SLOW_API;
  const { grid, server, nodes, addNode } = await testCluster(TASKS, ['a', 'b'], {}, ['--concurrency', '4']);
  const task = grid.submit(Backfill, { csv, batchSize: 50 });
  const advanced = () => {
    const before = task.progress.completed;
    return expect.poll(() => task.progress.completed).toBeGreaterThan(before);
  };
  await advanced();

  const submittedAt = performance.now();
  expect(await grid.map(CheckRows, ['1,a@example.com', '2,b', '3,c@example.com'])).toEqual([true, false, true]);
  expect(performance.now() - submittedAt).toBeLessThan(2000);

  await server.restart();
  await advanced();
  for (const node of Object.values(nodes)) {
    node.signal('SIGTERM');
    const [{ code }] = await Promise.all([node.exited, addNode(`new ${node.name}`)]);
    expect(code).toBe(0);
  }
  expect(task.progress.completed).toBeLessThan(200);
  services.latency = 2;

  const malformed = [1400, 2800, 4200, 5600, 7000, 8400, 9800].map((id) => `${id},no address`);
  expect(await task.result).toEqual({ stored: 9993, malformed, toResubmit: [] });
  expect(services.records).toHaveLength(9993);
  expect(new Set(services.records.map(({ id }) => id)).size).toBe(9993);
  expect(services.calls.throttled).toBe(0);
  expect(services.calls.failed).toBeGreaterThanOrEqual(22);
});

test('three backfills from two processes share 50 calls a second through a node kill, with no 429', async () => {
  const { code, stdout } = await startExample('shared-api').exited;
  expect(stdout).toMatch(/Killed node-1 after [12]\d\d calls/);
  expect(stdout.match(/4997 rows stored, 3 malformed, 0 to resubmit/g)).toHaveLength(3);
  expect(stdout).toMatch(/at most (4\d|50) in a second, and answered 0 with 429/);
  expect(code).toBe(0);
});

test('a batch that the API refuses is not retried, and its rows are listed to resubmit', async () => {
  const { services, csv } = await prepare(7);
  services.refusedIds.add('3');
  const grid = await testGrid({ tasks: [Backfill], isolation: 'inline' });
  expect(await grid.execute(Backfill, { csv, batchSize: 2 })).toEqual({
    stored: 5,
    malformed: [],
    toResubmit: ['3,user3@example.com', '4,user4@example.com'],
  });
  expect(services.calls.refused).toBe(1);
});

test('the backfill outlives its program, and running that again collects the answer', async () => {
  const { services, csv } = await prepare(3000);
  services.latency = SLOW_API;
  const { server } = await testCluster(TASKS, ['a'], {}, ['--concurrency', '8']);
  const start = () => startExample('backfill', [csv], { env: { REKINDLE_SERVER: server.url } });
  const first = start();
  await first.line(/Meanwhile/);
  first.kill();
  await first.exited;
  expect(services.records.length).toBeLessThan(2998);
  services.latency = 2;
  await expect.poll(() => services.records.length).toBe(2998);

  const { code, stdout } = await start().exited;
  expect(stdout).toContain('2998 rows stored, 2 malformed, 0 to resubmit');
  expect(services.records).toHaveLength(2998);
  expect(code).toBe(0);
});
