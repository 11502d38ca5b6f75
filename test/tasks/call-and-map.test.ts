import { GridTask, GridTaskDurable, GridTaskOptions, JobFailoverError } from 'rekindle';
import { expect, test } from 'vitest';
import { fromPromise } from 'xstate';
import { placeOn, quickGrid } from '../durable/harness.js';
import { failureOf, testServer } from '../support/grids.js';
import { inlineGrid, latch, raise, range, taskOf } from './inline.js';

class Double extends GridTask {
  execute(x: number) {
    return x < 0 ? raise(new Error('negative')) : x * 2;
  }
}

async function* counted(length: number) {
  yield* range(length);
}

test('a class with one method or one actor is enough, and map takes any iterable', async () => {
  class Echo extends GridTask {
    actor = fromPromise(async ({ input }: any) => input.arg);
  }
  const grid = await inlineGrid([Double, Echo]);
  expect(await grid.call(Double, 21)).toBe(42);
  expect(await grid.call(Echo, [1, 2])).toEqual([1, 2]);
  expect(await grid.call(Echo, undefined)).toBeUndefined();
  for (const items of [range(3), new Set(range(3)), range(3).values(), counted(3)]) {
    expect(await grid.map(Double, items)).toEqual([0, 2, 4]);
  }
  expect(await grid.map(Double, [])).toEqual([]);
});

test("they use the task's result() and shared(), and not its split, reducer or order", async () => {
  const second = latch();
  class Whole extends GridTask {
    split = () => [9];
    initial = () => 0;
    fold = () => -1;
    shared = () => 10;
    result = ({ attempt }: any): any => (attempt === 1 ? 'FAILOVER' : 'WAIT');
    async execute(x: number, { shared, attempt }: any) {
      if (x === 1) await second.opened;
      if (x === 2 && attempt === 2) setImmediate(second.open);
      return [x + shared, attempt];
    }
  }
  const grid = await inlineGrid(GridTaskOptions({ order: 'arrival' })(Whole), { concurrency: 2 });
  expect(await grid.call(Whole, 0)).toEqual([10, 2]);
  expect((await grid.map(Whole, [1, 2])).map(([value]) => value)).toEqual([11, 12]);
});

test('a job fails over as in any task', async () => {
  const { Task } = taskOf((_, { attempt }) => (attempt === 1 ? raise(new JobFailoverError()) : attempt));
  expect(await (await inlineGrid(Task)).call(Task, 0)).toBe(2);
});

test('a call whose job gives no value rejects, also under partialResults', async () => {
  const Partial = GridTaskOptions({ partialResults: true })(class Partial extends Double {});
  class Skips extends Double {
    result = (): any => 'SKIP';
  }
  const grid = await inlineGrid([Partial, Skips]);
  const failure = { code: 'JOB_FAILED', cause: { message: 'negative' } };
  expect(await failureOf(grid.call(Partial, -1))).toMatchObject(failure);
  expect(await failureOf(grid.call(Partial, -1, { partialResults: true }))).toMatchObject(failure);
  expect((await failureOf(grid.call(Skips, 1))).message).toContain('dropped its job');
});

test("map keeps each value at its item's index when others fail, are skipped or are not awaited", async () => {
  class Picky extends Double {
    override async execute(x: number, { signal }: any): Promise<any> {
      return x === 0 ? new Promise((resolve) => signal.addEventListener('abort', resolve)) : super.execute(x);
    }
    result = ({ value }: any): any => (value === 2 ? 'SKIP' : value === 18 ? 'REDUCE' : 'WAIT');
  }
  const grid = await inlineGrid([Double, Picky], { concurrency: 4 });
  const _ = undefined;
  expect(await grid.map(Double, [-1, 1, -1, 2, -1], { partialResults: true })).toStrictEqual([_, 2, _, 4, _]);
  expect(await grid.map(Picky, [2, 1, 3, 1])).toStrictEqual([4, _, 6, _]);
  expect(await grid.map(Picky, [0, 9])).toStrictEqual([_, 18]);
});

test('bad input is named', async () => {
  class Shares extends Double {
    shared = (input: unknown) => input;
  }
  function* broken() {
    yield raise(new Error('no more'));
  }
  const grid: any = await inlineGrid([Double, Shares]);
  const messageOf = async (promise: Promise<unknown>) => (await failureOf(promise)).message;
  expect(await messageOf(grid.map(Double, 3))).toBe('map(): args must be an array or another iterable, not 3.');
  expect(await messageOf(grid.map(Double, broken()))).toBe(
    'The iterable given to map() of task "Double" threw: no more',
  );
  expect(await messageOf(grid.call(Shares, 1))).toContain("takes the task's input");
  expect(await messageOf(grid.call(Double, 1, { shortcut: 'map' }))).toContain('has no option "shortcut"');
  expect(await messageOf(grid.execute(Double, 1))).toContain('use call() or map()');
});

test('a node that adopts a durable call or map runs it as it was submitted', async () => {
  const Stored = GridTaskDurable()(class Stored extends Double {});
  const { grid, addNode } = await quickGrid(placeOn(await testServer()), [Stored]);
  await addNode();
  expect(await grid.call(Stored, 4, { id: 'one', detach: true })).toBe(8);
  expect(await grid.map(Stored, counted(3), { id: 'many', detach: true })).toEqual([0, 2, 4]);
  expect(await (await grid.attach('one')).result).toBe(8);
});

test('the jobs of tasks that share a message keep their own task and index', async () => {
  class Who extends GridTask {
    split = (count: number) => range(count);
    execute = (arg: number, { id }: any) => `${id} ${arg}`;
  }
  const grid = await inlineGrid([Who]);
  await grid.execute(Who, 500);
  const tasks = range(60).map((task) => grid.submit(Who, task % 7));
  const expected = tasks.map(({ id }, task) => range(task % 7).map((index) => `${id}/${index} ${index}`));
  expect(await Promise.all(tasks.map(({ result }) => result))).toEqual(expected);
});
