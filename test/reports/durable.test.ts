import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { connect } from 'nats';
import { expect, onTestFinished, test } from 'vitest';
import { newProject } from '../cli/support.js';
import { failureOf, testGrid, testServer } from '../support/grids.js';
import { runCli } from '../support/processes.js';
import { newTrail } from '../support/trail.js';
import { NeedsFile, Pipeline, Stage, Stored } from './tasks.js';

async function emptyGrid() {
  const server = await testServer();
  const tasks = [NeedsFile, Pipeline, Stage, Stored];
  const grid = await testGrid({
    servers: server.url,
    isolation: 'inline',
    tasks,
    nodes: 0,
    concurrency: 4,
    drainTimeout: 0,
  });
  const cli = (...args: string[]) => runCli([...args, '--server', server.url]);
  return { server, grid, cli, trail: newTrail(onTestFinished) };
}

test('status tells of a failure, retry mends it, and the list has one row for both', async () => {
  const { grid, cli } = await emptyGrid();
  const file = join(newProject({}), 'file');
  const task = grid.submit(NeedsFile, file, { id: 't', detach: true });
  await task.accepted;
  expect((await cli('status', 't')).stdout).toMatch(
    /waiting for a node.*\nWaits for: A node that serves task "NeedsFile"/,
  );
  await grid.addNode();
  await failureOf(task.result);
  expect((await cli('status', 't')).stdout).toMatch(
    /^Task t \(NeedsFile\): failed, 2\/3 jobs done\nJOB_FAILED: .*no row 2/,
  );
  writeFileSync(file, '');
  expect(await cli('retry', 't')).toMatchObject({ code: 0, stdout: '{"cents":300}\n' });
  const [status, again] = await Promise.all([cli('status', 't', '--json'), cli('retry', 't')]);
  expect(JSON.parse(status.stdout)).toMatchObject({ state: 'done', output: { cents: 300 } });
  expect(again).toMatchObject({ code: 1, stderr: expect.stringContaining('NOT_RETRYABLE') });
  expect(await grid.admin.tasks()).toMatchObject([{ id: 't', condition: 'done', lineage: { retries: 1 } }]);
});

test('the store alone explains a failed task, with its stack and counts that add up', async () => {
  const { server, grid } = await emptyGrid();
  await grid.addNode();
  await failureOf(grid.execute(NeedsFile, join(newProject({}), 'file'), { id: 't' }));
  await grid.stop();
  const nats = await connect({ servers: server.url });
  await (await nats.jetstreamManager()).streams.delete('REKINDLE_default_HISTORY');
  await nats.close();
  const report = await (await testGrid({ servers: server.url })).admin.task('t');
  expect(report).toMatchObject({
    condition: 'failed',
    origin: undefined,
    jobStates: { done: 2, failed: 1, cancelled: 0 },
  });
  expect(report.failures).toMatchObject([
    { error: { name: 'RangeError' }, jobs: [{ index: 2, attempts: [{ attempt: 1 }] }] },
  ]);
});

test('explain tells of owners and the tree of subtasks, and jobs lists those that wait for them', async () => {
  const { grid, cli, trail } = await emptyGrid();
  const first = await grid.addNode({ name: 'first' });
  await grid.submit(Pipeline, trail.path, { id: 'film', detach: true }).accepted;
  await expect.poll(async () => (await grid.admin.task('film')).subtasks?.[0]?.subtasks[0]?.state).toBe('running');
  expect(await grid.admin.jobs('film')).toMatchObject([{ index: 0, state: 'subtasks' }]);
  await grid.addNode({ name: 'second' });
  await first.drain();
  await expect.poll(async () => (await grid.admin.task('film')).origin?.name).toBe('second');
  const { stdout } = await cli('explain', 'film');
  expect(stdout).toMatch(/Owners:\n.*first was its first owner.\n.*second took it over from an owner that stopped/);
  expect(stdout).toMatch(/Subtasks:\n {2}film\/0\S* \(Stage\), of job 0: .*\n {4}film\/0\S* \(Stored\)/);
});

test('a backlog is counted whole and listed from its front, in a number of requests that does not grow with it', async () => {
  const { server, grid, cli, trail } = await emptyGrid();
  const submit = (id: string) => grid.submit(Stored, { trail: trail.path, jobs: 1 }, { id, detach: true }).accepted;
  await submit('cancelled');
  await submit('oldest');
  await Promise.all(Array.from({ length: 1500 }, (_, at) => submit(`t-${at}`)));
  await grid.submit(Pipeline, trail.path, { id: 'rare', detach: true }).accepted;
  expect(await grid.admin.cancel('cancelled')).toBe('cancelled');

  const { admin } = await testGrid({ servers: server.url });
  const nats = await connect({ servers: server.url });
  onTestFinished(() => nats.close());
  const requests = nats.subscribe('$JS.API.>', { callback() {} });
  await nats.flush();
  const listed = await admin.tasks({ state: 'waiting' });
  await nats.flush();
  expect(listed.map(({ id }) => id)).toEqual(expect.arrayContaining(['oldest', 'rare']));
  expect([listed.length, requests.getReceived() < 600]).toEqual([99, true]);
  expect(await admin.metrics()).toMatchObject([
    { name: 'Pipeline', waitingTasks: 1 },
    { name: 'Stored', waitingTasks: 1501, unstartedJobs: 1501, oldestWaiting: expect.toSatisfy((ms) => ms > 400) },
  ]);
  expect(await admin.task('t-1499')).toMatchObject({ condition: 'waiting' });
  expect((await cli('tasks')).stderr).toContain('Listed: the oldest 99 of 1,502 waiting tasks.');
});

test('the tasks of an owner that was killed count as waiting, with the jobs that they have left', async () => {
  const { grid, trail } = await emptyGrid();
  const node = await grid.addNode();
  await grid.submit(Stored, { trail: trail.path, jobs: 30 }, { id: 't', detach: true }).accepted;
  await expect.poll(async () => (await grid.status('t')).progress.total).toBe(30);
  expect((await grid.admin.metrics()).at(-1)).toMatchObject({ runningTasks: 1, waitingTasks: 0, unstartedJobs: 26 });
  await node.kill();
  await expect
    .poll(() => grid.admin.metrics())
    .toMatchObject([{ runningTasks: 0, waitingTasks: 1, unstartedJobs: 30 }]);
});
