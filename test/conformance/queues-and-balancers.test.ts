import { adaptiveBalancing, fifoCollision, priorityCollision, weightedRandomBalancing } from 'rekindle';
import { describe, expect, test } from 'vitest';
import { indexesOf, nodeNamed, picker, waitingJobs } from '../spis/alone.js';
import { countsOf, times, workbench } from '../spis/workbench.js';
import { range } from '../tasks/inline.js';

/* Each group is named after the Apache Ignite test class that its scenarios come from. */

const numberedNodes = (count: number) => range(count).map((at) => nodeNamed(`n${at}`, { weight: at + 1 }));

function sharesOf(pick: () => string, picks: number): number[] {
  const counts = countsOf(range(picks).map(() => pick()));
  return numberedNodes(10).map(({ name }) => counts[name]! / picks);
}

describe('GridFifoQueueCollisionSpiSelfTest', () => {
  test('with 15 slots, 10 running and 10 more arriving, the five oldest start and none is rejected', async () => {
    const { submit, trail, moves, waitingOn } = await workbench([{ name: 'A', concurrency: 15 }]);
    submit(times(10, { on: 'A', gate: 'gate' }));
    await trail.reached(10);
    submit(times(10, { on: 'A', gate: 'gate' }));
    await trail.reached(15);
    await waitingOn('A', 5);
    expect(indexesOf(trail.marks().slice(10))).toEqual([0, 1, 2, 3, 4]);
    expect(moves).toEqual([]);
  });

  test('past a waiting limit it is, unlike Ignite, the newest that are rejected', () => {
    expect(indexesOf(fifoCollision({ maxWaitingJobs: 3 }).overflow!(waitingJobs(times(5, {}))))).toEqual([3, 4]);
  });
});

describe('GridPriorityQueueCollisionSpiSelfTest', () => {
  function passWithTwoSlots(starvationIncrement: number) {
    const jobs = waitingJobs(range(10).map((priority) => ({ priority })));
    const waiting = [...jobs];
    priorityCollision({ starvationIncrement }).order!(waiting, 2);
    return { started: indexesOf(waiting.slice(0, 2)), gains: jobs.map(({ priority, index }) => priority - index) };
  }

  test('the two most urgent start, and unlike Ignite every job that they overtook gains', () => {
    expect(passWithTwoSlots(2)).toEqual({ started: [9, 8], gains: [...times(8, 2), 0, 0] });
  });

  test('with starvation prevention off nothing gains', () => {
    expect(passWithTwoSlots(0)).toEqual({ started: [9, 8], gains: times(10, 0) });
  });

  test('a missing priority is 0, and unlike Ignite one that is not a number is refused', async () => {
    const { submit, run, trail, labels, waitingOn } = await workbench(['A'], { collisionSpi: 'priority' });
    expect(() => submit([{}], undefined, { priority: 'high' as any })).toThrow('priority must be a number');
    submit([{ on: 'A', gate: 'gate', label: 'first' }]);
    await trail.reached(1);
    const results = [-0.5, undefined, 0.5].map((priority) =>
      run([{ on: 'A', label: `${priority}` }], {}, { priority }),
    );
    await waitingOn('A', 3);
    trail.open();
    await Promise.all(results);
    expect(labels()).toEqual(['first', '0.5', 'undefined', '-0.5']);
  });
});

describe('GridRoundRobinLoadBalancingSpiMultipleNodesSelfTest', () => {
  test('each of two interleaved tasks visits every node once a lap, in a fixed order', async () => {
    const { run } = await workbench(
      range(11).map((at) => `n${at}`),
      { concurrency: 10 },
    );
    const oneByOne = () => run(times(22, {}), undefined, { maxConcurrentJobs: 1 });
    for (const visits of await Promise.all([oneByOne(), oneByOne()])) {
      expect(new Set(visits.slice(0, 11)).size).toBe(11);
      expect(visits.slice(11)).toEqual(visits.slice(0, 11));
    }
  });
});

describe('GridWeightedRandomLoadBalancingSpiWeightedSelfTest', () => {
  test('picks are in proportion to weight', () => {
    const shares = sharesOf(picker(weightedRandomBalancing(), numberedNodes(10)), 100_000);
    expect(shares).toEqual(range(10).map((at) => expect.closeTo((at + 1) / 55, 2)));
  });
});

describe('GridAdaptiveLoadBalancingSpiMultipleNodeSelfTest', () => {
  test('picks fall strictly as load rises', () => {
    const spi = adaptiveBalancing({ probe: (_, { attributes }) => Number(attributes.weight) });
    const shares = sharesOf(picker(spi, numberedNodes(10)), 50_000);
    expect(shares).toEqual([...new Set(shares)].sort((a, b) => b - a));
  });

  test('the probe sees no jobs on a node until it is first picked, and then counts each', async () => {
    const seen: number[] = [];
    const probe = ({ jobs }: { jobs: number }) => seen.push(jobs);
    const { submit, trail } = await workbench(['A'], {
      concurrency: 3,
      loadBalancingSpi: adaptiveBalancing({ probe }),
    });
    submit(times(3, { gate: 'gate' }));
    await trail.reached(3);
    expect(seen).toEqual([0, 1, 2]);
  });
});
