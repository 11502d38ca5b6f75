import { fifoCollision, GridTask, GridTaskSpis, type JobContext, priorityCollision } from 'rekindle';
import { startTestGrid, type TestGrid } from 'rekindle/testing';
import { describe, expect, onTestFinished, test } from 'vitest';
import { fromPromise } from 'xstate';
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

describe('a stopped job whose code runs on', () => {
  const never = () => new Promise<never>(() => {});
  const resources = { gpu: 1 };
  const gridOf = async (tasks: any[]) => {
    const grid = await startTestGrid({ tasks, nodes: 1, executors: 1, concurrency: 4, resources });
    onTestFinished(() => grid.stop());
    return grid;
  };

  test.each([
    ['its retry', 'backoff', 2],
    ['its parent', 'never', 'FAILOVER_REFUSED'],
  ])('does not keep a borrowed GPU from %s for ever', async (_, failoverSpi, output) => {
    @GridTaskSpis({ failoverSpi })
    class Child extends GridTask {
      split = () => [0];
      execute = (_: number, { attempt }: JobContext) => (attempt === 1 ? never() : attempt);
    }
    class Parent extends GridTask {
      execute(_: number, job: JobContext) {
        return job.execute(Child, 0, { resources, jobTimeout: 100 }).then(
          ([attempt]: any) => attempt,
          ({ code }) => code,
        );
      }
    }
    const grid = await gridOf([Parent, Child]);
    expect(await grid.clock.until(grid.call(Parent, 0, { resources }), { limit: 30_000 })).toBe(output);
  });

  test('keeps its GPU until its executor ends, also if it is an actor', async () => {
    class Acts extends GridTask {
      actor = fromPromise(never);
    }
    class Sleeps extends GridTask {
      execute = (ms: number) => grid.clock.sleep(ms);
    }
    const grid: TestGrid = await gridOf([Acts, Sleeps]);
    const gpusInUse = () => grid.localNodes[0]!.report().resourcesInUse.gpu;
    void grid.call(Sleeps, 1000);
    void grid.call(Acts, 0, { resources, timeout: 100 }).catch(ignore);
    await grid.clock.advance(500);
    expect(gpusInUse()).toBe(1);
    await grid.clock.advance(1000);
    expect(gpusInUse()).toBe(0);
  });
});
