import { alwaysFailover, backoffFailover, GridTaskSpis, JobFailoverError, type TaskClass } from 'rekindle';
import { startTestGrid, type TestGridOptions } from 'rekindle/testing';
import { expect, onTestFinished, test } from 'vitest';
import { failureOf } from '../support/grids.js';
import { raise, range, taskOf } from '../tasks/inline.js';

async function gridFor(Task: TaskClass, options: TestGridOptions = {}) {
  const grid = await startTestGrid({ tasks: [Task], ...options });
  onTestFinished(() => grid.stop());
  return { grid, map: (args: unknown[], own = {}) => grid.clock.until<any>((grid as any).map(Task, args, own)) };
}

const errorWith = (fields: object) => Object.assign(new Error('refused'), fields);
/** Its first attempt throws an error with the argument's fields. */
const throwsOnce = () => taskOf((fields, { attempt }) => (attempt === 1 ? raise(errorWith(fields)) : attempt));

test("under 'backoff' no job is lost to an outage of 2 s, and under the default policy a throw is final", async () => {
  let upAt = Number.POSITIVE_INFINITY;
  const { Task } = taskOf((x) => (grid.clock.now() < upAt ? raise(new TypeError('fetch failed')) : x));
  const { grid, map } = await gridFor(Task, { failoverSpi: backoffFailover({ maximumFailoverAttempts: 20 }) });
  upAt = grid.clock.now() + 2000;
  expect(await map(range(20), { partialResults: true })).toEqual(range(20));

  const Named = GridTaskSpis({ failoverSpi: 'backoff' })(throwsOnce().Task);
  expect(await (await gridFor(Named)).map([{}])).toEqual([2]);
  expect((await failureOf((await gridFor(throwsOnce().Task)).map([{}]))).code).toBe('JOB_FAILED');
});

test('retryOn picks the errors, and a JobFailoverError needs no picking', async () => {
  const failoverSpi = backoffFailover({ retryOn: ({ code }) => code === 503 });
  const { map } = await gridFor(throwsOnce().Task, { failoverSpi });
  expect(await map([{ code: 503 }, { cause: new JobFailoverError() }])).toEqual([2, 2]);
  expect(await failureOf(map([{ code: 400 }]))).toMatchObject({ code: 'JOB_FAILED', attempts: [{ attempt: 1 }] });
});

test.each([
  [() => raise(new Error('oops')), 'threw: oops'],
  [async () => false, 'returned a promise'],
])('a broken retryOn fails the task, also under partialResults', async (retryOn: any, words) => {
  const { map } = await gridFor(throwsOnce().Task, { failoverSpi: backoffFailover({ retryOn }) });
  const error = await failureOf(map([{}], { partialResults: true }));
  expect(error).toMatchObject({ code: 'POLICY_FAILED', message: expect.stringContaining(words) });
});

test("an answer from result() comes before the policy's, and super.result() leaves it open", async () => {
  class Judged extends throwsOnce().Task {
    override result(res: any) {
      return res.error?.answer ?? super.result(res);
    }
  }
  const { map } = await gridFor(Judged, { failoverSpi: backoffFailover() });
  expect(await map([{}, { answer: 'SKIP' }])).toEqual([2, undefined]);
  expect((await failureOf(map([{ answer: 'WAIT' }]))).code).toBe('JOB_FAILED');
});

test('a value that cannot be sent is not retried', async () => {
  const { Task, starts } = taskOf(() => () => {});
  await failureOf((await gridFor(Task, { failoverSpi: backoffFailover() })).map([0]));
  expect(starts).toHaveLength(1);
});

test.each([
  [{ retryAfter: 300_000 }, 300_001],
  [{ cause: errorWith({ retryAfter: 5000 }) }, 5001],
  [{ retryAfter: 20 }, 100],
  [{ retryAfter: Number.NaN }, 100],
  [{ retryAfter: -1 }, 100],
])('a retry waits for retryAfter, past maximumDelay and policyTimeout: %o', async (fields, ms) => {
  const { grid, map } = await gridFor(throwsOnce().Task, { failoverSpi: backoffFailover({ jitter: 0 }) });
  const before = grid.clock.now();
  expect(await map([fields])).toEqual([2]);
  expect(grid.clock.now() - before).toBe(ms);
});

test('maxFailedJobs allows that many failed jobs and no more', async () => {
  const { map } = await gridFor(taskOf((x) => (x < 0 ? raise(new Error('bad row')) : x)).Task);
  const allowing = (maxFailedJobs: number) => map([-1, 1, -2], { partialResults: true, maxFailedJobs });
  expect(await allowing(2)).toEqual([undefined, 1, undefined]);
  for (const most of [1, 0]) {
    const error = await failureOf(allowing(most));
    expect(error).toMatchObject({ code: 'JOB_FAILED', cause: { message: 'bad row' } });
    expect(error.message).toContain(`than its maxFailedJobs, ${most}.`);
  }
  expect((await failureOf(allowing(-1))).message).toContain('maxFailedJobs must be a whole number, 0 or more');
  expect((await failureOf(map([1], { maxFailedJobs: 1 }))).message).toContain('Add partialResults');
});

test.each([
  ['backoff', backoffFailover({ retryOn: () => true }), undefined],
  ['always', undefined, alwaysFailover({ maximumFailoverAttempts: 1 })],
  ['patient', undefined, { patient: backoffFailover() }],
])('moves and reports call the policy %s', async (name, own, configured) => {
  const Task = GridTaskSpis({ failoverSpi: own })(throwsOnce().Task);
  const { grid, map } = await gridFor(Task, { failoverSpi: configured });
  await map([{ cause: new JobFailoverError() }], { id: 'run' });
  const report = await grid.clock.until(grid.admin.task('run'));
  expect(report).toMatchObject({ policy: name, moves: [{ policy: name }] });
});
