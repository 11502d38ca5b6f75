import { setTimeout as sleep } from 'node:timers/promises';
import {
  alwaysFailover,
  fifoCollision,
  type Grid,
  type GridNode,
  GridTask,
  type JobContext,
  JobFailoverError,
  type JobResult,
  neverFailover,
} from 'rekindle';
import { describe, expect, test } from 'vitest';
import { waitFor } from 'xstate';
import { failureOf } from '../support/grids.js';
import { inlineGrid, latch, named, raise, range, taskOf, untilAborted } from '../tasks/inline.js';
import { causesOf, loseNode, moveOn, moving, recorded } from './scenes.js';

const noAllowance = () => alwaysFailover({ maximumFailoverAttempts: 0, maximumNodeLosses: 0 });

describe('an exception', () => {
  test('reaches the policy only if it is a JobFailoverError', async () => {
    const { asked, policy } = recorded(alwaysFailover());
    const { Task } = taskOf((kind) => (kind === 'plain' ? raise(new Error('broken')) : moveOn()));
    const grid = await inlineGrid(Task, { nodes: 1, failoverSpi: policy });
    expect((await failureOf(grid.execute(Task, ['plain']))).code).toBe('JOB_FAILED');
    expect(asked).toEqual([]);
    expect(await failureOf(grid.execute(Task, ['move']))).toMatchObject({
      code: 'FAILOVER_REFUSED',
      cause: { name: 'JobFailoverError', message: 'try another node' },
    });
    expect(asked.map(causesOf)).toEqual([['exception']]);
  });

  test.each([
    ['extends JobFailoverError', new (class DiskFull extends JobFailoverError {})('full')],
    ['has one as its cause', new Error('outer', { cause: new JobFailoverError('inner') })],
  ])('fails over if it %s', async (_, error) => {
    const { Task } = taskOf((_, job) => (job.attempt > 1 ? job.attempt : raise(error)));
    expect(await (await inlineGrid(Task)).execute(Task, [0])).toEqual([2]);
  });

  test('runs a job six times, on six of ten nodes, before the policy refuses', async () => {
    const { Task, starts } = taskOf(moveOn);
    const error = await failureOf((await inlineGrid(Task, { nodes: 10 })).execute(Task, [0]));
    expect(error.code).toBe('FAILOVER_REFUSED');
    expect(error.attempts).toMatchObject(
      starts.map(({ node }, at) => ({
        attempt: at + 1,
        node,
        cause: 'exception',
        error: { name: 'JobFailoverError' },
      })),
    );
    expect([starts.length, new Set(starts.map(({ node }) => node.id)).size]).toEqual([6, 6]);
  });

  test('moves a job first to the node that has had no job of the task, and then to the rest', async () => {
    class Tiers extends GridTask {
      map(_: undefined, nodes: readonly GridNode[]) {
        return nodes.filter(({ name }) => name !== 'idle').map((node) => ({ arg: node.name, node }));
      }
      execute(home: string, job: JobContext) {
        return moving(home === 'a' ? 2 : 0)(home, job);
      }
    }
    const grid = await inlineGrid(Tiers, { nodes: named('a', 'b', 'c', 'idle') });
    for (const _ of range(5)) {
      const route: string[] = [];
      const task = grid.submit(Tiers);
      task.on('job.moved', ({ to }) => route.push(to.name));
      await task.result;
      expect(route).toEqual(['idle', expect.stringMatching(/^[bc]$/)]);
    }
  });
});

test('a value that result() refuses is a bad-result, and spends the same allowance', async () => {
  const { asked, policy } = recorded(alwaysFailover({ maximumFailoverAttempts: 1 }));
  class Checked extends taskOf((needed, job) => job.attempt - needed).Task {
    override result(res: JobResult) {
      return res.value === 0 ? 'WAIT' : 'FAILOVER';
    }
  }
  const grid = await inlineGrid(Checked, { nodes: 3, failoverSpi: policy });
  expect(await grid.execute(Checked, [2])).toEqual([0]);
  expect(asked).toMatchObject([{ jobResult: { cause: 'bad-result', value: -1, arg: 2 } }]);
  const error = await failureOf(grid.execute(Checked, [3]));
  expect([error.code, ...causesOf(error)]).toEqual(['FAILOVER_REFUSED', 'bad-result', 'bad-result']);
});

