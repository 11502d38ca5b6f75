import { expect, onTestFinished, test } from 'vitest';
import { compiled } from '../support/compiled.js';
import { failureOf } from '../support/grids.js';
import { newTrail } from '../support/trail.js';
import { range } from '../tasks/inline.js';
import { gridsServing } from './served-grids.js';
import { FoldedSummary, type Script, Summary } from './tasks.js';

const serve = await gridsServing(await compiled('./tasks.ts', import.meta.url));

function fiveJobs(...throwing: number[]): Script[] {
  const { path: trail } = newTrail(onTestFinished);
  return range(5).map((index) => ({ trail, does: throwing.includes(index) ? 'throw' : 'finish' }));
}

test('by default one job that throws fails the task, and is named', async () => {
  const grid = await serve();
  const task = grid.submit(Summary, fiveJobs(2));
  expect(await failureOf(task.result)).toMatchObject({
    code: 'JOB_FAILED',
    jobId: `${task.id}/2`,
    message: expect.stringMatching(/^Job 2 of task "Summary" .*bad row/),
    attempts: [{ attempt: 1, cause: 'exception' }],
  });
});

test.each([
  ['reduce', Summary],
  ['finish', FoldedSummary],
])('with partial results, %s gets the values and the jobs that failed for good', async (_, Task) => {
  const grid = await serve();
  const jobs = fiveJobs(2);
  const task = grid.submit(Task, jobs, { partialResults: true });
  expect(await task.result).toEqual({ values: [0, 1, 3, 4], failed: [2] });
  expect(task.failures).toMatchObject([{ arg: jobs[2], error: { code: 'JOB_FAILED', cause: { code: 'E_ROW' } } }]);
  expect(task.progress).toMatchObject({ completed: 4, dropped: 1, total: 5 });

  const allFail = await grid.execute(Task, fiveJobs(...range(5)), { partialResults: true });
  expect(allFail).toEqual({ values: [], failed: range(5) });
});
