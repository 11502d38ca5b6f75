import { fifoCollision, priorityCollision } from 'rekindle';
import { expect, test } from 'vitest';
import { endless, many, workshop } from './workshop.js';

const ignore = () => {};

test.each(['Plain', 'Other'] as const)(
  'jobs whose balancer wants one node share it with an endless %s task of their origin',
  async (rival) => {
    const pick = ({ job, nodes, free }: any) => (job.arg.on ? nodes[0] : free[0]);
    const shop = await workshop({ a: {}, b: {} }, {}, { loadBalancingSpi: { pick } });
    void shop.grid.execute(shop[rival], endless({ ms: 100, label: 'rival' })).catch(ignore);
    await shop.grid.clock.advance(500);
    expect(await shop.run(shop.Plain, many(10, { ms: 100, on: 'a' }))).toEqual(Array(10).fill('a'));
    expect(shop.now()).toBeLessThan(5000);
    const rivalsOnA = shop.startsOf('rival').filter(({ at, node }) => at > 500 && node === 'a');
    expect(rivalsOnA.length).toBeGreaterThan(3);
  },
);

test.each([
  ['first in, first out', fifoCollision({ maxWaitingJobs: 0 })],
  ['by priority', priorityCollision({ maxWaitingJobs: 1 })],
])('a waiting list that others keep full lets a job in, %s', async (_, collisionSpi) => {
  const { grid, run, Plain, Other, Sized, now } = await workshop({ a: { gpu: 1, collisionSpi } });
  const resources = { slots: 0.5, gpu: 0.5 };
  for (const rival of [Other, Sized]) void grid.execute(rival, endless({ ms: 101 }), { resources }).catch(ignore);
  await grid.clock.advance(500);
  await run(Plain, many(10, { ms: 10 }), { resources });
  expect(now()).toBeLessThan(10_000);
});