test('an attempt that outlasts jobTimeout is aborted and fails over, within the same allowance', async () => {
  const { Task, starts } = taskOf((_, job) => untilAborted(job));
  const grid = await inlineGrid(Task, { nodes: 3, failoverSpi: alwaysFailover({ maximumFailoverAttempts: 1 }) });
  const error = await failureOf(grid.execute(Task, [0], { jobTimeout: 30 }));
  expect([error.code, ...causesOf(error)]).toEqual(['FAILOVER_REFUSED', 'timeout', 'timeout']);
  expect(starts.map(({ signal }) => signal.aborted)).toEqual([true, true]);
});

describe('a node that leaves', () => {
  async function losing(losses: number, options: object) {
    const { Task, starts } = taskOf((_, job) => (job.attempt > losses ? job.attempt : loseNode(grid, job)));
    const grid: Grid = await inlineGrid(Task, options);
    return { grid, starts, task: grid.submit(Task, [0]) };
  }

  test('costs no job while one node stands, even with no failover attempts allowed', async () => {
    const { task, grid } = await losing(3, { nodes: 4, failoverSpi: alwaysFailover({ maximumFailoverAttempts: 0 }) });
    expect(await task.result).toEqual([4]);
    expect(grid.nodes()).toHaveLength(1);
  });

  test('spends maximumNodeLosses', async () => {
    const { task } = await losing(3, { nodes: 4, failoverSpi: alwaysFailover({ maximumNodeLosses: 1 }) });
    const error = await failureOf(task.result);
    expect([error.code, ...causesOf(error)]).toEqual(['FAILOVER_REFUSED', 'node-left', 'node-left']);
  });

  test('sends the job back to where it threw, as the last resort', async () => {
    const steps = [moveOn, (job: JobContext) => loseNode(grid, job), (job: JobContext) => job.node];
    const { Task, starts } = taskOf((_, job) => steps[job.attempt - 1]!(job));
    const grid: Grid = await inlineGrid(Task);
    expect(await grid.execute(Task, [0])).toEqual([starts[0]!.node]);
  });

  test('makes the task wait for another if it was the last', async () => {
    const { task, grid } = await losing(1, { nodes: 1 });
    await waitFor(task, (snapshot) => snapshot.matches('waitingForNodes'));
    await grid.addNode();
    expect(await task.result).toEqual([2]);
  });

  test('fails the task after topologyWait if it was the last and none comes', async () => {
    const { task } = await losing(1, { nodes: 1, topologyWait: 50 });
    expect((await failureOf(task.result)).code).toBe('NO_NODES');
  });

  test('counts each result once', async () => {
    const { Task } = taskOf((x, job) => ((x === 500 || x === 2500) && job.attempt === 1 ? loseNode(grid, job) : x));
    const grid: Grid = await inlineGrid(Task, { nodes: 3 });
    const task = grid.submit(Task, range(3000));
    expect(await task.result).toEqual(range(3000));
    expect(task.progress.completed).toBe(3000);
    expect(task.progress.moves).toBeGreaterThan(0);
  });
});

