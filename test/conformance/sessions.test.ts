import { EventEmitter, on, once } from 'node:events';
import { setTimeout } from 'node:timers/promises';
import {
  type FailoverInput,
  GridTask,
  GridTaskSpis,
  type JobContext,
  JobFailoverError,
  type JobResult,
  type LoadBalancingSpi,
} from 'rekindle';
import { describe, expect, test } from 'vitest';
import { fromPromise } from 'xstate';
import { mapCheckpoints } from '../spis/map-checkpoints.js';
import { inlineGrid, localNode, times } from '../spis/workbench.js';
import { range } from '../tasks/inline.js';

/*
 * Each group is named after the Apache Ignite test class that its scenarios come from. Where Rekindle
 * differs on purpose, the test is of the equivalent that docs/from-ignite.md gives.
 */

/** Starts from what the origin shares, saves the opposite, and asks to be moved. */
class Flip extends GridTask {
  shared = () => true;
  split = () => [0];
  async execute(_: number, job: JobContext<boolean>) {
    const flag = (await job.loadCheckpoint<boolean>('flag')) ?? job.shared;
    if (!flag) return `${flag} on attempt ${job.attempt}`;
    await job.saveCheckpoint('flag', false);
    throw new JobFailoverError('Flipped.');
  }
}

describe('GridMultipleSpisSelfTest', () => {
  test('of two SPIs of each kind, only those that the task names are called', async () => {
    const called = new Set<string>();
    const policy = (name: string) =>
      fromPromise(async ({ input }: { input: FailoverInput }) => {
        called.add(`${name} policy`);
        return input.topology.find(({ id }) => id !== input.jobResult.node.id) ?? null;
      });
    const balancer = (name: string): LoadBalancingSpi => ({
      pick: ({ nodes }) => called.add(`${name} balancer`) && nodes[0]!,
    });
    const [first, second] = [mapCheckpoints(), mapCheckpoints()];
    @GridTaskSpis({ failoverSpi: 'second', loadBalancingSpi: 'second', checkpointSpi: 'second' })
    class Choosy extends Flip {}
    const grid = await inlineGrid([Choosy], ['A', 'B'], {
      failoverSpi: { first: policy('first'), second: policy('second') },
      loadBalancingSpi: { first: balancer('first'), second: balancer('second') },
      checkpointSpi: { first: first.spi, second: second.spi },
    });
    expect(await grid.execute(Choosy)).toEqual(['false on attempt 2']);
    expect([...called]).toEqual(['second balancer', 'second policy']);
    expect([first.calls, second.calls]).toEqual([[], ['load', 'save', 'load', 'clear']]);
  });
});

describe('GridCheckpointTaskSelfTest', () => {
  test('a retry loads what the failed attempt saved, and the store is empty afterwards', async () => {
    const { spi, stored } = mapCheckpoints();
    const grid = await inlineGrid([Flip], ['A', 'B'], { checkpointSpi: spi });
    expect(await grid.execute(Flip)).toEqual(['false on attempt 2']);
    expect(stored.size).toBe(0);
  });
});

describe('GridSessionCheckpointAbstractSelfTest', () => {
  test('unlike Ignite, a key belongs to one job of one run, and reduce gets values and fields instead', async () => {
    class Scoped extends GridTask {
      fromSplit = '';
      split() {
        this.fromSplit = 'split';
        return ['a', 'b'];
      }
      async execute(arg: string, job: JobContext) {
        const before = await job.loadCheckpoint('key');
        await job.saveCheckpoint('key', arg);
        return `${before} then ${await job.loadCheckpoint('key')}`;
      }
      reduce(values: string[]) {
        return [this.fromSplit, ...values];
      }
    }
    const grid = await inlineGrid([Scoped], ['A']);
    const run = () => grid.execute(Scoped, undefined, { id: 'same' });
    expect([await run(), await run()]).toEqual(times(2, ['split', 'undefined then a', 'undefined then b']));
  });
});

