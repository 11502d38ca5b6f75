import { once } from 'node:events';
import { setTimeout } from 'node:timers/promises';
import {
  backoffFailover,
  type GridNode,
  GridTask,
  GridTaskSpis,
  type JobContext,
  JobFailoverError,
  predicateTopology,
} from 'rekindle';
import { describe, expect, onTestFinished, test, vi } from 'vitest';
import { RunQueue } from '../../packages/runtime/src/placement/run-queue.js';
import { Balanced, Placed } from '../spis/steps.js';
import { benchOn, inlineGrid, localNode, networkedGrid, STEALING, times, workbench } from '../spis/workbench.js';
import { testGrid } from '../support/grids.js';
import { startNatsServer } from '../support/nats-server.js';
import { newTrail } from '../support/trail.js';
import { range } from '../tasks/inline.js';
import { oneJob } from './one-job.js';

describe('broadcast', () => {
  test('runs once on each node in the topology, and needs no split', async () => {
    @GridTaskSpis({ topologySpi: predicateTopology(({ name }) => name !== 'C') })
    class Greet extends GridTask {
      execute = (word: string, job: JobContext) => `${word} ${job.node.name}`;
    }
    const grid = await inlineGrid([Greet], ['A', 'B', 'C'], { concurrency: 4 });
    expect((await grid.broadcast(Greet, 'hello')).sort()).toEqual(['hello A', 'hello B']);
  });

  test('waits for a busy node, and is not stolen from it', async () => {
    const { grid, submit, trail, waitingOn } = await workbench(['A', 'B'], STEALING);
    const Stealable = GridTaskSpis({ failoverSpi: 'jobStealing' })(class balanced extends Balanced {});
    submit([{ on: 'A', gate: 'gate' }]);
    await trail.reached(1);
    const result = grid.broadcast(Stealable, { trail: trail.path });
    await trail.reached(2);
    await waitingOn('A', 1);
    trail.open();
    expect((await result).sort()).toEqual(['A', 'B']);
  });

  test.each([
    ['fails', false, 'FAILOVER_REFUSED'],
    ['with partialResults gives the rest', true, ['B']],
  ])('when a node dies it %s, and no survivor runs twice', async (_, partialResults, outcome) => {
    const { grid, trail, starts } = await workbench(['A', 'B'], { failureDetectionTimeout: 1000 });
    const step = { trail: trail.path, gate: 'gate' };
    const result = grid.broadcast(Balanced, step, { partialResults }).catch(({ code }) => code);
    await trail.reached(2);
    await localNode(grid, 'A').kill();
    trail.open();
    expect([await result, starts().sort()]).toEqual([outcome, ['A', 'B']]);
  });
});

describe('maxConcurrentJobs', () => {
  test("caps a task's running jobs across the grid, through failovers", async () => {
    const calls = { now: 0, most: 0 };
    class Throttled extends GridTask {
      split = () => range(40);
      async execute(n: number, { attempt, signal }: JobContext) {
        calls.most = Math.max(calls.most, ++calls.now);
        await setTimeout(n % 7, undefined, { signal }).finally(() => calls.now--);
        if (n % 10 === 0 && attempt === 1) throw new JobFailoverError('Throttled.');
        return n;
      }
    }
    const failoverSpi = backoffFailover({ initialDelay: 5 });
    const grid = await inlineGrid([Throttled], ['A', 'B', 'C'], { concurrency: 8, failoverSpi });
    expect(await grid.execute(Throttled, undefined, { maxConcurrentJobs: 4 })).toEqual(range(40));
    expect(calls.most).toBe(4);
  });

  test('counts backup copies', async () => {
    const { submit, trail } = await workbench(['A', 'B'], { concurrency: 4 });
    submit(times(2, { gate: 'gate' }), undefined, { maxConcurrentJobs: 3, backupAfter: 4 });
    await trail.reached(3);
    await setTimeout(50);
    expect(
      trail
        .marks()
        .map(({ attempt }) => attempt)
        .sort(),
    ).toEqual([1, 1, 2]);
  });

  test('holds for mapped jobs, and leaves the other slots to other tasks', async () => {
    const { submit, run, trail } = await workbench(['A'], { concurrency: 4 });
    submit(times(10, { on: 'A', gate: 'gate', label: 'capped' }), undefined, { maxConcurrentJobs: 2 });
    await trail.reached(2);
    expect(await run(times(3, {}))).toEqual(times(3, 'A'));
    expect(trail.marks().filter(({ data }) => data === 'capped')).toHaveLength(2);
  });
});

