import { alwaysFailover, neverFailover, type TaskHandle } from 'rekindle';
import { describe, expect, onTestFinished, test } from 'vitest';
import { capturedLog } from '../access/captured-log.js';
import { compiled } from '../support/compiled.js';
import { failureOf, testCluster } from '../support/grids.js';
import { newTrail } from '../support/trail.js';
import { range } from '../tasks/inline.js';
import { type Crash, SideBySide, Skipping, Tiny, Untidy } from './crash-tasks.js';
import { eventsOf, gridsServing } from './served-grids.js';

const TASKS = await compiled('./crash-tasks.ts', import.meta.url);
const serve = await gridsServing(TASKS);

/** With no allowance at all, a neighbour that was charged would fail for good. */
const failoverSpi = alwaysFailover({ maximumFailoverAttempts: 0 });

function expectOnlyCulprit(task: TaskHandle, index: number, reason: RegExp) {
  expect(task.failures.map((failure) => failure.index)).toEqual([index]);
  const [{ error, attempts }] = task.failures;
  expect(attempts.map(({ cause }) => cause).filter((cause) => cause !== 'interrupted')).toEqual(['crashed']);
  expect(error.message).toMatch(new RegExp(`^Job ${index} of task "\\w+" failed on node "a"`));
  expect(error.cause).toMatchObject({ code: 'JOB_CRASHED', message: expect.stringMatching(reason) });
}

describe.each<[Crash, RegExp]>([
  ['exit', /exited with code 7/],
  ['segfault', /SIGSEGV/],
  ['heap overflow', /out of memory/],
  ['off-heap overflow', /ran out of memory \(executorMemory is 64 MiB\)/],
  ['unhandled rejection', /nobody caught this/],
])('a job that ends in %s fails alone and is named', (crash, reason) => {
  const startCluster = (...flags: string[]) =>
    testCluster(TASKS, ['a'], { failoverSpi }, ['--executor-memory', '64', ...flags]);

  test('among batched tiny jobs', async () => {
    const { grid, nodes } = await startCluster();
    const task = grid.submit(Tiny, { count: 2000, culprit: 1900, crash }, { partialResults: true });
    expect(await task.result).toEqual(range(2000).filter((index) => index !== 1900));
    expectOnlyCulprit(task, 1900, reason);
    expect(grid.nodes().map(({ id }) => id)).toEqual([nodes.a.id]);
  });

  test('beside three others in one executor', async () => {
    const { grid, nodes } = await startCluster('--concurrency', '4');
    const trail = newTrail(onTestFinished);
    const task = grid.submit(SideBySide, { trail: trail.path, crash }, { partialResults: true });
    expect(new Set((await trail.reached(4)).map(({ pid }) => pid)).size).toBe(1);
    trail.open();
    expect(await task.result).toEqual([0, 1, 3]);
    expectOnlyCulprit(task, 2, reason);
    expect(grid.nodes().map(({ id }) => id)).toEqual([nodes.a.id]);
  });
});

describe('among thousands of tiny jobs', () => {
  const [count, culprit] = [2000, 1500];
  const others = range(count).filter((index) => index !== culprit);

  test.each([
    ['exits', 'exit', 'crashed', {}],
    ['times out', 'spin', 'timeout', { jobTimeout: 500 }],
  ] as const)('one that %s is the only failure that result() sees', async (_, crash, cause, options) => {
    const grid = await serve({ abortGrace: 50 });
    const output = await grid.execute(Skipping, { count, culprit, crash }, options);
    expect(output).toEqual({ values: others, failed: [`${culprit} ${cause}`] });
  });

  test("one that times out under 'never' is the one that is named", async () => {
    const grid = await serve({ failoverSpi: neverFailover(), abortGrace: 50 });
    const error = await failureOf(grid.execute(Tiny, { count, culprit, crash: 'spin' }, { jobTimeout: 500 }));
    expect(error).toMatchObject({ jobId: expect.stringMatching(`/${culprit}$`), attempts: [{ cause: 'timeout' }] });
  });

  test.each<Crash>(['exit', 'segfault', 'unhandled rejection'])(
    "one that ends in %s under 'never' is the one that is named",
    async (crash) => {
      const grid = await serve({ failoverSpi: neverFailover() });
      const error = await failureOf(grid.execute(Tiny, { count, culprit, crash }));
      expect(error).toMatchObject({ jobId: expect.stringMatching(`/${culprit}$`), attempts: [{ cause: 'crashed' }] });
    },
  );
});

test("under 'never', result() sees exactly the tiny job that segfaults, and no other is lost", async () => {
  const grid = await serve({ failoverSpi: neverFailover() });
  const output = await grid.execute(Skipping, { count: 400, culprit: 300, crash: 'segfault' });
  expect(output).toEqual({ values: range(400).filter((index) => index !== 300), failed: ['300 crashed'] });
});

test('a job that sends its executor SIGTERM has crashed', async () => {
  const grid = await serve({ failoverSpi });
  expect(await failureOf(grid.execute(Tiny, { count: 1, culprit: 0, crash: 'SIGTERM' }))).toMatchObject({
    attempts: [{ cause: 'crashed' }],
    cause: { code: 'JOB_CRASHED', message: expect.stringContaining('SIGTERM') },
  });
});

test('a job that always exits is named after its three tries, and the grid takes the next task', async () => {
  const grid = await serve({ nodes: 3, failoverSpi: alwaysFailover({ maximumFailoverAttempts: 2 }) });
  const failed = eventsOf(grid, 'job.failed');
  const task = grid.submit(Tiny, { count: 30, culprit: 11, crash: 'exit' }, { partialResults: true });
  expect(await task.result).toHaveLength(29);
  const charged = failed.filter(({ cause }) => cause !== 'interrupted');
  expect(charged).toMatchObject(Array(3).fill({ index: 11, cause: 'crashed' }));
  expect(new Set(charged.map(({ node }) => node.id)).size).toBe(3);
  expect(task.failures).toMatchObject([{ index: 11, error: { code: 'FAILOVER_REFUSED' } }]);
  expect(await grid.execute(Tiny, { count: 3 })).toEqual([0, 1, 2]);
});

test('without partial results a crash that cannot move fails the task, with the uncaught error as its cause', async () => {
  const grid = await serve();
  const error = await failureOf(grid.execute(Tiny, { count: 1, culprit: 0, crash: 'unhandled rejection' }));
  expect(error).toMatchObject({
    code: 'FAILOVER_REFUSED',
    jobId: expect.stringMatching(/\/0$/),
    cause: { code: 'JOB_CRASHED', cause: { stack: expect.stringContaining('crash-tasks') } },
  });
});

test.each([
  ['rejection', []],
  ['throwing timer', ['interrupted']],
] as const)(
  'a %s that a finished job left behind is logged under its id, and not charged to the next',
  async (leaves, causes) => {
    const { logger, entries } = capturedLog();
    const grid = await serve({ failoverSpi, logger });
    const failed = eventsOf(grid, 'job.failed');
    const trail = newTrail(onTestFinished);
    const task = grid.submit(Untidy, { trail: trail.path, leaves });
    await trail.reached(2);
    trail.open();
    await expect.poll(() => entries).toContainEqual(expect.objectContaining({ level: 40, jobId: `${task.id}/0` }));
    trail.open('release');
    expect(await task.result).toEqual([0, 1]);
    expect(failed.map(({ cause }) => cause)).toEqual(causes);
  },
);
