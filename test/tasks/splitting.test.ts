import { Readable } from 'node:stream';
import { type GridNode, GridTask, type JobContext } from 'rekindle';
import { describe, expect, test } from 'vitest';
import { failureOf } from '../support/grids.js';
import { inlineGrid, latch, named, raise, range, taskOf, untilAborted } from './inline.js';

describe('split', () => {
  test.each<[string, () => unknown]>([
    ['an array', () => [1, 2, 3]],
    ['a set', () => new Set([1, 2, 3])],
    ['an iterator', () => [1, 2, 3].values()],
    ['a promise of an array', async () => [1, 2, 3]],
    ['a stream', () => Readable.from([1, 2, 3])],
    [
      'an async generator',
      async function* () {
        for (const item of [1, 2, 3]) yield await item;
      },
    ],
  ])('may return %s', async (_, items) => {
    const { Task } = taskOf((x) => x * x);
    const grid = await inlineGrid(Task);
    expect(await grid.execute(Task, items())).toEqual([1, 4, 9]);
  });

  test('may yield no jobs', async () => {
    const { Task } = taskOf((x) => x);
    const grid = await inlineGrid(Task);
    expect(await grid.execute(Task, [])).toEqual([]);
    expect(await grid.execute(Task, Readable.from([]))).toEqual([]);
  });

  test('is pulled only as nodes have room, and is closed when the task ends early', async () => {
    const { Task, starts } = taskOf((_, job) => untilAborted(job));
    const closed = latch();
    let pulled = 0;
    function* endless() {
      try {
        for (;;) yield pulled++;
      } finally {
        closed.open();
      }
    }
    const grid = await inlineGrid(Task);
    const task = grid.submit(Task, endless());
    await expect.poll(() => starts.length).toBe(2);
    expect(pulled).toBeLessThan(10);
    task.cancel();
    await closed.opened;
  });

  test('does not end the task between two slow yields', async () => {
    const { Task } = taskOf((x) => x);
    const firstFinished = latch<unknown>();
    async function* slowly() {
      yield 1;
      await firstFinished.opened;
      yield 2;
    }
    const task = (await inlineGrid(Task)).submit(Task, slowly());
    task.on('job.finished', firstFinished.open);
    expect(await task.result).toEqual([1, 2]);
  });

  test('may reuse one object for all of its jobs', async () => {
    const { Task } = taskOf(({ n }) => n);
    function* reusing(arg = { n: 0 }) {
      for (; arg.n < 50; arg.n++) yield arg;
    }
    expect(await (await inlineGrid(Task)).execute(Task, reusing())).toEqual(range(50));
  });

  test('fails the task by name when it throws part-way', async () => {
    const { Task } = taskOf((x) => x);
    const cause = new Error('the list is torn');
    async function* torn() {
      yield 1;
      throw cause;
    }
    const error = await failureOf((await inlineGrid(Task)).execute(Task, torn()));
    expect(error).toMatchObject({ code: 'TASK_FAILED', cause });
    expect(error.message).toMatch(/split\(\) of task "Sample" threw: the list is torn/);
  });

  test('is told what to return when it returns no iterable', async () => {
    const { Task } = taskOf((x) => x);
    const error = await failureOf((await inlineGrid(Task)).execute(Task, 7));
    expect(error.code).toBe('INVALID_TASK');
    expect(error.message).toMatch(/Return an array or another iterable/);
  });
});

describe('map', () => {
  class Placed extends GridTask {
    *map(names: string[], nodes: readonly GridNode[]) {
      for (const name of names) {
        yield { arg: name, node: nodes.find((node) => node.name === name) ?? { id: 'none', name, attributes: {} } };
      }
    }
    execute(wanted: string, job: JobContext) {
      return `${wanted} on ${job.node.name}`;
    }
  }

  test('places each job on the node that it names', async () => {
    const grid = await inlineGrid(Placed, { nodes: named('a', 'b', 'c') });
    const names = [...'cccabbac'];
    expect(await grid.execute(Placed, names)).toEqual(names.map((name) => `${name} on ${name}`));
  });

  test('fails the task when it names a node that it was not given', async () => {
    const error = await failureOf((await inlineGrid(Placed)).execute(Placed, ['nowhere']));
    expect(error.code).toBe('UNKNOWN_NODE');
    expect(error.message).toMatch(/"nowhere".*Use the nodes that map\(\) is given/);
  });
});