describe('GridSessionJobWaitTaskAttributeSelfTest', () => {
  test('in place of waiting for an attribute, split waits for the first value and hands it to the rest', async () => {
    class Scouted extends GridTask {
      results = new EventEmitter();
      async *split() {
        const first = once(this.results, 'value');
        yield 'scout';
        const [found] = await first;
        yield* times(3, `after ${found}`);
      }
      execute = (arg: string) => (arg === 'scout' ? 'gold' : arg);
      override result({ value }: JobResult) {
        this.results.emit('value', value);
      }
    }
    const grid = await inlineGrid([Scouted], ['A', 'B']);
    expect(await grid.execute(Scouted)).toEqual(['gold', ...times(3, 'after gold')]);
  });
});

describe('GridSessionCancelSiblingsFromJobSelfTest', () => {
  test("in place of cancelling siblings, 'REDUCE' aborts the rest, and their values do not count", async () => {
    const siblings = { started: 0, aborted: 0 };
    class Race extends GridTask {
      split = () => range(4);
      async execute(index: number, { signal }: JobContext) {
        siblings.started++;
        if (index === 2)
          return expect
            .poll(() => siblings.started)
            .toBe(4)
            .then(() => 'found');
        await once(signal, 'abort');
        siblings.aborted++;
        return 'interrupted';
      }
      override result({ value }: JobResult) {
        return value === 'found' ? 'REDUCE' : 'WAIT';
      }
    }
    const grid = await inlineGrid([Race], ['A', 'B'], { concurrency: 2 });
    expect(await grid.execute(Race)).toEqual(['found']);
    await expect.poll(() => siblings.aborted).toBe(3);
  });
});

describe('GridContinuousTaskSelfTest', () => {
  abstract class Sum extends GridTask {
    execute = (n: number) => n;
    reduce = (values: number[]) => [values.length, values.reduce((a, b) => a + b)];
  }

  test('each result brings the next job, through an async split', async () => {
    class Chain extends Sum {
      results = new EventEmitter();
      async *split() {
        const values = on(this.results, 'value');
        yield 1;
        for await (const [value] of values) {
          if (value === 10) return;
          yield (value as number) + 1;
        }
      }
      override result({ value }: JobResult) {
        this.results.emit('value', value);
      }
    }
    expect(await (await inlineGrid([Chain], ['A', 'B'])).execute(Chain)).toEqual([10, 55]);
  });

  test('a slow split is not reduced between its jobs, even past topologyWait', async () => {
    class Slow extends Sum {
      async *split() {
        yield 1;
        await setTimeout(100);
        yield 2;
      }
    }
    expect(await (await inlineGrid([Slow], ['A'], { topologyWait: 10 })).execute(Slow)).toEqual([2, 3]);
  });

  test('in place of hold and resume, a job awaits a subtask: it frees its slot and its body runs once', async () => {
    const story: string[] = [];
    class Inner extends GridTask {
      split = () => [0];
      execute() {
        story.push(`inner, with ${localNode(grid, 'A').report().running} slot in use`);
        return 42;
      }
    }
    class Outer extends GridTask {
      split = () => [0];
      async execute(_: number, job: JobContext) {
        story.push('held');
        const [value] = await job.execute(Inner);
        story.push('resumed');
        return value;
      }
    }
    const grid = await inlineGrid([Outer, Inner], ['A']);
    expect(await grid.execute(Outer)).toEqual([42]);
    expect(story).toEqual(['held', 'inner, with 1 slot in use', 'resumed']);
  });
});

describe('GridTaskResultCacheSelfTest', () => {
  test('under fold nothing is kept; otherwise received holds, unlike Ignite, only the earlier results', async () => {
    const seen: unknown[] = [];
    class Cached extends GridTask {
      split = () => [1, 2, 3];
      execute = (n: number) => n;
      override result({ value }: JobResult, received: readonly JobResult[] = []) {
        seen.push([value, received.map((earlier) => earlier.value)]);
      }
    }
    class Uncached extends Cached {
      initial = () => 0;
      fold = (sum: number, n: number) => sum + n;
    }
    const grid = await inlineGrid([Cached, Uncached], ['A']);
    expect(await grid.execute(Uncached)).toBe(6);
    expect(seen.splice(0)).toEqual([
      [1, []],
      [2, []],
      [3, []],
    ]);
    expect(await grid.execute(Cached)).toEqual([1, 2, 3]);
    expect(seen).toEqual([
      [1, []],
      [2, [1]],
      [3, [1, 2]],
    ]);
  });
});