describe('a small task overtakes a huge one', () => {
  type Bench = ReturnType<typeof benchOn>;

  /** How many of the huge task's jobs start between the small one's first chance and its last start. */
  async function overtaken(huge: Bench, small: Bench, step: object, spis?: object) {
    const { trail, labels } = huge;
    huge.submit(times(500, { ...step, ms: 12, label: 'huge' }));
    await trail.reached(3);
    const before = labels().length;
    await small.run(times(3, { ms: 12, label: 'small' }), spis);
    return labels().lastIndexOf('small') - before - 2;
  }

  test.each([
    ['of the same class', {}, undefined],
    ['of another class', {}, {}],
    ['that maps its jobs', { on: 'A' }, undefined],
  ])('%s', async (_, step, spis) => {
    const bench = await workbench(['A']);
    expect(await overtaken(bench, bench, step, spis)).toBeLessThan(30);
  });

  test('from another origin', async () => {
    const trail = newTrail(onTestFinished);
    const { url: servers } = await startNatsServer({ jetstream: false });
    const first = await inlineGrid([Balanced, Placed], ['A'], { servers });
    const second = await testGrid({ servers });
    await second.waitForNodes(1);
    expect(await overtaken(benchOn(first, trail), benchOn(second, trail), {})).toBeLessThan(30);
  });
});

test('thousands of mapped tasks that wait for one node each take only a few turns of the scheduler', async () => {
  class Mapped extends GridTask {
    map = (arg: number, [node]: readonly GridNode[]) => [{ arg, node: node! }];
    execute = (arg: number) => arg;
  }
  // A node that is left idle keeps the origin from seeing the whole grid as full.
  const { grid } = await networkedGrid([Mapped], ['A', 'B']);
  const takeTurn = vi.spyOn(RunQueue.prototype, 'takeTurn');
  onTestFinished(() => takeTurn.mockRestore());
  const inputs = range(2000);
  expect((await Promise.all(inputs.map((input) => grid.execute(Mapped, input)))).flat()).toEqual(inputs);
  const turnsEach = takeTurn.mock.calls.length / inputs.length;
  expect(turnsEach).toBeGreaterThanOrEqual(1);
  expect(turnsEach).toBeLessThan(10);
});

describe('backup copies', () => {
  const oneHangs = range(20).map((index) => (index === 7 ? { firstGate: 'hang', ms: 50 } : { ms: 50 }));

  test('finish a task whose job hangs: the loser is aborted, and one result counts', async () => {
    const { submit, trail } = await workbench(['A', 'B'], { concurrency: 4 });
    const task = submit(oneHangs, undefined, { backupAfter: 300 });
    const values = await task.result;
    const [straggler, backup] = trail.marks().filter(({ index }) => index === 7);
    expect(backup).toMatchObject({ attempt: 2, node: values[7] });
    expect(backup!.node).not.toBe(straggler!.node);
    expect(await trail.reached(1, 'abort', ({ index }) => index === 7)).toMatchObject([{ attempt: 1 }]);
    expect([values.length, task.progress.completed, task.progress.moves]).toEqual([20, 20, 0]);
  });

  test('are off by default', async () => {
    const { submit, trail } = await workbench(['A', 'B'], { concurrency: 4 });
    const task = submit(oneHangs);
    await expect.poll(() => task.progress.completed).toBe(19);
    await setTimeout(300);
    trail.open('hang');
    await task.result;
    expect(trail.marks().map(({ attempt }) => attempt)).toEqual(times(20, 1));
  });

  test('leave the first copy to win if they fail', async () => {
    const { submit, trail } = await workbench(['A', 'B']);
    const task = submit([{ on: 'A', firstGate: 'gate', failOn: ['B'] }], undefined, { backupAfter: 20 });
    await trail.reached(2);
    await expect.poll(() => task.job(0)?.getSnapshot().value).toBe('dispatched');
    trail.open();
    expect(await task.result).toEqual(['A']);
  });

  test('are aborted if the first copy wins', async () => {
    const story: string[] = [];
    const task = oneJob(async ({ attempt, signal }) => {
      story.push(`start ${attempt}`);
      if (attempt === 1) await expect.poll(() => story).toHaveLength(2);
      else await once(signal, 'abort');
      story.push(`end ${attempt}`);
      return attempt;
    });
    expect(await (await inlineGrid([task], ['A', 'B'])).execute(task, undefined, { backupAfter: 20 })).toBe(1);
    await expect.poll(() => story).toEqual(['start 1', 'start 2', 'end 1', 'end 2']);
  });

  test('are refused for a task that must never run a job twice', async () => {
    const { submit } = await workbench(['A']);
    expect(() => submit([{}], { failoverSpi: 'never' }, { backupAfter: 10 })).toThrow('never runs a job twice');
  });
});
