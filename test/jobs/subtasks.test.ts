import { neverFailover } from 'rekindle';
import { expect, onTestFinished, test } from 'vitest';
import { compiled } from '../support/compiled.js';
import { failureOf, testGrid } from '../support/grids.js';
import { newTrail } from '../support/trail.js';
import { gridsServing } from './served-grids.js';
import { Bottomless, CallsHidden, Parent, Scripted, Tree } from './tasks.js';

const serve = await gridsServing(await compiled('./tasks.ts', import.meta.url));

test('jobs await subtasks, and those await their own, on one node with one slot', async () => {
  const grid = await serve();
  expect(await grid.execute(Tree, 2)).toBe(4);
  expect(await grid.execute(Tree, 5)).toBe(32);
  expect(grid.localNodes[0].report()).toMatchObject({ slots: 1, running: 0, waiting: 0, failed: 0 });
});

test('the failure of a subtask reaches the caller through its parent, with the first error at the root', async () => {
  const grid = await serve();
  const { path: trail } = newTrail(onTestFinished);
  expect(await failureOf(grid.execute(Parent, [{ trail, does: 'throw' }]))).toMatchObject({
    code: 'JOB_FAILED',
    cause: { code: 'JOB_FAILED', attempts: [{ cause: 'exception' }], cause: { code: 'E_ROW', message: 'bad row' } },
  });
  expect(await failureOf(grid.execute(CallsHidden, 1))).toMatchObject({
    cause: { code: 'UNKNOWN_TASK', message: expect.stringContaining('Export the subtask "Hidden"') },
  });
});

test('a subtask that crashes the executor it shares with its parent is the one that is named', async () => {
  const grid = await serve();
  const { path: trail } = newTrail(onTestFinished);
  expect(await failureOf(grid.execute(Parent, [{ trail, does: 'exit' }]))).toMatchObject({
    code: 'JOB_FAILED',
    cause: { message: expect.stringContaining('Job 0 of task "Scripted"'), cause: { code: 'JOB_CRASHED' } },
  });
});

test('cancelling a task aborts the jobs of its subtask and frees the slot', async () => {
  const grid = await serve();
  const trail = newTrail(onTestFinished);
  const task = grid.submit(Parent, Array(3).fill({ trail: trail.path, does: 'wait' }));
  await trail.reached(1);
  task.cancel();
  await trail.reached(1, 'abort');
  expect(await grid.execute(Scripted, [{ trail: newTrail(onTestFinished).path, does: 'finish' }])).toEqual([0]);
  expect(trail.marks()).toHaveLength(1);
});

test('endless recursion is refused at the limit of nesting', async () => {
  const grid = await testGrid({ tasks: [Bottomless], isolation: 'inline', nodes: 1 });
  let error: any = await failureOf(grid.execute(Bottomless, 1));
  while (error.cause) error = error.cause;
  expect(error).toMatchObject({ code: 'INVALID_TASK', message: expect.stringContaining('nested more than 32 deep') });
});

test('a subtask is refused if it would miss a default SPI that the grid was given in code', async () => {
  const grid = await serve({ failoverSpi: neverFailover() });
  const trail = newTrail(onTestFinished);
  expect((await failureOf(grid.execute(Parent, [{ trail: trail.path, does: 'finish' }]))).cause).toMatchObject({
    code: 'UNKNOWN_SPI',
    message: expect.stringMatching(/Subtask "Scripted" .* default failoverSpi.* config module/),
  });
  expect(trail.marks()).toEqual([]);
});
