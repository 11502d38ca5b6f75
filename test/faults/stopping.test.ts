import { expect, test } from 'vitest';
import { failureOf } from '../support/grids.js';
import { isRunning } from '../support/processes.js';
import { startRig, TASKS } from './rig.js';
import { Deaf, FailsOnce, Held } from './tasks.js';

const SERVING = { tasks: TASKS, name: 'home', executors: 1 };

test('stopping a grid aborts a job that blocks for ever on its only node, and completes', async () => {
  const { grid, trail, on } = await startRig([], { grid: { ...SERVING, abortGrace: 300 } });
  const task = grid.submit(Deaf, on('home'));
  const [{ pid }] = await trail.reached(1);

  const stopped = grid.stop();
  expect(await failureOf(task.result)).toMatchObject({ code: 'TASK_CANCELLED' });
  await stopped;
  expect(trail.marks('abort')).toHaveLength(1);
  expect(isRunning(pid)).toBe(false);
});

test('a grid that stops with wait still runs the retry of its task, and gives the value', async () => {
  const { grid, trail, on } = await startRig(['b'], { grid: SERVING });
  await grid.waitForNodes(2);
  const task = grid.submit(FailsOnce, on('b'));
  await trail.reached(1);

  const stopped = grid.stop({ wait: true });
  trail.open('gate');
  trail.open('retry');
  expect(await task.result).toEqual([{ index: 0, attempt: 2, node: 'home' }]);
  await stopped;
  expect(grid.localNodes).toEqual([]);
});

test('each of many tasks that time out, awaited or not, fails once and has its job aborted', async () => {
  const { grid, trail, on } = await startRig(['a'], { flags: ['--concurrency', '17'] });
  const failures: string[] = [];
  grid.on('task.failed', ({ taskId, error }) => failures.push(`${taskId} ${error.code}`));
  const [unawaited, ...awaited] = Array.from({ length: 17 }, () => grid.submit(Held, on('a'), { timeout: 1000 }));

  for (const { result } of awaited) expect(await failureOf(result)).toMatchObject({ code: 'TASK_TIMEOUT' });
  await trail.reached(1);
  await expect.poll(() => trail.marks().length - trail.marks('abort').length).toBe(0);
  expect(failures.sort()).toEqual([unawaited, ...awaited].map(({ id }) => `${id} TASK_TIMEOUT`).sort());
});
