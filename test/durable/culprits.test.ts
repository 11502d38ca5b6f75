import { rmSync } from 'node:fs';
import { join } from 'node:path';
import type { GridOptions } from 'rekindle';
import { expect, onTestFinished, test } from 'vitest';
import { compiled } from '../support/compiled.js';
import { failureOf, testGrid } from '../support/grids.js';
import { isRunning, startNodeProcess } from '../support/processes.js';
import { newTrail } from '../support/trail.js';
import { Culprit, FoldingCulprit, type Harm, Numbers, Parent } from './culprit-tasks.js';
import { newPlan, sharedServer } from './harness.js';

const tasks = await compiled('./culprit-tasks.ts', import.meta.url);
const newPlace = sharedServer();
const detach = { detach: true };

const serve = (options: GridOptions = {}) =>
  testGrid({ ...newPlace(), tasks, executors: 1, concurrency: 64, ...options });

function newHarm(where: Harm['where'], how: Harm['how']) {
  const trail = newTrail(onTestFinished);
  const harm: Harm = { trail: trail.path, where, how };
  const taskClass: any = where === 'fold' || where === 'finish' ? FoldingCulprit : Culprit;
  return { harm, taskClass, trail, begun: () => trail.reached(1, where), runs: () => trail.marks(where) };
}

/** Adopted tasks and a durable and an ordinary subtask, each with one job that is running. */
async function startBystanders(grid: Awaited<ReturnType<typeof serve>>, adopted: number) {
  const [durable, ordinary] = [newPlan(1, 0), newPlan(1, 0)];
  const results = [
    ...Array.from({ length: adopted }, () => grid.submit(Numbers, durable.plan, detach).result),
    grid.call(Parent, ['Stored', durable.plan]),
    grid.call(Parent, ['Ordinary', ordinary.plan]),
  ];
  await Promise.all([durable.trail.reached(adopted + 1), ordinary.trail.reached(1)]);
  return async function expectUnharmed() {
    durable.open();
    ordinary.open();
    expect(await Promise.all(results)).toEqual(results.map(() => [1]));
    expect(durable.starts(), 'no job of a durable task started again').toEqual([adopted + 1]);
    return ordinary.starts()[0];
  };
}

test('a task that kills its coordinator fails alone and by name, and can be retried once mended', async () => {
  const grid = await serve();
  const expectUnharmed = await startBystanders(grid, 30);
  const { harm, trail, runs } = newHarm('split', 'kill');
  expect(await failureOf(grid.submit(Culprit, harm, { id: 'bad', detach: true }).result)).toMatchObject({
    code: 'TASK_FAILED',
    message: expect.stringMatching(/^Task "Culprit" ended its coordinator process 3 times in a row.*SIGKILL/),
  });
  const halvings = Math.ceil(Math.log2(33));
  expect(runs().length).toBeLessThanOrEqual(halvings + 3);
  expect(await expectUnharmed()).toBeLessThanOrEqual(halvings + 1);
  trail.open('mended');
  expect(await (await grid.retry('bad')).result).toBe('reduced');
});

test('several at once each fail, whichever method ends the process and however, on any node', async () => {
  const grid = await serve({ nodes: 2, executorMemory: 96 });
  const expectUnharmed = await startBystanders(grid, 4);
  const adopted = ({ taskClass, harm }: ReturnType<typeof newHarm>) => grid.submit(taskClass, harm, detach).result;
  const asSubtask = (name: 'Culprit' | 'OrdinaryCulprit', { harm }: ReturnType<typeof newHarm>) =>
    grid.call(Parent, [name, harm]).catch(({ cause }) => Promise.reject(cause));
  const errors = await Promise.all(
    [
      adopted(newHarm('shared', 'throwLater')),
      adopted(newHarm('fold', 'exit')),
      adopted(newHarm('finish', 'hoard')),
      asSubtask('Culprit', newHarm('result', 'exit')),
      asSubtask('OrdinaryCulprit', newHarm('policy', 'exit')),
    ].map(failureOf),
  );
  expect(errors.map(({ code, message }) => `${code} ${message}`)).toEqual(
    [
      /"Culprit".*uncaught error: nobody catches this/,
      /"FoldingCulprit".*exited with code 3/,
      /"FoldingCulprit".*out of memory/,
      /"Culprit".*exited with code 3/,
      /"OrdinaryCulprit".*exited with code 3/,
    ].map(({ source }) => expect.stringMatching(`^TASK_FAILED Task ${source}`)),
  );
  await expectUnharmed();
});

