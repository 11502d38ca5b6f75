import { setTimeout } from 'node:timers/promises';
import { expect, test } from 'vitest';
import type { NatsProxy } from '../support/proxy.js';
import { liveNames, NO_BLAME, SHORT_DETECTION_TIMEOUT, startFlow, startRig, startWorkload } from './rig.js';
import { FlowOnce, Held, HeldOnce, HeldSum, Spin } from './tasks.js';
import { carries } from './wire.js';

const SHORT = { failureDetectionTimeout: SHORT_DETECTION_TIMEOUT };
const isRetry = ({ attempt }: { attempt: number }) => attempt === 2;

/** Keeps the node from hearing that it was replaced until it has sent a result, so that there is a late one. */
function deafenUntilResult(proxy: NatsProxy) {
  return new Promise<void>((resolve) => {
    proxy.drop = (message) => {
      if (!carries(message, 'done')) return message.kind === 'MSG';
      proxy.drop = undefined;
      resolve();
      return false;
    };
  });
}

test('a job that spins for five times the detection timeout runs once, and its node stays', async () => {
  const { grid, trail, on, blame } = await startRig(['a', 'b'], { grid: { failureDetectionTimeout: 1000 } });

  expect(await grid.execute(Spin, { ...on('a'), ms: 5000 })).toEqual([{ index: 0, attempt: 1, node: 'a' }]);
  expect(trail.marks()).toHaveLength(1);
  expect(blame).toEqual(NO_BLAME);
});

test('a node that is frozen for less than the timeout loses nothing', async () => {
  const { grid, nodes, trail, blame } = await startRig(['a', 'b']);
  const workload = await startWorkload(grid, trail, ['a', 'b']);
  nodes.a.freeze();
  await setTimeout(1000);
  nodes.a.thaw();

  await workload.expectUndisturbed();
  expect(blame).toEqual(NO_BLAME);
});

test('the jobs of a frozen node move, and the results that it sends after a thaw are not counted', async () => {
  const { grid, nodes, proxy, trail, on, blame } = await startRig(['a', 'b'], { grid: SHORT, proxied: 'a' });
  const placement = [...'ababababab'];
  const task = grid.submit(HeldSum, on(...placement), { order: 'arrival' });
  await trail.reached(10);

  // Its executor is not frozen, so the results are ready when the node thaws.
  nodes.a.freeze();
  trail.open('gate');
  await trail.reached(10, 'end');
  await trail.reached(5, 'start', isRetry);
  const lateResult = deafenUntilResult(proxy);
  nodes.a.thaw();
  await lateResult;
  await expect.poll(() => liveNames(grid)).toEqual(['a', 'b']);
  // The origin reads in order, so this value comes after the late ones.
  expect(await grid.execute(Held, on('a'))).toEqual([{ index: 0, attempt: 1, node: 'a' }]);

  trail.open('retry');
  const { total, seen } = await task.result;
  expect(total).toBe(5050);
  expect(seen.toSorted((a: any, b: any) => a.index - b.index)).toEqual(
    placement.map((first, index) => ({ index, attempt: first === 'a' ? 2 : 1, node: 'b' })),
  );
  expect(blame.left).toEqual(['a']);
});

test("repeated resets of a node's link cost a 'never' task nothing", async () => {
  const { grid, nodes, proxy, trail, on, blame } = await startRig(['a'], { proxied: 'a' });
  const held = grid.submit(HeldOnce, on('a'));
  const flow = await startFlow(grid, trail, FlowOnce);
  const reconnects = () => nodes.a.logs().filter(({ msg }) => msg === 'reconnected to NATS').length;
  for (let resets = 1; resets <= 3; resets++) {
    proxy.reset();
    await expect.poll(reconnects).toBeGreaterThanOrEqual(resets);
    await flow.goesOn();
  }

  trail.open('gate');
  await flow.expectEachOnce();
  expect(await held.result).toEqual([{ index: 0, attempt: 1, node: 'a' }]);
  expect(blame.failed).toEqual([]);
});

test("a node that is slow to return from a link reset keeps its 'never' job, and its moved job counts once", async () => {
  const { grid, proxy, trail, on, blame } = await startRig(['a', 'b'], { proxied: 'a' });
  const movable = grid.submit(Held, on('a'));
  const fixed = grid.submit(HeldOnce, on('a'));
  await trail.reached(2);

  proxy.reset();
  proxy.partition();
  await trail.reached(1, 'start', isRetry);
  trail.open('gate');
  await trail.reached(2, 'end');
  proxy.heal();
  expect(await fixed.result).toEqual([{ index: 0, attempt: 1, node: 'a' }]);
  expect(await grid.execute(Held, on('a'))).toEqual([{ index: 0, attempt: 1, node: 'a' }]);

  trail.open('retry');
  expect(await movable.result).toEqual([{ index: 0, attempt: 2, node: 'b' }]);
  expect(blame.failed).toEqual(['node-left on a']);
});

test('when a partition heals, the node is readmitted and the attempt that was replaced is aborted', async () => {
  const { grid, nodes, proxy, trail, on, blame } = await startRig(['a', 'b'], { grid: SHORT, proxied: 'a' });
  const task = grid.submit(Held, on('a'));
  await trail.reached(1);

  proxy.partition();
  await trail.reached(1, 'start', isRetry);
  expect(liveNames(grid)).toEqual(['b']);
  proxy.heal();
  expect(await trail.reached(1, 'abort')).toMatchObject([{ node: 'a', attempt: 1 }]);
  expect(grid.nodes().map(({ id }) => id)).toContain(nodes.a.id);

  trail.open('gate');
  trail.open('retry');
  expect(await task.result).toEqual([{ index: 0, attempt: 2, node: 'b' }]);
  expect(await grid.execute(Held, on('a'))).toEqual([{ index: 0, attempt: 1, node: 'a' }]);
  expect(blame.failed).toEqual(['node-left on a']);
});
