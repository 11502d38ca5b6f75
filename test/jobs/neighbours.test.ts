import { setImmediate } from 'node:timers/promises';
import { alwaysFailover, neverFailover } from 'rekindle';
import { describe, expect, onTestFinished, test, vi } from 'vitest';
import { compiled } from '../support/compiled.js';
import { failureOf } from '../support/grids.js';
import { isRunning } from '../support/processes.js';
import { newTrail } from '../support/trail.js';
import { range } from '../tasks/inline.js';
import { type Act, Acts, HangsInSetup, Intolerant, Parent, SlowSetup } from './neighbour-tasks.js';
import { eventsOf, gridsServing } from './served-grids.js';

const serve = await gridsServing(await compiled('./neighbour-tasks.ts', import.meta.url));

/** With no allowance at all, a neighbour that was charged would fail for good. */
const failoverSpi = alwaysFailover({ maximumFailoverAttempts: 0 });

function planner() {
  const trail = newTrail(onTestFinished);
  return {
    ...trail,
    plan: (...acts: Act[]) => ({ trail: trail.path, acts }),
    /** `count` jobs that do `usual`, except for the one at `index`. */
    crowd: (count: number, usual: Act, index: number, odd: Act) => ({
      trail: trail.path,
      acts: range(count).map((at) => (at === index ? odd : usual)),
    }),
    mostStarts: () => Math.max(...trail.marks().map(({ attempt }) => attempt)),
  };
}

const allBut = (count: number, index: number) => range(count).filter((at) => at !== index);
const expectToEnd = (pid: number) => expect.poll(() => isRunning(pid), { interval: 100 }).toBe(false);

describe('a job that blocks its thread', () => {
  test.each<[Act, number, number]>([
    ['block', 100, 2],
    ['block after an await', 100, 2],
    ['block in a callback', 2, 2],
  ])('is the only one to time out: %s, among %i', async (act, count, mostStarts) => {
    const grid = await serve({ concurrency: count, abortGrace: 100, failoverSpi });
    const trail = planner();
    const culprit = count / 2;
    const options = { jobTimeout: 1000, partialResults: true };
    const task = grid.submit(Acts, trail.crowd(count, 'nap', culprit, act), options);
    expect(await task.result).toEqual(allBut(count, culprit));
    expect(task.failures).toMatchObject([{ index: culprit, error: { cause: { code: 'JOB_TIMEOUT' } } }]);
    expect(trail.mostStarts()).toBe(mostStarts);
  });

  test("is the one that is named under 'never'", async () => {
    const grid = await serve({ concurrency: 20, abortGrace: 100, failoverSpi: neverFailover() });
    const plan = planner().crowd(20, 'nap', 12, 'block after an await');
    const error = await failureOf(grid.execute(Acts, plan, { jobTimeout: 700 }));
    expect(error).toMatchObject({ jobId: expect.stringMatching(/\/12$/), attempts: [{ cause: 'timeout' }] });
  });

  test('does not hold back the values of the jobs that finished just before it', async () => {
    const grid = await serve({ concurrency: 9, failoverSpi: neverFailover() });
    const trail = planner();
    const task = grid.submit(Acts, trail.crowd(9, 'nothing', 8, 'block until released'));
    await expect.poll(() => task.progress.completed).toBe(8);
    trail.open('release');
    expect(await task.result).toEqual(range(9));
  });

  test('for a while costs its neighbours none of their time', async () => {
    const grid = await serve({ concurrency: 10, failoverSpi: neverFailover() });
    const trail = planner();
    const neighbours = grid.submit(Acts, trail.plan('nap', 'nap'), { jobTimeout: 1000 });
    const blocker = grid.submit(Acts, trail.plan('block for a while'));
    const late = grid.submit(Acts, trail.plan('nap'), { jobTimeout: 1000 });
    expect(await Promise.all([neighbours.result, blocker.result, late.result])).toEqual([[0, 1], [0], [0]]);
    expect(trail.marks()).toHaveLength(4);
  });

  test('and is cancelled is waited for, if a kill would lose a job that may not run again', async () => {
    const grid = await serve({ concurrency: 2, abortGrace: 50, failoverSpi: neverFailover() });
    const trail = planner();
    const neighbour = grid.submit(Acts, trail.plan('wait'));
    const blocker = grid.submit(Acts, trail.plan('block for a while'));
    await trail.reached(2);
    blocker.cancel();
    trail.open('release');
    expect(await neighbour.result).toEqual([0]);
  });

  test('with no time limit runs on, and other tasks move to other executors', async () => {
    const grid = await serve({ concurrency: 10, failoverSpi });
    const trail = planner();
    const started = grid.submit(Acts, trail.plan('wait once'));
    const blocker = grid.submit(Acts, trail.plan('block until released'));
    await trail.reached(2);
    expect(await Promise.all([started.result, grid.execute(Acts, trail.plan('nothing'))])).toEqual([[0], [0]]);
    trail.open('release');
    expect(await blocker.result).toEqual([0]);
    expect(blocker.progress.moves).toBe(0);
    await expect.poll(() => grid.localNodes[0].pids).toHaveLength(1);
  });
});