test('bystanders leave a blocked coordinator, and the long reduce that blocks it runs once and finishes', async () => {
  const grid = await serve();
  const expectUnharmed = await startBystanders(grid, 3);
  const { harm, trail, begun, runs } = newHarm('reduce', 'blockUntilOpened');
  const slow = grid.submit(Culprit, harm, detach);
  await begun();
  await expectUnharmed();
  trail.open();
  expect(await slow.result).toBe('reduced');
  expect(runs()).toHaveLength(1);
});

test('stuck tasks and subtasks time out or are cancelled, and their processes end', async () => {
  const grid = await serve();
  const harms = [
    newHarm('finish', 'spin'),
    newHarm('policy', 'block'),
    newHarm('split', 'blockLater'),
    newHarm('reduce', 'block'),
  ];
  const [spinning, inPolicy, subtask, cancelledSubtask] = harms;
  const timedOut = failureOf(grid.submit(FoldingCulprit, spinning.harm, { detach: true, timeout: 3000 }).result);
  await spinning.begun();
  const cancelled = grid.submit(Culprit, inPolicy.harm, detach);
  await inPolicy.begun();
  const parentFailure = failureOf(grid.call(Parent, ['OrdinaryCulprit', subtask.harm, { timeout: 1000 }]));
  await subtask.begun();
  expect(await parentFailure).toMatchObject({ cause: { code: 'TASK_TIMEOUT' } });
  const stop = new AbortController();
  const parent = failureOf(
    grid.call(Parent, ['Culprit', cancelledSubtask.harm, { id: 'child' } as any], { signal: stop.signal }),
  );
  await cancelledSubtask.begun();
  stop.abort();
  cancelled.cancel();

  expect(await timedOut).toMatchObject({ code: 'TASK_TIMEOUT' });
  expect(await parent).toMatchObject({ code: 'TASK_CANCELLED' });
  await expect.poll(async () => (await grid.status('child')).state).toBe('cancelled');
  await expect.poll(() => harms.flatMap(({ runs }) => runs()).filter(({ pid }) => isRunning(pid))).toEqual([]);
});

test('a retry right after a cancel does not wait behind the run that blocks its coordinator', async () => {
  const grid = await serve();
  const { harm, trail, begun, runs } = newHarm('reduce', 'block');
  const cancelled = grid.submit(Culprit, harm, { id: 'stuck', detach: true });
  await begun();
  cancelled.cancel();
  await failureOf(cancelled.result);
  trail.open('mended');
  expect(await (await grid.retry('stuck')).result).toBe('reduced');
  await expect.poll(() => runs().filter(({ pid }) => isRunning(pid))).toEqual([]);
});

test("a subtask under 'never' is not run again when its coordinator dies", async () => {
  const grid = await serve();
  const { plan, trail, starts } = newPlan(1, 0);
  const failure = failureOf(grid.call(Parent, ['OrdinaryOnce', plan]));
  await trail.reached(1);
  process.kill(grid.localNodes[0].pids.at(-1), 'SIGKILL');
  expect((await failure).message).toContain('The coordinator of subtask "OrdinaryOnce" was ended by SIGKILL');
  expect(starts()).toEqual([1]);
});

test('while a coordinator cannot load, its node says why and leaves tasks to others, and then serves again', async () => {
  const place = newPlace();
  const { plan, trail, open } = newPlan(1, 0);
  const outage = join(trail.path, 'outage');
  const flags = ['--grid', place.grid, '--concurrency', '4'];
  const node = await startNodeProcess(tasks, String(place.servers), 'a', flags, { env: { OUTAGE_FILE: outage } });
  const grid = await testGrid(place);
  const owned = grid.submit(Numbers, plan, detach);
  await trail.reached(1);
  trail.open('outage');
  const subtask = grid.call(Parent, ['OrdinaryCulprit', { trail: trail.path, where: 'split', how: 'kill' }]);
  await node.line(/the database is down.*a coordinator could not load/);
  trail.open('mended');

  const other = await grid.addNode({ tasks, executors: 1 });
  open();
  expect(await owned.result).toEqual([1]);
  await other.drain();
  rmSync(outage);
  expect(await subtask).toBe('reduced');
  expect(await grid.submit(Numbers, plan, detach).result).toEqual([1]);
  expect(trail.marks()).toHaveLength(2);
});
