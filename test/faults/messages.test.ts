import fc from 'fast-check';
import { connect } from 'nats';
import { expect, onTestFinished, test } from 'vitest';
import { failureOf } from '../support/grids.js';
import type { ProxiedMessage } from '../support/proxy.js';
import { NO_BLAME, startRig, startWorkload } from './rig.js';
import { HeldOnce } from './tasks.js';
import { carries } from './wire.js';

test('a lost assignment, a lost result and a lost cancel are each made good, with nothing else to prompt it', async () => {
  const { grid, proxy, trail, on, blame } = await startRig(['a'], { proxied: 'a' });
  const loseOne = (type: Parameters<typeof carries>[1]) => {
    const before = proxy.dropped;
    proxy.drop = (message) => proxy.dropped === before && carries(message, type);
  };

  loseOne('jobs');
  const cancelled = grid.submit(HeldOnce, on('a'));
  await trail.reached(1);
  loseOne('cancel');
  cancelled.cancel();
  expect(await failureOf(cancelled.result)).toMatchObject({ code: 'TASK_CANCELLED' });
  await trail.reached(1, 'abort');

  loseOne('done');
  trail.open('gate');
  expect(await grid.execute(HeldOnce, on('a'))).toEqual([{ index: 0, attempt: 1, node: 'a' }]);
  expect(proxy.dropped).toBe(3);
  expect(trail.marks()).toHaveLength(2);
  expect(blame).toEqual(NO_BLAME);
});

test.each([
  { fault: 'dropped', every: 5, passes: false, copiesAfter: [] },
  { fault: 'delayed and overtaken', every: 3, passes: false, copiesAfter: [150] },
  { fault: 'duplicated', every: 1, passes: true, copiesAfter: [0, 100] },
])('messages that are $fault both ways fail no task and run no job twice', async ({ every, passes, copiesAfter }) => {
  const { server, grid, proxy, trail, blame } = await startRig(['a'], { proxied: 'origin' });
  const repeater = await connect({ servers: server.url });
  onTestFinished(() => repeater.close());
  const copies = new Set<string>();
  // A fixed stride could fall in step with the heartbeat, and hit the same repair every time.
  const rolls = fc.sample(fc.nat(every - 1), { seed: 1, numRuns: 10_000, unbiased: true });
  let seen = 0;
  let tampered = 0;
  proxy.drop = ({ subject, payload }: ProxiedMessage) => {
    // A copy for the origin comes through the proxy again.
    const identity = subject + payload.toString('base64');
    if (payload.length === 0 || copies.has(identity) || rolls[seen++ % rolls.length] !== 0) return false;
    tampered++;
    for (const ms of copiesAfter) {
      copies.add(identity);
      setTimeout(() => repeater.isClosed() || repeater.publish(subject, payload), ms);
    }
    return !passes;
  };

  const workload = await startWorkload(grid, trail, ['a']);
  await expect.poll(() => tampered).toBeGreaterThan(20);
  await workload.expectUndisturbed();
  expect(blame).toEqual(NO_BLAME);
});
