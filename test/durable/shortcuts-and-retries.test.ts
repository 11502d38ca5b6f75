import { backoffFailover, GridTask, GridTaskDurable, type JobContext } from 'rekindle';
import { expect, test } from 'vitest';
import { failureOf } from '../support/grids.js';
import { latch, range } from '../tasks/inline.js';
import { journalled, quickGrid, sharedServer } from './harness.js';

const newPlace = sharedServer();

/** Runs `body` for each job, on a node that owns the task. */
async function stage(body: (x: number, job: JobContext) => unknown, options = {}) {
  const starts: number[] = [];
  @GridTaskDurable()
  class Stored extends GridTask {
    split = (items: number[]) => items;
    execute(x: number, job: JobContext) {
      starts.push(x);
      return body(x, job);
    }
  }
  const { grid, addNode } = await quickGrid(newPlace(), [Stored], options);
  const owner = await addNode();
  const replaceOwner = () => owner.kill().then(() => addNode());
  return { grid, Stored, starts, replaceOwner };
}

test('a call and a map finish under another owner', async () => {
  const gate = latch();
  const { grid, Stored, starts, replaceOwner } = await stage((x) => (x < 3 ? x : gate.opened.then(() => x)));
  const one = grid.call(Stored, 9, { detach: true });
  const many = grid.map(Stored, range(5).values(), { id: 'many', detach: true });
  await expect.poll(() => starts.length).toBe(6);
  await journalled(await grid.attach('many'), 3);
  await replaceOwner();
  gate.open();
  expect([await one, await many]).toEqual([9, range(5)]);
  expect(starts.filter((x) => x < 3)).toEqual(range(3));
});

test('an id that was used for a map is not joined by a call, or by execute, with the same input', async () => {
  const { grid, Stored } = await stage((x) => x);
  for (const _ of range(2)) expect(await grid.map(Stored, [1], { id: 'task' })).toEqual([1]);
  for (const other of [
    () => grid.call(Stored, [1] as any, { id: 'task' }),
    () => grid.execute(Stored, [1], { id: 'task' }),
  ]) {
    expect((await failureOf(other())).code).toBe('TASK_ID_CONFLICT');
  }
});

test("the caller's backoff policy goes on retrying under another owner, and waits for retryAfter", async () => {
  const times: number[] = [];
  const body = () => {
    if (times.push(performance.now()) < 4)
      throw Object.assign(new Error('busy'), { retryAfter: times.length === 2 ? 1500 : 0 });
    return 'done';
  };
  const { grid, Stored, replaceOwner } = await stage(body, { failoverSpi: backoffFailover({ initialDelay: 1 }) });
  const value = grid.call(Stored, 0, { id: 'task', detach: true });
  await expect.poll(() => times.length).toBe(2);
  await expect.poll(() => grid.status('task')).toMatchObject({ progress: { moves: 1 } });
  await replaceOwner();
  expect(await value).toBe('done');
  expect(times[2]! - times[1]!).toBeGreaterThanOrEqual(1500);
});

test('maxFailedJobs counts across owners, and a retry starts the count again', async () => {
  const gate = latch();
  const broken = new Set([0, 1, 3]);
  const { grid, Stored, starts, replaceOwner } = await stage(async (x) => {
    if (x === 3) await gate.opened;
    if (broken.has(x)) throw new Error('bad row');
    return x;
  });
  const task = grid.submit(Stored, range(4), { id: 'task', detach: true, partialResults: true, maxFailedJobs: 2 });
  await expect.poll(() => task.progress).toMatchObject({ dropped: 2, completed: 1 });
  await replaceOwner();
  gate.open();
  expect((await failureOf(task.result)).message).toContain('than its maxFailedJobs, 2.');
  expect((await failureOf((await grid.retry('task')).result)).message).toContain('than its maxFailedJobs, 2.');
  broken.delete(0);
  const retried = await grid.retry('task');
  expect([await retried.result, retried.failures.length]).toEqual([[0, 2], 2]);
  expect(starts.filter((x) => x === 2)).toHaveLength(1);
});