describe('a crash among many slots', () => {
  test('reruns the neighbours all at once, in two executors', async () => {
    const grid = await serve({ concurrency: 200, failoverSpi });
    const trail = planner();
    const task = grid.submit(Intolerant, trail.crowd(200, 'wait', 7, 'die once'));
    await trail.reached(200);
    trail.open();
    const reruns = await trail.reached(200, 'start', ({ attempt }) => attempt === 2);
    expect(new Set(reruns.map(({ pid }) => pid)).size).toBe(2);
    expect(await grid.execute(Acts, planner().plan('nothing'))).toEqual([0]);
    trail.open('release');
    expect(await task.result).toEqual(range(200));
  });

  test.each<[Act, number]>([
    ['die', Math.log2(32) + 1],
    ['exit', 2],
  ])(
    'is narrowed down to the job that does "%s" within %i starts, while its neighbours still run',
    async (act, starts) => {
      const grid = await serve({ concurrency: 32, failoverSpi });
      const trail = planner();
      const task = grid.submit(Acts, trail.crowd(32, 'wait', 21, act), { partialResults: true });
      await trail.reached(32);
      trail.open();
      await expect.poll(() => task.failures).toMatchObject([{ index: 21, error: { cause: { code: 'JOB_CRASHED' } } }]);
      trail.open('release');
      expect(await task.result).toEqual(allBut(32, 21));
      expect(trail.mostStarts()).toBeLessThanOrEqual(starts);
    },
  );

  test("under 'never' names the job that called process.exit", async () => {
    const grid = await serve({ concurrency: 8, failoverSpi: neverFailover() });
    const trail = planner();
    const task = grid.submit(Acts, trail.crowd(8, 'wait', 5, 'exit'));
    await trail.reached(8);
    trail.open();
    expect((await failureOf(task.result)).message).toMatch(
      /^Job 5 .*exited with code 7, in code that this job started/,
    );
  });
});

describe('a job that ignores its signal', () => {
  test('loses its subprocesses and its slot, and its executor ends when its neighbour has finished', async () => {
    const grid = await serve({ concurrency: 2, abortGrace: 50 });
    const [trail, other] = [planner(), planner()];
    const neighbour = grid.submit(Acts, other.plan('wait'));
    const task = grid.submit(Acts, trail.plan('ignore the signal, with an orphan'));
    const [{ pid, data: orphan }] = await trail.reached(1, 'spawned');
    task.cancel();
    await expectToEnd(orphan);
    await grid.execute(Acts, trail.plan('nothing'));
    expect(trail.marks()[1].pid).not.toBe(pid);
    other.open('release');
    expect(await neighbour.result).toEqual([0]);
    expect(other.marks()).toMatchObject([{ pid }]);
    await expectToEnd(pid);
  });

  test('does not restart the parent that waits for it', async () => {
    const grid = await serve({ abortGrace: 50 });
    const trail = planner();
    expect(await grid.execute(Parent, trail.plan('ignore the signal', 'nothing'))).toEqual([[1]]);
    expect(trail.marks('parent')).toHaveLength(1);
  });

  test('and blocks its thread restarts that parent only once', async () => {
    const grid = await serve({ abortGrace: 50 });
    const trail = planner();
    expect(await grid.execute(Parent, trail.plan('block', 'nothing'))).toEqual([[1]]);
    expect(trail.marks('parent').length).toBeLessThanOrEqual(2);
  });

  test('again and again leaves a bounded number of executors, and restarts nobody', async () => {
    const grid = await serve({ concurrency: 20, abortGrace: 0, failoverSpi });
    const trail = planner();
    const neighbours = [];
    for (let round = 0; round < 6; round++) {
      neighbours.push(grid.execute(Acts, trail.plan('wait')));
      await failureOf(grid.execute(Acts, trail.plan('ignore the signal'), { jobTimeout: 20 }));
    }
    expect(grid.localNodes[0].pids).toHaveLength(4);
    trail.open('release');
    expect(await Promise.all(neighbours)).toEqual(Array(6).fill([0]));
    expect(trail.mostStarts()).toBe(1);
    await expect.poll(() => grid.localNodes[0].pids).toHaveLength(1);
  });
});

