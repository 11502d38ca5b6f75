import { setTimeout } from 'node:timers/promises';
import { fileURLToPath } from 'node:url';
import { expect, test } from 'vitest';
import { testGrid } from '../support/grids.js';
import { isRunning, startCli, startProcess } from '../support/processes.js';
import { DEFAULT_DETECTION_TIMEOUT, NO_BLAME, SHORT_DETECTION_TIMEOUT, startRig, startWorkload, TASKS } from './rig.js';
import { Held, HeldOnce } from './tasks.js';

const SHORT = {
  grid: { failureDetectionTimeout: SHORT_DETECTION_TIMEOUT },
  flags: ['--failure-detection-timeout', String(SHORT_DETECTION_TIMEOUT)],
};

/** Stops this process's event loop, and the origin with it. */
function block(ms: number) {
  Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, ms);
}

test('by default, an origin that is blocked past the detection timeout blames no node and keeps its jobs', async () => {
  const { grid, trail, blame } = await startRig(['a']);
  const workload = await startWorkload(grid, trail, ['a']);

  block(DEFAULT_DETECTION_TIMEOUT + 1500);

  await workload.goesOn();
  await workload.expectUndisturbed();
  expect(blame).toEqual(NO_BLAME);
});

test('a blocked origin keeps its jobs even if the broker drops it as a slow consumer', async () => {
  const serverConfig = 'write_deadline: "2s"';
  const { server, grid, trail, on, blame } = await startRig(['a'], { ...SHORT, serverConfig });
  const held = grid.submit(HeldOnce, on('a'));
  await trail.reached(1);

  // Links send a blocked peer too little for that, so another client fills its socket.
  const flood = `const other = await (await import('nats')).connect({ servers: '${server.url}' });
    for (let count = 0; count < 16; count++) other.publish('rekindle.default.origins', Buffer.alloc(2 ** 20));
    await other.drain();`;
  startProcess(['--input-type=module', '--eval', flood]);
  block(6000);
  await server.waitForLog(/Slow Consumer/);

  trail.open('gate');
  expect(await held.result).toEqual([{ index: 0, attempt: 1, node: 'a' }]);
  expect(blame).toEqual(NO_BLAME);
});

test('an origin that is cut off past the detection timeout blames no node and keeps its jobs', async () => {
  const { grid, proxy, trail, blame } = await startRig(['a'], { ...SHORT, proxied: 'origin' });
  const workload = await startWorkload(grid, trail, ['a']);

  proxy.partition();
  await setTimeout(2 * SHORT_DETECTION_TIMEOUT);
  proxy.heal();

  await workload.goesOn();
  await workload.expectUndisturbed();
  expect(blame).toEqual(NO_BLAME);
});

test('an origin whose connection is closed past the detection timeout blames no node and keeps its jobs', async () => {
  const { grid, proxy, trail, blame } = await startRig(['a'], { ...SHORT, proxied: 'origin' });
  const workload = await startWorkload(grid, trail, ['a']);

  proxy.cut();
  await setTimeout(2 * SHORT_DETECTION_TIMEOUT);
  proxy.heal();

  await workload.goesOn();
  await workload.expectUndisturbed();
  expect(blame).toEqual(NO_BLAME);
});

test("an origin without a connection gives up only the slots that others need, and never a 'never' job's", async () => {
  const flags = [...SHORT.flags, '--concurrency', '3'];
  const { server, grid, proxy, trail, on, blame } = await startRig(['a'], { ...SHORT, flags, proxied: 'origin' });
  const movable = grid.submit(Held, on('a', 'a'));
  await trail.reached(2);
  const once = grid.submit(HeldOnce, on('a'));
  await trail.reached(3);

  proxy.cut();
  const other = (await testGrid({ servers: server.url })).submit(Held, on('a'));
  await trail.reached(4);
  proxy.heal();
  await expect.poll(() => blame.failed).toEqual(['interrupted on a']);
  trail.open('gate');
  trail.open('retry');

  expect(await once.result).toMatchObject([{ attempt: 1 }]);
  expect(await movable.result).toMatchObject([{ attempt: 1 }, { attempt: 2 }]);
  expect(await other.result).toHaveLength(1);
  expect(blame).toEqual({ left: [], failed: ['interrupted on a'] });
});

test('the jobs of an origin that is silent past orphanTimeout are aborted, and run again if it returns', async () => {
  const { grid, proxy, trail, on } = await startRig(['a'], { proxied: 'origin', flags: ['--orphan-timeout', '1500'] });
  const task = grid.submit(Held, on('a'));
  await trail.reached(1);

  proxy.partition();
  await trail.reached(1, 'abort');
  trail.open('retry');
  proxy.heal();

  expect(await task.result).toEqual([{ index: 0, attempt: 2, node: 'a' }]);
});

test('the endless jobs of a killed origin make way for the next task, in every slot', async () => {
  const { server, grid, trail, on } = await startRig(['a'], {
    flags: [...SHORT.flags, '--concurrency', '4', '--abort-grace', '100'],
  });
  const everySlot = on('a', 'a', 'a', 'a');
  const input = JSON.stringify(everySlot);
  const origin = startCli(['run', fileURLToPath(TASKS), 'Deaf', '--server', server.url, '--input', input]);
  const [{ pid }] = await trail.reached(4);

  const killedAt = Date.now();
  origin.kill();
  const next = grid.submit(HeldOnce, everySlot);
  await trail.reached(8);
  expect(Date.now() - killedAt).toBeLessThan(10 * SHORT_DETECTION_TIMEOUT);
  expect(isRunning(pid)).toBe(false);

  trail.open('gate');
  expect(await next.result).toHaveLength(4);
  expect(trail.marks('abort')).toHaveLength(4);
});

test.each([
  { how: 'in good order', lost: false, flags: ['--failure-detection-timeout', '120000'] },
  { how: 'with its last messages lost', lost: true, flags: [...SHORT.flags, '--orphan-timeout', '1500'] },
])('the job of an origin that stops $how is aborted', async ({ lost, flags }) => {
  const { grid, proxy, trail, on } = await startRig(['a'], { proxied: 'origin', flags });
  grid.submit(Held, on('a'));
  await trail.reached(1);

  proxy.drop = () => lost;
  await grid.stop();

  await expect.poll(() => trail.marks('abort')).toMatchObject([{ node: 'a', attempt: 1 }]);
});
