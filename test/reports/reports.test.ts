import type { GridOptions, TaskReport } from 'rekindle';
import { expect, onTestFinished, test } from 'vitest';
import { failureOf, testGrid } from '../support/grids.js';
import { newTrail } from '../support/trail.js';
import { BadSum, OneHangs, Patchy, Quick, Throws, Waits } from './tasks.js';

const tasks = [BadSum, OneHangs, Patchy, Quick, Throws, Waits];
const embedded = (options: GridOptions = {}) => testGrid({ isolation: 'inline', tasks, concurrency: 2, ...options });
const sumOf = ({ jobStates }: TaskReport) => Object.values(jobStates).reduce((sum, count) => sum + count, 0);

test('the one job that hangs is listed with its node, attempt, age and last progress', async () => {
  const [grid, trail] = [await embedded(), newTrail(onTestFinished)];
  const task = grid.submit(OneHangs, trail.path);
  const [start] = await trail.reached(1);
  await expect.poll(() => task.progress.completed).toBe(99);
  const jobs = await grid.admin.jobs(task.id);
  expect(jobs).toMatchObject([{ index: 42, attempt: 1, state: 'running', node: { name: start!.node } }]);
  expect(jobs[0]!.progress!.text).toBe("{ page: 3, token: '[redacted]' }");
  await expect.poll(async () => (await grid.admin.jobs(task.id))[0]!.age).toBeGreaterThan(jobs[0]!.age! + 50);
  trail.open();
  await task.result;
  expect(await grid.admin.jobs(task.id)).toEqual([]);
});

test('jobs come longest first, and one that waits for a slot has no age', async () => {
  class OnOneNode extends Waits {
    override split = undefined as never;
    map = (input: any, [node]: any[]) => Waits.prototype.split(input).map((arg) => ({ arg, node }));
  }
  const [grid, trail] = [await embedded({ tasks: [OnOneNode] }), newTrail(onTestFinished)];
  const task = grid.submit(OnOneNode as any, { trail: trail.path, jobs: 3 });
  task.result.catch(() => {});
  await trail.reached(2);
  const [first, second, third] = await grid.admin.jobs(task.id);
  expect(first!.age).toBeGreaterThanOrEqual(second!.age!);
  expect(third).toMatchObject({ index: 2, state: 'queued', age: undefined });
  expect(await grid.admin.jobs(task.id, { most: 1 })).toHaveLength(1);
});

test("a job that throws is reported with its error's type, the user's frames and its last attempt", async () => {
  const grid = await embedded();
  await failureOf(grid.execute(Throws, undefined, { id: 't' }));
  const report = await grid.admin.task('t');
  const [{ error, jobs }] = report.failures as any;
  expect(error).toMatchObject({ name: 'RangeError', message: 'no row 0', cause: { name: 'TypeError' } });
  expect(error.frames.slice(0, 2)).toEqual([
    expect.stringMatching(/^at readRow .*tasks\.ts:/),
    expect.stringContaining('execute'),
  ]);
  expect(error.frames.join()).not.toMatch(/dist\/|node:/);
  expect(jobs).toMatchObject([
    { index: 0, attempts: [{ attempt: 1, cause: 'exception', reason: 'RangeError: no row 0' }] },
  ]);
  expect(JSON.stringify(report)).not.toContain('secret');
});

test('so is a reduce() that throws', async () => {
  const grid = await embedded();
  await failureOf(grid.execute(BadSum, 0, { id: 't' }));
  const { error, jobStates } = await grid.admin.task('t');
  expect(error).toMatchObject({ code: 'TASK_FAILED', cause: { name: 'RangeError' } });
  expect(error!.cause!.frames[1]).toContain('BadSum.reduce');
  expect(jobStates).toEqual({ done: 1, skipped: 0, failed: 0 });
});

test('dropped jobs are grouped by error, and make a task "done with failures"', async () => {
  const grid = await embedded();
  await grid.execute(Patchy, undefined, { id: 't' });
  const report = await grid.admin.task('t');
  expect(report).toMatchObject({ state: 'done', condition: 'done-with-failures', moveCounts: { exception: 60 } });
  expect(report.failures.map(({ count, error, jobs }) => [count, error!.name, jobs[0]!.wasRefused])).toEqual([
    [12, 'JobFailoverError', true],
    [3, 'RangeError', false],
  ]);
  expect(report.failures[1]!.jobs.map(({ index, attempts }) => [index, attempts.length])).toEqual([
    [1, 2],
    [21, 2],
    [41, 2],
  ]);
  expect(await grid.admin.tasks({ state: 'done-with-failures' })).toMatchObject([
    { id: 't', jobStates: { failed: 15 } },
  ]);
});

test('the counts by state add up to the total while a task runs, and after a cancel', async () => {
  const [grid, trail] = [await embedded(), newTrail(onTestFinished)];
  const task = grid.submit(Waits, { trail: trail.path, jobs: 500 });
  await trail.reached(4);
  expect((await grid.admin.task(task.id)).jobStates).toMatchObject({ dispatched: 4, pending: 496 });
  task.cancel();
  await failureOf(task.result);
  const report = await grid.admin.task(task.id);
  expect([report.jobStates.cancelled, sumOf(report)]).toEqual([500, 500]);
});

test('each run of a reused id has its own report, and the filters find them', async () => {
  const grid = await embedded();
  await failureOf(grid.execute(Throws, undefined, { id: 'nightly' }));
  await grid.execute(Quick, 0, { id: 'nightly' });
  const [second, first] = await grid.admin.tasks();
  expect([second!.state, first!.state]).toEqual(['done', 'failed']);
  expect(await grid.admin.task('nightly')).toMatchObject({ state: 'done', error: undefined, failures: [] });
  expect(await grid.admin.task('nightly', { run: first!.run })).toMatchObject({ state: 'failed' });
  expect(await grid.admin.tasks({ name: 'Throws' })).toMatchObject([{ run: first!.run }]);
  expect(await grid.admin.tasks({ name: 'Throws', state: 'done' })).toEqual([]);
  expect((await failureOf(grid.admin.tasks({ state: 'faild' }))).message).toMatch(/"faild".*"failed"/);
});

test('a departure says whether the node drained, was stopped or was lost, even in its drain', async () => {
  const names = ['idle', 'stopped', 'killed', 'killed in its drain'];
  const [grid, trail] = [await embedded({ nodes: names.map((name) => ({ name })) }), newTrail(onTestFinished)];
  const [idle, stopped, killed, draining] = names.map((name) => grid.localNodes.find((node) => node.name === name)!);
  await idle!.drain();
  grid.submit(Waits, { trail: trail.path, jobs: 6 }).result.catch(() => {});
  await trail.reached(6);
  void draining!.drain();
  await expect.poll(() => grid.admin.nodes().some((node) => node.draining)).toBe(true);
  await Promise.all([stopped!.stop(), killed!.kill(), draining!.kill()]);
  const ways = async () =>
    (await grid.admin.departures()).map(({ node, how, wasDraining }) => [node.name, how, !!wasDraining].join()).sort();
  await expect
    .poll(ways)
    .toEqual(['idle,drained,false', 'killed in its drain,lost,true', 'killed,lost,false', 'stopped,stopped,false']);
});