describe('instances', () => {
  class Stateful extends GridTask {
    splits = 0;
    split() {
      this.splits++;
      return [0];
    }
    execute() {
      return this.splits;
    }
    reduce([inJob]: number[]) {
      return { inJob, onOrigin: this.splits };
    }
  }

  test('each run has a fresh one, whose fields never reach execute', async () => {
    const grid = await inlineGrid(Stateful);
    const outputs = await Promise.all(range(3).map(() => grid.execute(Stateful)));
    expect(outputs).toEqual(Array(3).fill({ inJob: 0, onOrigin: 1 }));
  });
});

describe('reducing', () => {
  /** Each job ends only once the origin has the next one's value, so they arrive last first. */
  async function runBackwards(extend: (base: ReturnType<typeof taskOf>['Task']) => any, options = {}) {
    const turns = range(4).map(() => latch());
    const Task = extend(taskOf((letter, job) => turns[job.index]!.opened.then(() => letter)).Task);
    const grid = await inlineGrid(Task, { concurrency: 4 });
    grid.on('job.finished', ({ index }) => turns[index - 1]?.open());
    turns[3]!.open();
    return grid.execute(Task, [...'abcd'], options);
  }
  const reducing = (Base: any) =>
    class Reducing extends Base {
      async reduce(values: string[]) {
        return values.join('');
      }
    };
  const folding = (Base: any) =>
    class Folding extends Base {
      initial() {
        return '>';
      }
      fold(text: string, letter: string) {
        return text + letter;
      }
    };

  test('without reduce the output is the values, in split order', async () => {
    expect(await runBackwards((Base) => Base)).toEqual([...'abcd']);
  });

  test('reduce and fold see split order, however the values arrive', async () => {
    expect(await runBackwards(reducing)).toBe('abcd');
    expect(await runBackwards(folding)).toBe('>abcd');
  });

  test('arrival order is an option', async () => {
    expect(await runBackwards(reducing, { order: 'arrival' })).toBe('dcba');
    expect(await runBackwards(folding, { order: 'arrival' })).toBe('>dcba');
  });

  test('finish turns the accumulator into the output', async () => {
    const finishing = (Base: any) =>
      class Finishing extends folding(Base) {
        finish(text: string) {
          return text.toUpperCase();
        }
      };
    expect(await runBackwards(finishing)).toBe('>ABCD');
  });

  test('initial is given the input, and isEnough ends the task at that value and aborts the rest', async () => {
    const { Task, starts } = taskOf((x, job) => (x > 4 ? untilAborted(job) : x));
    class UpTo extends Task {
      override *split() {
        for (let x = 1; ; x++) yield x;
      }
      initial = (target: number) => ({ target, sum: 0 });
      fold = ({ target, sum }: any, x: number) => ({ target, sum: sum + x });
      isEnough = ({ target, sum }: any) => sum >= target;
    }
    const grid: any = await inlineGrid(UpTo, { nodes: 1, concurrency: 8 });
    expect(await grid.execute(UpTo, 5)).toEqual({ target: 5, sum: 6 });
    await expect.poll(() => starts.filter(({ index, signal }) => index >= 4 && !signal.aborted)).toEqual([]);
  });

  test('an empty task gives reduce no values, and fold its initial accumulator', async () => {
    const { Task } = taskOf((x) => x);
    const tasks: any[] = [reducing(Task), folding(Task)];
    const grid = await inlineGrid(tasks);
    expect(await Promise.all(tasks.map((task) => grid.execute(task, [])))).toEqual(['', '>']);
  });

  test('a slow first job holds split back at the window', async () => {
    const first = latch();
    const { Task: Base, starts } = taskOf((x) => (x === 0 ? first.opened.then(() => x) : x));
    const Task: any = folding(Base);
    const task = (await inlineGrid(Task, { concurrency: 2 })).submit(Task, range(100).values(), { window: 10 });
    await expect.poll(() => task.progress.completed).toBe(9);
    expect([task.progress.created, starts.length]).toEqual([10, 10]);
    first.open();
    expect(await task.result).toBe(`>${range(100).join('')}`);
  });

  test.each(['reduce', 'fold', 'finish'])('an error in %s fails the task and names the method', async (method) => {
    const cause = new Error('no sum');
    const { Task: Base } = taskOf((x) => x);
    const Task: any = method === 'reduce' ? Base : folding(Base);
    Task.prototype[method] = () => raise(cause);
    const error = await failureOf((await inlineGrid(Task)).execute(Task, [1]));
    expect(error).toMatchObject({
      code: 'TASK_FAILED',
      cause,
      message: expect.stringContaining(`${method}() of task`),
    });
  });
});