test('a cancelled job that leaves an unhandled rejection does not interrupt its neighbour', async () => {
  const grid = await serve({ concurrency: 2, failoverSpi: neverFailover() });
  const trail = planner();
  const neighbour = grid.submit(Acts, trail.plan('wait'));
  const task = grid.submit(Acts, trail.plan('reject when aborted'));
  await trail.reached(2);
  task.cancel();
  await expect.poll(() => grid.localNodes[0].pids).toHaveLength(2);
  trail.open('release');
  expect(await neighbour.result).toEqual([0]);
});

test("a job that a stop aborts in the middle of a 'never' batch is interrupted, and did not throw", async () => {
  const grid = await serve({ failoverSpi: neverFailover() });
  const trail = planner();
  const failed = eventsOf(grid, 'job.failed');
  grid.submit(Intolerant, trail.crowd(600, 'nothing', 500, 'wait')).result.catch(() => {});
  await trail.reached(1, 'start', ({ index }) => index === 500);
  await grid.localNodes[0].stop();
  expect(failed).toMatchObject([{ index: 500, cause: 'interrupted' }]);
});

describe('setup()', () => {
  function setupTrail(act?: Act) {
    const trail = planner();
    vi.stubEnv('SETUP_TRAIL', trail.path).stubEnv('SETUP_ACT', act);
    onTestFinished(() => void vi.unstubAllEnvs());
    return trail;
  }

  test.each<Act>(['ignore the signal', 'block'])('that hangs (%s) fails its jobs over', async (act) => {
    const trail = setupTrail(act);
    const grid = await serve({ nodes: 2, abortGrace: 50 });
    const failed = eventsOf(grid, 'job.failed');
    const plan = trail.plan('nothing', 'nothing', 'nothing');
    expect(await grid.execute(HangsInSetup, plan, { setupTimeout: 500 })).toEqual([0, 1, 2]);
    expect(failed).toMatchObject([
      { cause: 'timeout', error: { message: expect.stringContaining('setup() ran past its setupTimeout of 500 ms') } },
    ]);
    expect(await grid.broadcast(HangsInSetup, { trail: trail.path, act: 'nothing' })).toHaveLength(2);
  });

  test('goes on when the job that waits for it is cancelled', async () => {
    const trail = setupTrail();
    const grid = await serve({ abortGrace: 500 });
    const [node] = grid.localNodes;
    const { pids } = node;
    const task = grid.submit(SlowSetup, trail.plan('nothing'));
    await expect.poll(() => node.report().running).toBe(1);
    task.cancel();
    await expect.poll(() => node.report().running).toBe(0);
    trail.open('set up');
    await grid.execute(SlowSetup, trail.plan('nothing'));
    expect(trail.marks().map(({ pid }) => pid)).toEqual(pids);
  });
});

test('a cancel costs the same however many other jobs the node runs', async () => {
  const [count, others] = [500, 20_000];
  const grid = await serve({ concurrency: count + others });
  const [node] = grid.localNodes;
  const trail = planner();
  async function cpuToCancel(running: number): Promise<number> {
    const tasks = range(count).map(() => grid.submit(Acts, trail.plan('idle')));
    await expect.poll(() => node.report().running).toBe(running + count);
    const before = process.cpuUsage();
    for (const task of tasks) {
      task.cancel();
      // Each in a message of its own.
      await setImmediate();
    }
    await expect.poll(() => node.report().running).toBe(running);
    const { user, system } = process.cpuUsage(before);
    return user + system;
  }
  await cpuToCancel(0);
  const alone = await cpuToCancel(0);
  const crowd = grid.submit(Acts, { trail: trail.path, acts: Array(others).fill('idle') });
  await trail.reached(others);
  const crowded = await cpuToCancel(others);
  expect(crowded).toBeLessThan(2 * alone);
  crowd.cancel();
});