describe('a node whose waiting list is full', () => {
  async function crowding(nodes: string[], failoverSpi: any) {
    const release = latch();
    const starts: number[] = [];
    class Crowding extends GridTask {
      map(count: number, live: readonly GridNode[]) {
        return range(count).map((arg) => ({ arg, node: live.find(({ name }) => name === 'full')! }));
      }
      async execute(index: number, job: JobContext) {
        starts.push(index);
        if (index === 0) await release.opened;
        return `${job.node.name} ${job.attempt}`;
      }
    }
    const collisionSpi = fifoCollision({ maxWaitingJobs: 0 });
    const grid = await inlineGrid(Crowding, { nodes: named(...nodes), collisionSpi, failoverSpi });
    return { task: grid.submit(Crowding, 2), starts, release: release.open };
  }

  test('rejects a job, which moves to another node and spends no allowance', async () => {
    const { asked, policy } = recorded(noAllowance());
    const { task, release } = await crowding(['full', 'spare'], policy);
    task.on('job.finished', () => release());
    expect(await task.result).toEqual(['full 1', 'spare 1']);
    expect(asked.map(causesOf)).toEqual([['rejected']]);
  });

  test('gets the job again after a growing back-off if it is the only node', async () => {
    const { task, release, starts } = await crowding(['full'], noAllowance());
    const movedAt: number[] = [];
    task.on('job.moved', ({ at }) => movedAt.push(at) === 5 && release());
    expect(await task.result).toEqual(['full 1', 'full 1']);
    expect(movedAt[4]! - movedAt[0]!).toBeGreaterThan(200);
    expect(starts).toEqual([0, 1]);
  });

  test('fails a task that never fails over', async () => {
    const { task, release } = await crowding(['full', 'spare'], neverFailover());
    const error = await failureOf(task.result);
    release();
    expect([error.code, ...causesOf(error)]).toEqual(['FAILOVER_REFUSED', 'rejected']);
  });
});

describe('a node that stops', () => {
  test('interrupts its running job, which moves and spends no allowance', async () => {
    const { asked, policy } = recorded(noAllowance());
    const { Task } = taskOf((_, job) => (job.attempt > 1 ? job.attempt : loseNode(grid, job, 'stop')));
    const grid: Grid = await inlineGrid(Task, { failoverSpi: policy });
    expect(await grid.execute(Task, [0])).toEqual([2]);
    expect(asked.map(causesOf)).toEqual([['interrupted']]);
  });

  test('hands back jobs that have not started, without any failover', async () => {
    const { Task, starts } = taskOf(async (x) => {
      if (x === 1000) void grid.localNodes[0]!.drain();
      return x === 1000 ? sleep(20, x) : x;
    });
    const grid: Grid = await inlineGrid(Task, { failoverSpi: neverFailover() });
    const task = grid.submit(Task, range(3000));
    expect(await task.result).toEqual(range(3000));
    expect([task.progress.moves, starts.length, grid.nodes().length]).toEqual([0, 3000, 1]);
  });
});

test.each<[string, (grid: Grid, job: JobContext) => unknown, object]>([
  ['exception', moveOn, {}],
  ['timeout', (_, job) => untilAborted(job), { jobTimeout: 20 }],
  ['node-left', (grid, job) => loseNode(grid, job), {}],
  ['interrupted', (grid, job) => loseNode(grid, job, 'stop'), {}],
])('under neverFailover, %s fails the task and no job starts twice', async (cause, fail, options) => {
  const { Task, starts } = taskOf((_, job) => fail(grid, job));
  const grid: Grid = await inlineGrid(Task, { failoverSpi: neverFailover(), failureDetectionTimeout: 600 });
  const error = await failureOf(grid.execute(Task, [0], options));
  expect([error.code, ...causesOf(error)]).toEqual(['FAILOVER_REFUSED', cause]);
  expect(starts).toHaveLength(1);
});

test.each<[string, (grid: Grid, job: JobContext) => unknown, any, RegExp]>([
  ['never moves a job', moveOn, neverFailover(), /never runs a job twice.*@GridTaskSpis/],
  ['has tried every node', moveOn, alwaysFailover(), /failed on every live node.*backoffFailover/],
  ['allows no more failures', moveOn, noAllowance(), /own failures: 1\..*maximumFailoverAttempts/],
  ['allows no more node losses', loseNode, noAllowance(), /Nodes lost under it: 1\..*maximumNodeLosses/],
])('a refusal gives the reason and the fix when the policy %s', async (_, fail, failoverSpi, reason) => {
  const { Task } = taskOf((_, job) => fail(grid, job));
  const grid: Grid = await inlineGrid(Task, { failoverSpi });
  const error = await failureOf(grid.execute(Task, [0]));
  expect(error).toMatchObject({ code: 'FAILOVER_REFUSED', message: expect.stringMatching(reason) });
});
