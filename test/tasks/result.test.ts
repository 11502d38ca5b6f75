import { JobFailoverError, type JobResult, JobResultPolicy } from 'rekindle';
import { expect, test } from 'vitest';
import { failureOf } from '../support/grids.js';
import { inlineGrid, latch, raise, taskOf, untilAborted } from './inline.js';

type Judge = (res: JobResult, received: readonly JobResult[], byDefault: () => unknown) => any;

async function judged(body: Parameters<typeof taskOf>[0], judge: Judge, members = {}) {
  const { Task, starts } = taskOf(body);
  class Judged extends Task {
    override result(res: JobResult, received: readonly JobResult[]) {
      return judge(res, received, () => super.result(res));
    }
  }
  Object.assign(Judged.prototype, members);
  const grid = await inlineGrid(Judged);
  return { starts, run: (items: unknown[], options = {}) => grid.execute(Judged, items, options) };
}

const oneAtATime = { maxConcurrentJobs: 1 };
const failOnOdd = (x: number) => (x % 2 ? raise(new RangeError('odd')) : x);

test('result() is told the index, argument, node, attempt and outcome of each attempt', async () => {
  const seen: JobResult[] = [];
  const { run, starts } = await judged(failOnOdd, (res) => (seen.push(res) && res.error ? 'SKIP' : 'WAIT'));
  await run([4, 5], oneAtATime);
  expect(seen).toEqual([
    { index: 0, arg: 4, node: starts[0]!.node, attempt: 1, value: 4 },
    { index: 1, arg: 5, node: starts[1]!.node, attempt: 1, cause: 'exception', error: expect.any(Error) },
  ]);
  expect(seen[1]!.error).toMatchObject({ name: 'RangeError', message: 'odd' });
});

test.each([
  ['lists the results accepted before this one', {}, [[], [2], [2], [2, 4]]],
  ['is empty under fold', { initial: () => 0, fold: () => 0 }, [[], [], [], []]],
])('received %s', async (_, members, expected) => {
  const seen: unknown[] = [];
  const judge: Judge = (res, received) => {
    seen.push(received.map(({ value }) => value));
    return res.error && 'SKIP';
  };
  await (await judged(failOnOdd, judge, members)).run([2, 3, 4, 6], oneAtATime);
  expect(seen).toEqual(expected);
});

test.each<[string, Judge]>([
  ['nothing', () => {}],
  ['WAIT', () => JobResultPolicy.WAIT],
  ['super.result(res)', (_res, _received, byDefault) => byDefault()],
])('returning %s gives the default, and never drops a failure', async (_, judge) => {
  const { run } = await judged((x, job) => {
    if (x === 'move' && job.attempt === 1) throw new JobFailoverError('elsewhere');
    return x === 'throw' ? raise(new Error('broken')) : x;
  }, judge);
  expect(await run([Number.NaN, null, undefined, 'move'])).toEqual([Number.NaN, null, undefined, 'move']);
  expect((await failureOf(run([1, 'throw']))).code).toBe('JOB_FAILED');
});

test('SKIP drops a failure or a value', async () => {
  const { run } = await judged(failOnOdd, (res) => (res.error || res.value === 4 ? 'SKIP' : 'WAIT'));
  expect(await run([1, 2, 3, 4, 5, 6])).toEqual([2, 6]);
});

test('REDUCE finishes with the values so far and cancels the other jobs', async () => {
  const slowStarted = latch();
  const { run, starts } = await judged(
    (x, job) => {
      if (x !== 'slow') return slowStarted.opened.then(() => x);
      slowStarted.open();
      return untilAborted(job);
    },
    () => 'REDUCE',
  );
  expect(await run(['slow', 'found'])).toEqual(['found']);
  await expect.poll(() => starts.find(({ index }) => index === 0)!.signal.aborted).toBe(true);
});

test('FAILOVER on an error reruns the job elsewhere, and reduce sees only that value', async () => {
  const { run, starts } = await judged(
    (_, job) => (job.attempt === 1 ? raise(new Error('first try')) : job.node.name),
    (res) => (res.error ? 'FAILOVER' : 'WAIT'),
  );
  const values = await run([0]);
  const [first, second] = starts;
  expect(values).toEqual([second!.node.name]);
  expect(second!.node.id).not.toBe(first!.node.id);
  expect(starts.map(({ id, attempt }) => [id, attempt])).toEqual([
    [first!.id, 1],
    [first!.id, 2],
  ]);
});

test('a throw fails the task with the error as its cause', async () => {
  const cause = new Error('not plausible');
  const { run } = await judged(failOnOdd, () => raise(cause));
  expect(await failureOf(run([2]))).toMatchObject({ code: 'TASK_FAILED', cause });
});

test("rethrowing the job's error fails the task as the default would", async () => {
  const { run } = await judged(failOnOdd, (res) => raise(res.error));
  expect(await failureOf(run([1]))).toMatchObject({ code: 'JOB_FAILED', attempts: [{ cause: 'exception' }] });
});

test.each<[string, Judge, RegExp]>([
  ['an unknown word', () => 'RETRY', /returned "RETRY".*"WAIT", "REDUCE", "FAILOVER", "SKIP"/],
  ['a promise', async () => 'WAIT', /returned a promise. Make it synchronous/],
])('returning %s is refused, with the fix', async (_, judge, message) => {
  const error = await failureOf((await judged(failOnOdd, judge)).run([2]));
  expect(error).toMatchObject({ code: 'INVALID_TASK', message: expect.stringMatching(message) });
});
