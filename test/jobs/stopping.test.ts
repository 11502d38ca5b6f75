import { alwaysFailover } from 'rekindle';
import { describe, expect, onTestFinished, test } from 'vitest';
import { compiled } from '../support/compiled.js';
import { failureOf } from '../support/grids.js';
import { isRunning } from '../support/processes.js';
import { newTrail } from '../support/trail.js';
import { eventsOf, gridsServing } from './served-grids.js';
import { FailsWhileTicking, type Script, Scripted } from './tasks.js';

const serve = await gridsServing(await compiled('./tasks.ts', import.meta.url));

function scriptedTrail() {
  const trail = newTrail(onTestFinished);
  return { ...trail, job: (does: Script['does'], spawns = false): Script => ({ trail: trail.path, does, spawns }) };
}

const expectToEnd = (pids: number[]) => expect.poll(() => pids.filter(isRunning), { interval: 100 }).toEqual([]);

describe('cancel', () => {
  test('aborts the running jobs, starts none of the rest, and keeps executors whose jobs obey', async () => {
    const grid = await serve({ concurrency: 2 });
    const trail = scriptedTrail();
    const task = grid.submit(Scripted, Array(20).fill(trail.job('wait')));
    const [{ pid }] = await trail.reached(2);
    task.cancel();
    expect(await failureOf(task.result)).toMatchObject({ code: 'TASK_CANCELLED' });
    expect(await trail.reached(2, 'abort')).toMatchObject(Array(2).fill({ data: 'TASK_CANCELLED' }));
    const next = scriptedTrail();
    await grid.execute(Scripted, [next.job('finish')]);
    expect(next.marks()).toMatchObject([{ pid }]);
    expect(trail.marks()).toHaveLength(2);
  });

  test('aborts a job that ignores it, then kills it and its subprocesses before the slot is reused', async () => {
    const grid = await serve();
    const [trail, next] = [scriptedTrail(), scriptedTrail()];
    const controller = new AbortController();
    const task = grid.submit(Scripted, [trail.job('ignore the signal', true)], { signal: controller.signal });
    const [{ pid, data: subprocesses }] = await trail.reached(1);
    expect(subprocesses.filter(isRunning)).toHaveLength(2);
    controller.abort();
    grid.submit(Scripted, [next.job('wait')]);
    await next.reached(1);
    expect([pid, ...subprocesses].filter(isRunning)).toEqual([]);
    expect(trail.marks('abort')).toHaveLength(1);
    expect(await failureOf(task.result)).toMatchObject({ code: 'TASK_CANCELLED' });
  });

  test.each([
    ['alone', 0],
    ['beside a long job', 1],
  ])('ends the subprocesses that an obedient job leaves, %s', async (_, neighbours) => {
    const grid = await serve({ concurrency: 2, abortGrace: 300 });
    const [trail, other] = [scriptedTrail(), scriptedTrail()];
    const neighbour = grid.submit(Scripted, Array(neighbours).fill(other.job('wait')));
    const task = grid.submit(Scripted, [trail.job('wait', true)]);
    const [[{ data: subprocesses }]] = await Promise.all([trail.reached(1), other.reached(neighbours)]);
    task.cancel();
    await expectToEnd(subprocesses);
    other.open();
    expect(await neighbour.result).toHaveLength(neighbours);
  });

  test('does not charge the neighbour of a job that had to be killed', async () => {
    const failoverSpi = alwaysFailover({ maximumFailoverAttempts: 0, maximumNodeLosses: 0 });
    const grid = await serve({ concurrency: 2, abortGrace: 50, failoverSpi });
    const failed = eventsOf(grid, 'job.failed');
    const [trail, other] = [scriptedTrail(), scriptedTrail()];
    const neighbour = grid.submit(Scripted, [other.job('wait')]);
    await other.reached(1);
    const task = grid.submit(Scripted, [trail.job('spin')]);
    await trail.reached(1);
    task.cancel();
    await other.reached(2);
    other.open();
    expect(await neighbour.result).toEqual([0]);
    expect(failed).toMatchObject([{ taskId: neighbour.id, cause: 'interrupted' }]);
  });
});

describe('jobTimeout', () => {
  test('counts running time only, and kills an endless loop and its subprocesses', async () => {
    const grid = await serve({ abortGrace: 50 });
    const trail = scriptedTrail();
    const jobs = [...Array(5).fill(trail.job('nap')), trail.job('spin', true), trail.job('finish')];
    const task = grid.submit(Scripted, jobs, { jobTimeout: 1200, partialResults: true });
    expect(await task.result).toEqual([0, 1, 2, 3, 4, 6]);
    expect(task.failures).toMatchObject([
      {
        index: 5,
        attempts: [{ cause: 'timeout', error: { code: 'JOB_TIMEOUT', message: expect.stringContaining('1200 ms') } }],
      },
    ]);
    const { pid, data: subprocesses } = trail.marks()[5];
    await expectToEnd([pid, ...subprocesses]);
  });

  test('aborts the signal with its reason, and the job moves to another node', async () => {
    const grid = await serve({ nodes: 2 });
    const trail = scriptedTrail();
    const error = await failureOf(grid.execute(Scripted, [trail.job('wait')], { jobTimeout: 100 }));
    expect(error).toMatchObject({ code: 'FAILOVER_REFUSED', attempts: Array(2).fill({ cause: 'timeout' }) });
    expect(trail.marks('abort')).toMatchObject(Array(2).fill({ data: 'JOB_TIMEOUT' }));
    expect(new Set(trail.marks().map(({ node }) => node)).size).toBe(2);
  });
});

test('the timeout of a task aborts its running job', async () => {
  const grid = await serve();
  const trail = scriptedTrail();
  const error = await failureOf(grid.execute(Scripted, [trail.job('wait')], { timeout: 200 }));
  expect(error.code).toBe('TASK_TIMEOUT');
  expect(await trail.reached(1, 'abort')).toMatchObject([{ index: 0, attempt: 1 }]);
});

test('the actors that a failed machine invoked stop before its slot is reused', async () => {
  const grid = await serve();
  const trail = scriptedTrail();
  const task = grid.submit(FailsWhileTicking, trail.path);
  await trail.reached(2, 'tick');
  trail.open();
  expect(await failureOf(task.result)).toMatchObject({ code: 'JOB_FAILED', cause: { code: 'E_ROW' } });
  await grid.execute(Scripted, [trail.job('nap')]);
  expect(trail.marks('tick').at(-1)?.at).toBeLessThanOrEqual(trail.marks()[0].at);
});
