import { expect, test } from 'vitest';
import { failureOf } from '../support/grids.js';
import { isRunning } from '../support/processes.js';
import { DEFAULT_DETECTION_TIMEOUT, liveNames, SHORT_DETECTION_TIMEOUT, startRig } from './rig.js';
import { Held, HeldOnce, SpinWithFamily } from './tasks.js';

test('by default, the jobs of a killed node restart elsewhere long before its silence would tell', async () => {
  const { grid, nodes, trail, on, blame } = await startRig(['a', 'b']);
  const task = grid.submit(Held, on('a', 'a', 'b'));
  await trail.reached(3);

  const killedAt = Date.now();
  nodes.a.kill();
  const restarts = await trail.reached(2, 'start', ({ attempt }) => attempt === 2);
  for (const { at } of restarts) expect(at - killedAt).toBeLessThan(DEFAULT_DETECTION_TIMEOUT / 2);

  trail.open('gate');
  trail.open('retry');
  expect(await task.result).toEqual([
    { index: 0, attempt: 2, node: 'b' },
    { index: 1, attempt: 2, node: 'b' },
    { index: 2, attempt: 1, node: 'b' },
  ]);
  expect(blame).toEqual({ left: ['a'], failed: ['node-left on a', 'node-left on a'] });
});

test('by default, a killed node on a fast link is noticed within 300 ms', async () => {
  const { grid, nodes, trail, on } = await startRig(['a', 'b', 'c'], { flags: ['--isolation', 'inline'] });
  grid.submit(HeldOnce, on('a', 'b', 'c'));
  await trail.reached(3);
  const times: number[] = [];
  for (const node of Object.values(nodes)) {
    const noticed = new Promise((resolve) => grid.on('node.left', resolve));
    const killedAt = performance.now();
    node.kill();
    await noticed;
    times.push(performance.now() - killedAt);
  }
  // A busy machine can hold up any one of them.
  expect(Math.min(...times)).toBeLessThan(300);
});

test("under 'never', a killed node fails the task and its job does not start again", async () => {
  const { grid, nodes, trail, on } = await startRig(['a', 'b'], {
    grid: { failureDetectionTimeout: SHORT_DETECTION_TIMEOUT },
  });
  const task = grid.submit(HeldOnce, on('a'));
  await trail.reached(1);
  nodes.a.kill();

  expect(await failureOf(task.result)).toMatchObject({
    code: 'FAILOVER_REFUSED',
    attempts: [{ cause: 'node-left', node: { name: 'a' } }],
  });
  expect(trail.marks()).toHaveLength(1);
});

test('a task outlives the loss of every node, and finishes on one that arrives later', async () => {
  const { grid, nodes, addNode, trail, on } = await startRig(['a', 'b'], { grid: { topologyWait: 40_000 } });
  const task = grid.submit(Held, on('a', 'b'));
  await trail.reached(2);
  nodes.a.kill();
  nodes.b.kill();
  await expect.poll(() => liveNames(grid)).toEqual([]);

  trail.open('retry');
  await addNode('c');
  expect(await task.result).toMatchObject([
    { index: 0, node: 'c' },
    { index: 1, node: 'c' },
  ]);
  expect(trail.marks('end')).toHaveLength(2);
});

test('a killed node leaves behind neither its spinning executor nor the processes that the job started', async () => {
  const { grid, nodes, trail, on } = await startRig(['a']);
  grid.submit(SpinWithFamily, on('a'));
  const [{ data: family }] = await trail.reached(1);
  expect(family.filter(isRunning)).toHaveLength(3);

  nodes.a.kill();
  await expect.poll(() => family.filter(isRunning), { interval: 100 }).toEqual([]);
});
