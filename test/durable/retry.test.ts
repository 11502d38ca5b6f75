import { GridTaskName, GridTaskVersion, type JobContext, JobFailoverError } from 'rekindle';
import { describe, expect, test } from 'vitest';
import { failureOf, testGrid } from '../support/grids.js';
import { halfDone, newPlan, QUICK, quickGrid, sharedServer } from './harness.js';
import { lastingKeys } from './raw-store.js';
import { Bulky, NeverMoved, Numbers, type Padded, type Step, takeStep, upTo } from './tasks.js';

const newPlace = sharedServer();

/** A task whose jobs throw while their number is in `broken`. */
function breakable(...numbers: number[]) {
  const broken = new Set(numbers);
  class Breakable extends Numbers {
    override async execute(step: Step, job: JobContext) {
      if (broken.has(await takeStep(step, job))) throw new RangeError(`No ${step.n}.`);
      return step.n;
    }
  }
  return { broken, Breakable };
}

describe.each(['NATS', 'the embedded grid'])('on %s', (where) => {
  const gridFor = (task: typeof Numbers) =>
    testGrid({
      ...QUICK,
      ...(where === 'NATS' && newPlace()),
      tasks: [task],
      isolation: 'inline',
      nodes: 1,
      concurrency: 1,
    });

  test('a retry runs only the failed and unfinished jobs, and gives the whole output', async () => {
    const { broken, Breakable } = breakable(4);
    const grid = await gridFor(Breakable);
    const { plan, starts } = newPlan(8);
    expect((await failureOf(grid.execute(Breakable, plan, { id: 'task', maxConcurrentJobs: 1 }))).code).toBe(
      'JOB_FAILED',
    );
    expect((await failureOf((await grid.retry('task')).result)).code).toBe('JOB_FAILED');
    broken.clear();
    const retried = await grid.retry('task', Breakable);
    expect(retried.progress.completed).toBeGreaterThanOrEqual(3);
    expect(await retried.result).toEqual(upTo(8));
    expect(starts()).toEqual([1, 1, 1, 3, 1, 1, 1, 1]);
  });

  test('dropped jobs run again, and their values take their places', async () => {
    const { broken, Breakable } = breakable(2, 5);
    const grid = await gridFor(Breakable);
    const { plan, starts } = newPlan(6);
    expect(await grid.execute(Breakable, plan, { id: 'task', partialResults: true })).toEqual([1, 3, 4, 6]);
    broken.delete(5);
    const second = await grid.retry('task');
    expect([await second.result, second.failures.map(({ index }) => index)]).toEqual([[1, 3, 4, 5, 6], [1]]);
    broken.clear();
    const third = await grid.retry('task');
    expect([await third.result, third.failures]).toEqual([upTo(6), []]);
    expect(starts()).toEqual([1, 3, 1, 1, 2, 1]);
    expect((await failureOf(grid.retry('task'))).code).toBe('NOT_RETRYABLE');
  });
});

test('a retry runs on the version now deployed', async () => {
  @GridTaskName('job')
  @GridTaskVersion('1')
  class Old extends breakable(3).Breakable {}
  @GridTaskName('job')
  @GridTaskVersion('2')
  class Mended extends Numbers {}
  const place = newPlace();
  const { grid, addNode } = await quickGrid(place, [Old]);
  const old = await addNode(1);
  const { plan, starts } = newPlan(5);
  await failureOf(grid.execute(Old, plan, { id: 'task', maxConcurrentJobs: 1 }));
  await old.stop();
  const task = await grid.retry('task');
  await (await quickGrid(place, [Mended])).addNode();
  expect(await task.result).toEqual(upTo(5));
  expect(starts().slice(0, 3)).toEqual([1, 1, 2]);
  await expect.poll(() => lastingKeys(place)).toEqual([]);
});

