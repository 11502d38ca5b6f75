import { jobStealingCollision, predicateTopology } from 'rekindle';
import { describe, expect, test } from 'vitest';
import { indexesOf, nodeNamed, waitingJobs } from '../spis/alone.js';
import { ROUTE_STEALS, STEALING, times, workbench } from '../spis/workbench.js';

/* Each group is named after the Apache Ignite test class that its scenarios come from. */

const heldOnA = (count: number) => times(count, { on: 'A', gate: 'gate' });
const within = (...names: string[]) => ({
  ...ROUTE_STEALS,
  topologySpi: predicateTopology(({ name }) => names.includes(name)),
});

describe('GridJobStealingSelfTest', () => {
  test('of two jobs mapped to one node, an idle node steals one', async () => {
    const { run, trail } = await workbench(['A', 'B'], STEALING);
    const result = run(heldOnA(2), ROUTE_STEALS);
    await trail.reached(2);
    trail.open();
    expect(await result).toEqual(['A', 'B']);
  });

  test("only nodes in the task's topology steal", async () => {
    const { run, trail, starts } = await workbench(['A', 'B', 'C'], STEALING);
    const result = run(heldOnA(4), within('A', 'C'));
    await trail.reached(2);
    trail.open();
    expect(new Set(await result)).toEqual(new Set(['A', 'C']));
    expect(await run(times(2, { on: 'A', ms: 50 }), within('A'))).toEqual(['A', 'A']);
    expect(starts()).not.toContain('B');
  });
});

describe('GridJobStealingZeroActiveJobsSelfTest', () => {
  test('a node with an active threshold of 0 gives all of its jobs away', async () => {
    const { run } = await workbench([
      { name: 'A', collisionSpi: jobStealingCollision({ activeJobsThreshold: 0 }) },
      { name: 'B', collisionSpi: jobStealingCollision({ activeJobsThreshold: 2 }) },
    ]);
    expect(await run(times(2, { on: 'A' }), ROUTE_STEALS)).toEqual(['B', 'B']);
  });
});

describe('GridJobStealingCollisionSpiSelfTest', () => {
  test('a victim gives the number asked for, oldest first, and keeps its running job', async () => {
    const { run, trail, moves, waitingOn } = await workbench(['A', { name: 'B', concurrency: 2 }], STEALING);
    const result = run(heldOnA(4), ROUTE_STEALS);
    await trail.reached(3);
    await waitingOn('A', 1);
    expect(moves).toMatchObject(
      [1, 2].map((index) => ({ index, stolen: true, from: { name: 'A' }, to: { name: 'B' } })),
    );
    trail.open();
    expect((await result).slice(0, 3)).toEqual(['A', 'B', 'B']);
  });

  test('a node with a free slot starts a job rather than give it away', async () => {
    const { run, moves } = await workbench(['A', 'B'], STEALING);
    expect(await run([{ on: 'A', ms: 30 }], ROUTE_STEALS)).toEqual(['A']);
    expect(moves).toEqual([]);
  });

  test('a job at the limit of steals stays, and those around it go', () => {
    const spi = jobStealingCollision({ maximumStealingAttempts: 1 });
    expect(indexesOf(spi.surplus!(waitingJobs([{}, { steals: 1 }, {}])).jobs)).toEqual([0, 2]);
  });

  test('an idle node asks for as many jobs as it has room for, unless stealing is off', () => {
    const idle = { slots: 1, jobs: 0 };
    expect(jobStealingCollision().demand!(idle, nodeNamed('B'))).toBe(1);
    expect(jobStealingCollision({ waitJobsThreshold: 2 }).demand!(idle, nodeNamed('B'))).toBe(3);
    expect(jobStealingCollision().demand!({ slots: 1, jobs: 1 }, nodeNamed('B'))).toBe(0);
    expect(jobStealingCollision({ stealingEnabled: false }).demand!(idle, nodeNamed('B'))).toBe(0);
  });
});

describe('GridJobStealingCollisionSpiAttributesSelfTest', () => {
  test.each([
    [{ rack: 'one' }, 1],
    [{ rack: 'one', disk: 'ssd' }, 1],
    [{ rack: 'two' }, 0],
    [{}, 0],
  ])('a thief that requires rack=one asks a node with %j for %i', (attributes, count) => {
    const spi = jobStealingCollision({ stealingAttributes: { rack: 'one' } });
    expect(spi.demand!({ slots: 1, jobs: 0 }, nodeNamed('B', attributes))).toBe(count);
  });
});
