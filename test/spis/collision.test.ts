import { type CollisionSpi, fifoCollision, priorityCollision } from 'rekindle';
import { describe, expect, test } from 'vitest';
import { range } from '../tasks/inline.js';
import { indexesOf, waitingJobs } from './alone.js';
import { times, workbench } from './workbench.js';

const HELD = { on: 'A', gate: 'gate' };

describe('first in, first out', () => {
  test('is the default, and ignores the priority of jobs that have arrived', async () => {
    const { submit, run, trail, labels, waitingOn } = await workbench(['A']);
    submit([{ ...HELD, label: '0' }]);
    await trail.reached(1);
    const results = [];
    for (const priority of [1, 2, 3]) {
      results.push(run([{ on: 'A', label: `${priority}` }], undefined, { priority }));
      await waitingOn('A', priority);
    }
    trail.open();
    await Promise.all(results);
    expect(labels()).toEqual(['0', '1', '2', '3']);
  });

  test('past its limit rejects the newest, which go to another node on the same attempt', async () => {
    const { run, trail, moves } = await workbench([
      { name: 'A', collisionSpi: fifoCollision({ maxWaitingJobs: 1 }) },
      'B',
    ]);
    const result = run(times(4, HELD));
    await expect.poll(() => moves).toMatchObject([2, 3].map((index) => ({ index, cause: 'rejected', stolen: false })));
    trail.open();
    expect(await result).toEqual(['A', 'A', 'B', 'B']);
    expect(trail.marks().map(({ attempt }) => attempt)).toEqual(times(4, 1));
  });

  test('on the only node, takes a rejected job back later, and charges it nothing', async () => {
    const { run, trail, moves } = await workbench(['A'], { collisionSpi: fifoCollision({ maxWaitingJobs: 0 }) });
    const result = run(times(2, HELD));
    await expect.poll(() => moves.length).toBeGreaterThan(5);
    trail.open();
    expect(await result).toEqual(['A', 'A']);
  });
});

describe('priority', () => {
  /** How many jobs of priority 5, arriving one a pass, start ahead of one of priority 0. */
  function overtakes(spi: CollisionSpi): number {
    const [patient, ...urgent] = waitingJobs([{}, ...times(100, { priority: 5 })]);
    const passes = urgent.findIndex((job) => {
      const waiting = [patient!, job];
      spi.order!(waiting, 1);
      return waiting[0] === patient;
    });
    return passes < 0 ? urgent.length : passes;
  }

  test('lets no job starve, unless told to', () => {
    expect(overtakes(priorityCollision())).toBe(5);
    expect(overtakes(priorityCollision({ starvationIncrement: 2.5 }))).toBe(2);
    expect(overtakes(priorityCollision({ starvationIncrement: 0 }))).toBe(100);
  });

  test('keeps equals in order of arrival', () => {
    const waiting = waitingJobs([0, 1, 0, 1].map((priority) => ({ priority })));
    priorityCollision().order!(waiting, 4);
    expect(indexesOf(waiting)).toEqual([1, 3, 0, 2]);
  });

  test('past its limit rejects the least urgent', () => {
    const waiting = waitingJobs([1, 9, 1, 5].map((priority) => ({ priority })));
    expect(indexesOf(priorityCollision({ maxWaitingJobs: 3 }).overflow!(waiting))).toEqual([2]);
  });

  test.each([
    ['map on a priority node', { on: 'A' }, 'priority', 8],
    ['split on any node', {}, 'fifo', 0],
  ] as const)(
    "starts an urgent task's jobs from %s ahead of an earlier task's, and pre-empts none",
    async (_, step, collisionSpi, waiting) => {
      const { submit, trail, labels, waitingOn } = await workbench(['A'], { collisionSpi });
      const low = submit(times(5, { ...step, gate: 'gate', ms: 12, label: 'low' }));
      await trail.reached(1);
      const high = submit(times(4, { ...step, ms: 12, label: 'high' }), undefined, { priority: 100 });
      await expect.poll(() => high.progress.created).toBeGreaterThan(0);
      await waitingOn('A', waiting);
      trail.open();
      await Promise.all([low.result, high.result]);
      expect(labels()).toEqual(['low', ...times(4, 'high'), ...times(4, 'low')]);
    },
  );
});

describe("a user's own collision SPI", () => {
  async function startOrder(collisionSpi: CollisionSpi) {
    const { submit, run, trail, waitingOn } = await workbench(['A'], { collisionSpi });
    submit([HELD]);
    await trail.reached(1);
    const result = run(times(4, { on: 'A', ms: 12 }));
    await waitingOn('A', 4);
    trail.open();
    await result;
    return indexesOf(trail.marks().slice(1));
  }

  test('orders the waiting list', async () => {
    expect(await startOrder({ order: (waiting) => void waiting.sort((a, b) => b.arrival - a.arrival) })).toEqual([
      3, 2, 1, 0,
    ]);
  });

  test('that throws leaves the list first in, first out', async () => {
    const fail = () => {
      throw new Error('Broken.');
    };
    expect(await startOrder({ order: fail, overflow: fail, surplus: fail })).toEqual(range(4));
  });

  test('sets how many jobs run at once', async () => {
    const { submit, trail, waitingOn } = await workbench(['A'], { collisionSpi: { slots: 3 } });
    submit(times(5, HELD));
    await waitingOn('A', 2);
    expect(await trail.reached(3)).toHaveLength(3);
  });
});
