import { fileURLToPath } from 'node:url';
import type { JobContext } from 'rekindle';
import { expect, onTestFinished, test } from 'vitest';
import { failureOf, testServer } from '../support/grids.js';
import { runCli, startCli } from '../support/processes.js';
import { startProxy } from '../support/proxy.js';
import { mark } from '../support/trail.js';
import { halfDone, journalled, newPlan, placeOn, quickGrid, sharedServer, TASKS } from './harness.js';
import { streamInfo } from './raw-store.js';
import { Numbers, type Step, takeStep, upTo } from './tasks.js';

const newPlace = sharedServer();

test('gives progress and the result during the run, and both after it', async () => {
  const place = newPlace();
  const { open } = await halfDone(place, Numbers);
  const { grid } = await quickGrid(place, []);
  const during = await grid.attach('task');
  const reported: number[] = [];
  during.on('task.progress', ({ progress }) => reported.push(progress.completed));
  await journalled(during, 4);
  expect(during.progress.total).toBe(8);
  open();
  expect(await during.result).toEqual(upTo(8));
  expect(reported.at(-1)).toBe(8);
  const after = await grid.attach('task');
  expect(await after.result).toEqual(upTo(8));
  expect(after.progress).toMatchObject({ completed: 8, total: 8 });
  expect(after.getSnapshot().value).toBe('done');
});

test('gives the error with its cause and attempts, during the run and after it', async () => {
  class Broken extends Numbers {
    override async execute(step: Step, job: JobContext) {
      if ((await takeStep(step, job)) === 6) throw Object.assign(new RangeError('No sixth.'), { code: 'E_SIX' });
    }
  }
  const place = newPlace();
  const { open } = await halfDone(place, Broken);
  const { grid } = await quickGrid(place, []);
  const during = await grid.attach('task');
  open();
  for (const error of [await failureOf(during.result), await failureOf((await grid.attach('task')).result)]) {
    expect(error).toMatchObject({ code: 'JOB_FAILED', attempts: [{ cause: 'exception' }] });
    expect(error.cause).toMatchObject({ name: 'RangeError', message: 'No sixth.', code: 'E_SIX' });
  }
});

test('cancel reaches the owner, its running jobs and every other handle', async () => {
  class Abortable extends Numbers {
    override execute(step: Step, job: JobContext) {
      return takeStep(step, job).catch(() => mark(step.trail, job, 'aborted'));
    }
  }
  const place = newPlace();
  const { task, trail } = await halfDone(place, Abortable);
  await trail.reached(8);
  const { grid } = await quickGrid(place, []);
  (await grid.attach('task')).cancel(new Error('Not needed.'));
  expect(await failureOf(task.result)).toMatchObject({ code: 'TASK_CANCELLED', cause: { message: 'Not needed.' } });
  await trail.reached(4, 'aborted');
});

test.each(['a handle', 'the admin interface'])('cancel through %s needs no live owner', async (way) => {
  const place = newPlace();
  const { task, owner } = await halfDone(place, Numbers);
  await owner.kill();
  const { grid } = await quickGrid(place, []);
  if (way === 'a handle') (await grid.attach('task')).cancel();
  else expect(await grid.admin.cancel('task')).toBe('cancelled');
  expect((await failureOf(task.result)).code).toBe('TASK_CANCELLED');
  expect(await grid.status('task')).toMatchObject({ state: 'cancelled', progress: { completed: 4 } });
});

test('an unknown id is a clear error', async () => {
  const { grid } = await quickGrid(newPlace(), []);
  expect(await failureOf(grid.attach('nobody'))).toMatchObject({
    code: 'UNKNOWN_TASK',
    message: expect.stringMatching(/"nobody".*grid name.*retention/),
  });
});

test('a result is kept for seven days by default', async () => {
  const place = newPlace();
  const { grid, addNode } = await quickGrid(place, [Numbers]);
  await addNode();
  await grid.execute(Numbers, newPlan(1).plan);
  expect((await streamInfo(place, 'expiring')).config.max_age).toBe(7 * 86_400 * 1e9);
});

test('retention frees an ended id, tells a handle that missed the end, and spares a running task', async () => {
  const server = await testServer();
  const place = placeOn(server);
  const proxy = await startProxy(server);
  onTestFinished(() => proxy.stop());
  const { grid, addNode } = await quickGrid(place, [Numbers], { retention: 1000 });
  const { grid: cutOff } = await quickGrid({ ...place, servers: proxy.url }, []);
  await addNode();
  const [slow, quick] = [newPlan(2, 1), newPlan(2, 1)];
  await grid.submit(Numbers, slow.plan, { id: 'slow' }).accepted;
  const task = grid.submit(Numbers, quick.plan, { id: 'quick' });
  await task.accepted;
  const missed = await cutOff.attach('quick');
  proxy.partition();
  quick.open();
  await task.result;
  await expect.poll(() => grid.attach('quick').catch(({ code }) => code)).toBe('UNKNOWN_TASK');
  proxy.reset();
  proxy.heal();
  await expect.poll(() => missed.getSnapshot().status).toBe('error');
  expect((await failureOf(missed.result)).code).toBe('UNKNOWN_TASK');
  expect(await grid.execute(Numbers, newPlan(3).plan, { id: 'quick' })).toEqual(upTo(3));
  const running = await grid.attach('slow');
  slow.open();
  expect(await running.result).toEqual(upTo(2));
});

test('"rekindle run --detach" prints the id, and "rekindle attach" waits for the output', async () => {
  const place = newPlace();
  const where = ['--server', String(place.servers), '--grid', place.grid];
  const { plan, trail, open } = newPlan(4, 2);
  const run = await runCli([
    'run',
    fileURLToPath(TASKS),
    'Numbers',
    '--input',
    JSON.stringify(plan),
    '--detach',
    ...where,
  ]);
  expect(run).toMatchObject({ code: 0, stdout: expect.stringMatching(/^\S+\n$/) });
  const attach = startCli(['attach', run.stdout.trim(), ...where]);
  const unknown = await runCli(['attach', 'nobody', ...where]);
  expect(unknown.code).not.toBe(0);
  expect(unknown.stderr).toContain('No durable task has the id "nobody"');
  await (await quickGrid(place, [Numbers])).addNode();
  await trail.reached(4);
  expect(attach.output.stdout).toBe('');
  open();
  const { code, stdout } = await attach.exited;
  expect([code, JSON.parse(stdout)]).toEqual([0, upTo(4)]);
});
