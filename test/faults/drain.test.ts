import { alwaysFailover } from 'rekindle';
import { expect, test } from 'vitest';
import { isRunning } from '../support/processes.js';
import { DEFAULT_DETECTION_TIMEOUT, liveNames, startFlow, startNode, startRig } from './rig.js';
import { Deaf, Flow, FlowOnce, Held, HeldOnce } from './tasks.js';

const NO_ALLOWANCE = alwaysFailover({ maximumFailoverAttempts: 0, maximumNodeLosses: 0 });

test('on SIGTERM a node hands back waiting jobs at once, takes no more, and finishes the running one', async () => {
  const { server, grid, trail, on, blame } = await startRig(['b']);
  const a = await startNode(server.url, 'a', ['--concurrency', '1']);
  await grid.waitForNodes(2);
  const task = grid.submit(HeldOnce, on('a', 'a', 'a'));
  await trail.reached(1);
  await expect.poll(() => grid.admin.nodes().find(({ id }) => id === a.id)?.waiting).toBe(2);

  a.signal('SIGTERM');
  await trail.reached(3);
  expect(liveNames(grid)).toEqual(['b']);
  const flow = await startFlow(grid, trail, FlowOnce);
  expect(isRunning(a.pid)).toBe(true);

  trail.open('gate');
  expect(await task.result).toEqual([
    { index: 0, attempt: 1, node: 'a' },
    { index: 1, attempt: 1, node: 'b' },
    { index: 2, attempt: 1, node: 'b' },
  ]);
  expect(await a.exited).toMatchObject({ code: 0 });
  await flow.expectEachOnce();
  expect(trail.marks('flow').filter(({ node }) => node === 'a')).toEqual([]);
  expect(blame.failed).toEqual([]);
});

test('a job that outlasts the grace period of three drains in turn moves each time and spends no allowance', async () => {
  const { grid, nodes, trail, on, blame } = await startRig(['a', 'b', 'c', 'd'], {
    grid: { failoverSpi: NO_ALLOWANCE },
    flags: ['--drain-timeout', '200'],
  });
  const task = grid.submit(Held, on('a'));
  const drained: string[] = [];
  let [current] = await trail.reached(1);
  while (drained.length < 3) {
    const signalledAt = Date.now();
    nodes[current.node].signal('SIGTERM');
    drained.push(current.node);
    current = (await trail.reached(drained.length + 1)).at(-1);
    expect(current.at - signalledAt).toBeGreaterThanOrEqual(190);
    expect(current.at - signalledAt).toBeLessThan(DEFAULT_DETECTION_TIMEOUT);
  }

  trail.open('retry');
  expect(await task.result).toEqual([{ index: 0, attempt: 4, node: current.node }]);
  expect(blame.failed).toEqual(drained.map((name) => `interrupted on ${name}`));
  for (const name of drained) expect(await nodes[name].exited).toMatchObject({ code: 0 });
});

test('a drain ends even if a job ignores its signal, and leaves no executor behind', async () => {
  const { grid, nodes, trail, on, blame } = await startRig(['a'], {
    flags: ['--drain-timeout', '100', '--abort-grace', '100'],
  });
  grid.submit(Deaf, on('a'));
  const [{ pid }] = await trail.reached(1);

  nodes.a.signal('SIGTERM');
  expect(await nodes.a.exited).toMatchObject({ code: 0 });
  expect(isRunning(pid)).toBe(false);
  await expect.poll(() => blame.failed).toEqual(['interrupted on a']);
});

test("a rolling restart of the whole fleet fails no job and runs none twice, under 'never' too", async () => {
  const { grid, nodes, addNode, trail, blame } = await startRig(['a', 'b'], { grid: { failoverSpi: NO_ALLOWANCE } });
  const flows = await Promise.all([Flow, FlowOnce].map((task) => startFlow(grid, trail, task)));

  for (const old of [nodes.a, nodes.b]) {
    old.signal('SIGTERM');
    expect(await old.exited).toMatchObject({ code: 0 });
    await addNode(old.name);
    await grid.waitForNodes(2);
    for (const flow of flows) await flow.goesOn();
  }

  for (const flow of flows) await flow.expectEachOnce();
  expect(blame).toEqual({ left: ['a', 'b'], failed: [] });
});
