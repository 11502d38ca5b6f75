import { randomBytes } from 'node:crypto';
import { GridTask, GridTaskDurable, GridTaskName, GridTaskVersion, type JobContext } from 'rekindle';
import { expect, test } from 'vitest';
import { createActor, createMachine } from 'xstate';
import { failureOf, testProxy, testServer } from '../support/grids.js';
import { halfDone, journalled, newPlan, placeOn, quickGrid, sharedServer } from './harness.js';
import { Numbers, type Step, takeStep, upTo } from './tasks.js';

const newPlace = sharedServer();

test('status and a new handle are true at once, with or without nodes', async () => {
  const place = newPlace();
  const { owner, addNode, open, task } = await halfDone(place, Numbers);
  const { grid } = await quickGrid(place, []);
  const progress = { created: 8, completed: 4, dropped: 0, moves: 0, total: 8 };
  const running = { id: 'task', name: 'Numbers', state: 'running', progress, failures: [], subtasks: [] };
  expect(await grid.status('task')).toEqual(running);
  await owner.kill();
  await expect.poll(() => grid.status('task')).toMatchObject({ state: 'waitingForNodes', progress });
  expect((await grid.attach('task')).progress).toEqual(progress);
  open();
  await addNode();
  await task.result;
  expect(await grid.status('task')).toMatchObject({ state: 'done', output: upTo(8), progress: { completed: 8 } });
  expect((await failureOf(grid.status('nobody'))).code).toBe('UNKNOWN_TASK');
});

test('status has the failures while the task runs, and the error after it', async () => {
  class Patchy extends Numbers {
    override async execute(step: Step, job: JobContext) {
      if ((await takeStep(step, job)) === 1) throw new RangeError('No first.');
    }
  }
  const { grid } = await halfDone(newPlace(), Patchy, { completed: 3, partialResults: true });
  const failures = [{ index: 0, arg: { n: 1 }, error: { cause: { message: 'No first.' } } }];
  await expect.poll(() => grid.status('task')).toMatchObject({ state: 'running', failures });
  await grid.admin.cancel('task');
  expect(await grid.status('task')).toMatchObject({ state: 'cancelled', error: { code: 'TASK_CANCELLED' }, failures });
});

test('a stored task is listed and explained when no node serves its version', async () => {
  @GridTaskName('report')
  @GridTaskVersion('1')
  class Old extends Numbers {}
  @GridTaskName('report')
  @GridTaskVersion('2')
  class New extends Numbers {}
  const { grid, addNode } = await quickGrid(newPlace(), [New]);
  await grid.submit(Old, newPlan(1).plan, { id: 'task', detach: true }).accepted;
  expect(await grid.admin.tasks()).toMatchObject([{ id: 'task', state: 'waitingForNodes' }]);
  await addNode();
  expect((await grid.admin.task('task')).waitsFor).toMatch(/"report" at version "1".*"2"/);
});

test.each(['release', Symbol.dispose] as const)('%s stops following a task, which goes on', async (method) => {
  const { grid, task, open } = await halfDone(newPlace(), Numbers);
  const other = await grid.attach('task');
  task[method]();
  task.cancel();
  expect(await failureOf(task.result)).toMatchObject({
    code: 'TASK_RELEASED',
    message: expect.stringContaining('attach("task")'),
  });
  open();
  expect(await other.result).toEqual(upTo(8));
});

test('stopping a machine releases the detached task that it invoked', async () => {
  const { grid, addNode } = await quickGrid(newPlace(), [Numbers]);
  await addNode();
  const { plan, trail, open } = newPlan(4, 2);
  const src = grid.actor(Numbers, () => ({ id: 'task', detach: true }));
  const actor = createActor(createMachine({ invoke: { src, input: plan } })).start();
  await trail.reached(4);
  actor.stop();
  const task = await grid.attach('task');
  await journalled(task, 2);
  open();
  expect(await task.result).toEqual(upTo(4));
});

test("neither status nor a handle downloads the task's input", async () => {
  @GridTaskDurable()
  class Large extends GridTask {
    split(data: Uint8Array) {
      return [data.length];
    }

    execute() {}
  }
  const server = await testServer();
  const place = placeOn(server);
  const { grid: submitter } = await quickGrid(place, []);
  await submitter.submit(Large, randomBytes(20_000_000), { id: 'task', detach: true }).accepted;
  // The input would take minutes.
  const { url } = await testProxy(server, { bitsPerSecond: 1e6, roundTripMs: 0 });
  const { grid } = await quickGrid({ ...place, servers: url }, []);
  expect((await grid.status('task')).state).toBe('waitingForNodes');
  const task = await grid.attach('task');
  await submitter.admin.cancel('task');
  expect((await failureOf(task.result)).code).toBe('TASK_CANCELLED');
});
