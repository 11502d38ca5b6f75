import { alwaysFailover } from 'rekindle';
import { describe, expect, onTestFinished, test } from 'vitest';
import { gridsServing } from '../jobs/served-grids.js';
import { compiled } from '../support/compiled.js';
import { failureOf, testCluster, testGrid } from '../support/grids.js';
import { newTrail } from '../support/trail.js';
import { Computes, Grows, LoadsModel, Shells, type Use, Uses, Visits, Waits } from './tasks.js';

const module = await compiled('./tasks.ts', import.meta.url);
const serve = await gridsServing(module);
/** With no allowance at all, a job that was charged fails for good. */
const failoverSpi = alwaysFailover({ maximumFailoverAttempts: 0 });
const ignore = () => {};

describe('a job that declares memory', () => {
  test.each<[Use, RegExp]>([
    ['buffers, for good', /It declared 100 MiB of memory, and was stopped at \d+ MiB\. Raise/],
    ['heap, in a loop that never yields', /It declared 100 MiB/],
    ['a subprocess', /\(\d+ MiB in subprocesses\)/],
    ['a grandchild, while it blocks', /in subprocesses/],
  ])('fails alone, and is named, if it uses more: %s', async (use, message) => {
    const grid = await serve({ executors: 2, failoverSpi });
    const jobs: [Use, number][] = [
      ['buffers', 60],
      [use, 160],
      ['buffers', 60],
    ];
    const task = grid.submit(Uses, jobs, { resources: { memory: 100 }, partialResults: true });
    expect(await task.result).toEqual([1, 1]);
    expect(task.failures).toMatchObject([
      { index: 1, attempts: [{ cause: 'crashed' }], error: { cause: { code: 'JOB_OUT_OF_MEMORY', message } } },
    ]);
  });

  test.each([1, 0.5])('is held to its own amount beside frugal jobs, on %s slots of one executor', async (slots) => {
    const grid = await serve({ concurrency: Math.ceil(3 * slots), resources: { memory: 2000 }, failoverSpi });
    const jobs = [1, 160, 1].map((mib): [Use, number] => [mib > 1 ? 'buffers, for good' : 'buffers', mib]);
    const task = grid.submit(Uses, jobs, { resources: { memory: 100, slots }, partialResults: true });
    expect(await task.result).toEqual([1, 1]);
    expect(task.failures).toMatchObject([
      { index: 1, attempts: [{ cause: 'crashed' }], error: { cause: { code: 'JOB_OUT_OF_MEMORY' } } },
    ]);
  });

  test('is found among jobs that share its executor', async () => {
    const grid = await serve({ failoverSpi });
    const jobs = Array.from({ length: 4 }, (_, at): [Use, number] =>
      at === 2 ? ['buffers, for good', 200] : ['buffers', 5],
    );
    const task = grid.submit(Uses, jobs, { resources: { memory: 20, slots: 0.02 }, partialResults: true });
    expect(await task.result).toHaveLength(3);
    expect(task.failures).toMatchObject([{ index: 2, error: { cause: { code: 'JOB_OUT_OF_MEMORY' } } }]);
  });

  test("is not charged for garbage, for an earlier job's memory or for setup()", async () => {
    const grid = await serve({ failoverSpi });
    const jobs: [Use, number][] = [
      ['buffers', 90],
      ['garbage', 80],
      ['heap', 90],
    ];
    expect(await grid.execute(LoadsModel, jobs, { resources: { memory: 100 } })).toEqual([1, 1, 1]);
  });

  test('gets more next time, beyond executorMemory', async () => {
    const grid = await serve({ executorMemory: 64 });
    expect(await grid.execute(Grows, [['heap', 300]])).toEqual([2]);
  });
});

test('a hundred jobs that wait share a slot, in an executor apart from jobs that compute', async () => {
  const grid = await serve({ executors: 2 });
  const trail = newTrail(onTestFinished);
  const waiting = grid.execute(Visits, { trail: trail.path, count: 100 }, { resources: { slots: 0.01 } });
  await trail.reached(100);
  await grid.execute(Visits, { trail: trail.path, count: 4, spinMs: 20 });
  trail.open();
  await waiting;
  const pidsOf = (kind: string) => new Set(trail.marks().flatMap(({ data, pid }) => (data === kind ? pid : [])));
  const [pid, ...others] = pidsOf('waits');
  expect([others, pidsOf('computes').has(pid!)]).toEqual([[], false]);
});

test('a node holds its resources against all origins, through the death of another node', async () => {
  const flags = ['--concurrency', '4', '--resource', 'gpu=2'];
  const { server, grid, nodes } = await testCluster(module, ['a', 'b'], {}, flags);
  const origins = [grid, await testGrid({ servers: server.url }), await testGrid({ servers: server.url })];
  const trail = newTrail(onTestFinished);
  const results = origins.map((origin) =>
    origin.execute(Visits, { trail: trail.path, count: 4 }, { resources: { gpu: 1 } }),
  );
  await trail.reached(4);
  nodes.a!.kill();
  await expect.poll(() => grid.admin.nodes().map(({ waiting }) => waiting > 2), { timeout: 10_000 }).toEqual([true]);
  expect(trail.marks().filter(({ node }) => node === 'b')).toHaveLength(2);
  trail.open();
  expect((await Promise.all(results)).flat()).toHaveLength(12);
});

test('memory defaults to what the machine has', async () => {
  const grid = await serve({ topologyWait: 0 });
  const { memory } = grid.localNodes[0]!.report().resources;
  const error = await failureOf(grid.execute(Waits, 1, { resources: { memory: memory! + 1 } }));
  expect(error.message).toContain(`the most that any node has is ${memory} MiB`);
  expect(await grid.execute(Waits, 1, { resources: { memory } })).toHaveLength(1);
});

test('a node names the task whose jobs fill its slots and only wait, and not those that keep a core busy', async () => {
  const [waits, ...busy] = await Promise.all([
    ...[Waits, Computes, Shells].map(async (task) => {
      const grid = await serve();
      void grid.execute(task, 1000).catch(ignore);
      return grid.localNodes[0]!;
    }),
    serve({ concurrency: 4 }).then((grid) => {
      void grid.execute(Waits, 1000, { maxConcurrentJobs: 2 }).catch(ignore);
      return grid.localNodes[0]!;
    }),
  ]);
  await expect.poll(() => waits!.report().onlyWaiting, { timeout: 10_000 }).toEqual(['Waits']);
  const finished = waits!.report().finished;
  await expect.poll(() => waits!.report().finished, { timeout: 10_000 }).toBeGreaterThan(finished + 15);
  expect(busy.map((node) => node.report().onlyWaiting)).toEqual([[], [], []]);
});
