import { setTimeout as sleep } from 'node:timers/promises';
import { pino } from 'pino';
import { GridTaskName, JobFailoverError, startNode } from 'rekindle';
import { expect, onTestFinished, test } from 'vitest';
import { waitFor } from 'xstate';
import { failureOf, testGrid, testServer } from '../support/grids.js';
import { inlineGrid, named, raise, range, taskOf } from './inline.js';

const whereItRan = () => taskOf((_, job) => job.node.name).Task;

async function natsUrl() {
  const server = await testServer({ jetstream: false });
  return server.url;
}

test('the embedded grid has two nodes unless told otherwise', async () => {
  expect((await inlineGrid(whereItRan())).nodes()).toHaveLength(2);
  expect((await inlineGrid(whereItRan(), { nodes: 5 })).nodes()).toHaveLength(5);
});

test('nodes() lists the live nodes, and a restarted node has a new id', async () => {
  const options = { name: 'a', attributes: { zone: 'east', gpus: 2 } };
  const grid = await inlineGrid(whereItRan(), { nodes: [options] });
  const [before] = grid.nodes();
  expect(before).toEqual({ id: expect.any(String), ...options });
  await grid.localNodes[0]!.stop();
  await expect.poll(() => grid.nodes()).toEqual([]);
  await grid.addNode(options);
  expect(grid.nodes()).toEqual([{ id: expect.not.stringContaining(before!.id), ...options }]);
});

test('a node that joins mid-task takes its share of the jobs', async () => {
  const { Task, starts } = taskOf((_, job) => sleep(25, job.node.name));
  const grid = await inlineGrid(Task, { nodes: named('first') });
  const task = grid.submit(Task, range(40));
  await waitFor(task, ({ context }) => context.progress.completed >= 5);
  await grid.addNode({ name: 'late' });
  const startedBefore = starts.length;
  const ranOn = await task.result;
  expect(starts.findIndex(({ node }) => node.name === 'late')).toBeLessThan(startedBefore + 5);
  expect(ranOn.filter((name) => name === 'late').length).toBeGreaterThanOrEqual(10);
});

test('a task submitted the moment that a node has started finds it, fifty times over', async () => {
  const Task = whereItRan();
  const servers = await natsUrl();
  const grid = await testGrid({ servers });
  for (const name of range(50).map(String)) {
    const worker = await startNode({ servers, name, tasks: [Task], isolation: 'inline' });
    onTestFinished(() => worker.stop());
    expect(await grid.execute(Task, [0])).toEqual([name]);
    await worker.stop();
  }
});

test('a task waits for a node that serves it', async () => {
  const Task = GridTaskName('awaited')(whereItRan());
  const grid = await inlineGrid(whereItRan());
  const task = grid.submit(Task, [0]);
  await waitFor(task, (snapshot) => snapshot.matches('waitingForNodes'));
  await grid.addNode({ name: 'able', tasks: [Task] });
  expect(await task.result).toEqual(['able']);
});

test('after topologyWait it fails and names the task that no node serves', async () => {
  const grid = await inlineGrid(whereItRan(), { topologyWait: 200 });
  const startedAt = performance.now();
  const error = await failureOf(grid.execute(GridTaskName('unserved')(whereItRan()), [0]));
  expect(performance.now() - startedAt).toBeGreaterThan(190);
  expect(error).toMatchObject({ code: 'NO_NODES', message: expect.stringContaining('"unserved"') });
});

test('grids of different names share a server and nothing else', async () => {
  const Task = whereItRan();
  const servers = await natsUrl();
  await inlineGrid(Task, { servers, name: 'unnamed' });
  await inlineGrid(Task, { servers, name: 'blue', grid: 'blue.*' });
  for (const [name, node] of Object.entries({ default: 'unnamed', 'blue.*': 'blue' })) {
    const grid = await testGrid({ servers, grid: name });
    expect(await grid.execute(Task, range(4))).toEqual(Array(4).fill(node));
    expect(grid.nodes()).toMatchObject([{ name: node }]);
  }
});

test("the caller's logger gets task, job and node ids, and no payloads", async () => {
  const lines: string[] = [];
  const logger = pino({ level: 'trace' }, { write: (line) => lines.push(line) });
  const { Task, starts } = taskOf((arg, job) => (job.attempt > 1 ? arg : raise(new JobFailoverError(arg))));
  const task = (await inlineGrid(Task, { logger })).submit(Task, ['confidential']);
  await task.result;
  expect(lines.map((line) => JSON.parse(line))).toContainEqual(
    expect.objectContaining({
      msg: 'job failed over',
      taskId: task.id,
      jobId: starts[0]!.id,
      nodeId: starts[0]!.node.id,
      toNodeId: starts[1]!.node.id,
      cause: 'exception',
    }),
  );
  expect(lines.join('')).not.toContain('confidential');
});