test('a retry has fresh allowances', async () => {
  let failures = 0;
  class Flaky extends NeverMoved {
    override async execute(step: Step, job: JobContext) {
      if ((await takeStep(step, job)) === 1 && ++failures < 3) throw new JobFailoverError('Not yet.');
      return job.attempt;
    }
  }
  const { grid, addNode } = await quickGrid(newPlace(), [Flaky]);
  await addNode();
  expect((await failureOf(grid.execute(Flaky, newPlan(1).plan, { id: 'task' }))).code).toBe('FAILOVER_REFUSED');
  expect((await failureOf((await grid.retry('task')).result)).code).toBe('FAILOVER_REFUSED');
  expect(await (await grid.retry('task')).result).toEqual([1]);
});

test('a fold gets retried values after those that it had folded, across a compacted journal', async () => {
  let isBroken = true;
  class Listed extends Bulky {
    override execute(step: Step, job: JobContext) {
      if (isBroken && step.n === 2) throw new RangeError('No second.');
      return super.execute(step, job);
    }

    initial = () => [] as number[];
    fold = (list: number[], { n }: Padded) => [...list, n];
  }
  const { grid, addNode } = await quickGrid(newPlace(), [Listed]);
  await addNode();
  const { plan, starts } = newPlan(60);
  const others = upTo(60).filter((n) => n !== 2);
  expect(await grid.execute(Listed, plan, { id: 'task', partialResults: true })).toEqual(others);
  isBroken = false;
  expect(await (await grid.retry('task')).result).toEqual([...others, 2]);
  expect(starts()).toEqual(Array(60).fill(1));
});

test('a reduce that threw is retried with no job run again', async () => {
  let calls = 0;
  class Unlucky extends Numbers {
    reduce(values: unknown[]) {
      if (++calls === 1) throw new RangeError('The disk is full.');
      return values;
    }
  }
  const { grid, addNode } = await quickGrid(newPlace(), [Unlucky]);
  await addNode();
  const { plan, starts } = newPlan(5);
  expect((await failureOf(grid.execute(Unlucky, plan, { id: 'task' }))).code).toBe('TASK_FAILED');
  expect(await (await grid.retry('task')).result).toEqual(upTo(5));
  expect(starts()).toEqual(Array(5).fill(1));
});

test('several callers who retry a cancelled task at once get one run', async () => {
  const place = newPlace();
  const { grid, open, trail, starts } = await halfDone(place, Numbers);
  await trail.reached(8);
  await grid.admin.cancel('task');
  const callers = await Promise.all(upTo(4).map(() => quickGrid(place, [])));
  const handles = await Promise.all(callers.map(({ grid }) => grid.retry('task')));
  await trail.reached(12);
  open();
  expect(await Promise.all(handles.map(({ result }) => result))).toEqual(Array(4).fill(upTo(8)));
  expect(starts()).toEqual([1, 1, 1, 1, 2, 2, 2, 2]);
});

test("submitting a failed id again says that the error is an earlier run's, and names retry", async () => {
  const { Breakable } = breakable(1);
  const { grid, addNode } = await quickGrid(newPlace(), [Breakable]);
  await addNode();
  const { plan, starts } = newPlan(1);
  await failureOf(grid.execute(Breakable, plan, { id: 'task' }));
  expect(await failureOf(grid.execute(Breakable, plan, { id: 'task' }))).toMatchObject({
    code: 'JOB_FAILED',
    message: expect.stringMatching(/earlier run.*grid\.retry\("task"\)/),
    cause: { message: 'No 1.' },
  });
  expect(starts()).toEqual([1]);
});

test("all of a failed task's work is removed when its retention ends", async () => {
  class Saving extends breakable(2).Breakable {
    override async execute(step: Step, job: JobContext) {
      await job.saveCheckpoint('n', step.n);
      return super.execute(step, job);
    }
  }
  const place = newPlace();
  const { grid, addNode } = await quickGrid(place, [Saving], { retention: 1000 });
  await addNode();
  await failureOf(grid.execute(Saving, newPlan(2).plan, { id: 'task' }));
  await expect
    .poll(() => lastingKeys(place))
    .toEqual(expect.arrayContaining(['checkpoint.task.1.n', 'journal.task', 'spec.task']));
  await expect.poll(() => lastingKeys(place)).toEqual([]);
  expect((await failureOf(grid.retry('task'))).code).toBe('UNKNOWN_TASK');
});
