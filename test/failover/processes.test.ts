import { alwaysFailover } from 'rekindle';
import { expect, onTestFinished, test } from 'vitest';
import { failureOf, testCluster, testGrid } from '../support/grids.js';
import { newTrail } from '../support/trail.js';
import { Crashing, Squares, SquaresOnce } from './fixtures/tasks.js';
import { causesOf, recorded } from './scenes.js';

const tasks = new URL('./fixtures/tasks.ts', import.meta.url);

test('a task survives kill -9 of two of three nodes, while a never task beside it fails and reruns nothing', async () => {
  const { grid, nodes } = await testCluster(tasks, ['a', 'b', 'c'], { failureDetectionTimeout: 3000 }, [
    '--concurrency',
    '2',
  ]);
  const [moving, staying] = [newTrail(onTestFinished), newTrail(onTestFinished)];
  const once = failureOf(grid.execute(SquaresOnce, { trail: staying.path, n: 3 }));
  const [victim, second] = (await staying.reached(3))
    .map(({ node }) => node)
    .filter((name, at, all) => all.indexOf(name) === at);
  const task = grid.submit(Squares, { trail: moving.path, n: 12 });
  const lost = new Set<string>();
  task.on('job.moved', ({ from, cause }) => lost.add(`${from.name} ${cause}`));

  await moving.reached(3);
  nodes[victim!]!.kill();
  await expect.poll(() => lost.size).toBe(1);
  nodes[second!]!.kill();
  await expect.poll(() => lost.size).toBe(2);
  moving.open();

  expect(await task.result).toBe(650);
  expect([...lost]).toEqual([`${victim} node-left`, `${second} node-left`]);
  const error = await once;
  expect(error).toMatchObject({ code: 'FAILOVER_REFUSED', cause: { code: 'NODE_LEFT' } });
  expect(causesOf(error)).toEqual(['node-left']);
  expect(
    staying
      .marks()
      .map(({ index }) => index)
      .sort(),
  ).toEqual([0, 1, 2]);
  expect(grid.nodes()).toHaveLength(1);
});

test('a job that ends its executor has crashed: it fails over within its allowance, and no node is lost', async () => {
  const grid = await testGrid({ tasks, executors: 1, failoverSpi: alwaysFailover({ maximumFailoverAttempts: 1 }) });
  const nodes = grid.nodes();
  const { path: trail, open } = newTrail(onTestFinished);
  open();
  expect(await grid.execute(Crashing, { trail, jobs: 1, crashes: 1, how: 'exit' })).toEqual([2]);
  const error = await failureOf(grid.execute(Crashing, { trail, jobs: 1, crashes: 9, how: 'signal' }));
  expect([error.code, ...causesOf(error)]).toEqual(['FAILOVER_REFUSED', 'crashed', 'crashed']);
  expect(grid.nodes()).toEqual(nodes);
});

test('jobs that shared an executor when it died are interrupted, and rerun on the same node at no cost', async () => {
  const { asked, policy } = recorded(alwaysFailover({ maximumFailoverAttempts: 0 }));
  const grid = await testGrid({ tasks, nodes: 1, executors: 1, concurrency: 2, failoverSpi: policy });
  const trail = newTrail(onTestFinished);
  const output = grid.execute(Crashing, { trail: trail.path, jobs: 2, crashes: 1, how: 'exit' });
  await trail.reached(2);
  trail.open();
  expect(await output).toEqual([2, 2]);
  expect(asked.map(causesOf)).toEqual([['interrupted'], ['interrupted']]);
});
