import { type FailoverInput, jobStealingCollision, jobStealingFailover, withTraits } from 'rekindle';
import { describe, expect, onTestFinished, test } from 'vitest';
import { fromPromise } from 'xstate';
import { realClock } from '../ports/fixtures.js';
import { testCluster } from '../support/grids.js';
import { newTrail } from '../support/trail.js';
import { range } from '../tasks/inline.js';
import { indexesOf, seededRandom } from './alone.js';
import { Balanced, Placed } from './steps.js';
import {
  benchOn,
  countsOf,
  localNode,
  networkedGrid,
  ROUTE_STEALS,
  STEALING,
  STEPS_MODULE,
  times,
  workbench,
} from './workbench.js';

const HELD = { on: 'A', gate: 'gate' };
const BRIEF = { on: 'A', ms: 20 };

/** Stealing nodes whose clock drops long timers, so that a steal that waited for a heartbeat would never come. */
async function withoutHeartbeats(nodes: string[]) {
  const trail = newTrail(onTestFinished);
  const setTimeout: typeof realClock.setTimeout = (callback, ms) =>
    realClock.setTimeout(ms < 400 ? callback : () => {}, ms);
  const { grid } = await networkedGrid([Placed], nodes, STEALING, { ...realClock, setTimeout });
  return benchOn(grid, trail);
}

describe('a thief', () => {
  test('evens out 60 jobs that were all mapped to one of three nodes, with no help from a timer', async () => {
    const { run, trail, moves } = await withoutHeartbeats(['A', 'B', 'C']);
    const counts = Object.values(countsOf(await run(times(60, { on: 'A', ms: 30 }), ROUTE_STEALS)));
    expect(counts).toHaveLength(3);
    expect(Math.min(...counts)).toBeGreaterThanOrEqual(15);
    expect(trail.marks().map(({ attempt }) => attempt)).toEqual(times(60, 1));
    expect(new Set(indexesOf(moves)).size).toBe(moves.length);
  });

  test('asks as soon as it joins', async () => {
    const { grid, submit, starts, waitingOn } = await withoutHeartbeats(['A']);
    submit(times(2, HELD), ROUTE_STEALS);
    await waitingOn('A', 1);
    await grid.addNode({ name: 'B' });
    await expect.poll(starts).toEqual(['A', 'B']);
  });

  test('asks as soon as its own job ends', async () => {
    const { submit, trail, starts, waitingOn } = await withoutHeartbeats(['A', 'B']);
    submit([{ on: 'B', gate: 'own' }, HELD, HELD], ROUTE_STEALS);
    await waitingOn('A', 1);
    await trail.reached(2);
    trail.open('own');
    await expect.poll(() => countsOf(starts())).toEqual({ A: 1, B: 2 });
  });

  test('takes only from nodes that have its stealing attributes', async () => {
    const picky = (name: string, rack: string) => ({
      name,
      collisionSpi: jobStealingCollision({ stealingAttributes: { rack } }),
    });
    const nodes = [{ name: 'A', attributes: { rack: 'one' }, ...STEALING }, picky('B', 'two'), picky('C', 'one')];
    const { run } = await workbench(nodes);
    expect(new Set(await run(times(8, BRIEF), ROUTE_STEALS))).toEqual(new Set(['A', 'C']));
  });

  test('with stealing off takes nothing, but can still be stolen from', async () => {
    const collisionSpi = jobStealingCollision({ stealingEnabled: false });
    const { run } = await workbench(['A', { name: 'B', collisionSpi }], STEALING);
    expect(await run(times(4, BRIEF), ROUTE_STEALS)).toEqual(times(4, 'A'));
    expect(await run(times(8, { on: 'B', ms: 20 }), ROUTE_STEALS)).toContain('A');
  });
});

describe('a victim', () => {
  test('keeps its wait threshold of jobs', async () => {
    const collisionSpi = jobStealingCollision({ waitJobsThreshold: 2 });
    const { submit, trail, starts, waitingOn } = await workbench([
      { name: 'A', collisionSpi },
      { name: 'B', concurrency: 9, ...STEALING },
    ]);
    submit(times(5, HELD), ROUTE_STEALS);
    await trail.reached(3);
    await waitingOn('A', 2);
    expect(countsOf(starts())).toEqual({ A: 1, B: 2 });
  });

  test.each([
    ['that opts out', ROUTE_STEALS, { stealable: false }],
    ['under the default policy', {}, {}],
    ['that never fails over', { failoverSpi: 'never' }, {}],
  ])('keeps the jobs of a task %s, and gives away those behind them', async (_, spis, options) => {
    const { run, trail, waitingOn } = await workbench(['A', 'B'], STEALING);
    const kept = run(times(3, HELD), spis, options);
    await waitingOn('A', 2);
    expect(await run([{ on: 'A' }], ROUTE_STEALS)).toEqual(['B']);
    trail.open();
    expect(await kept).toEqual(times(3, 'A'));
  });

  test('stops giving a job away at the cap on steals', async () => {
    const collisionSpi = jobStealingCollision({ maximumStealingAttempts: 3 });
    const { run, trail, moves, waitingOn } = await workbench(['A', 'B'], {
      collisionSpi,
      failureDetectionTimeout: 1000,
    });
    const sendBack = fromPromise(async ({ input }: { input: FailoverInput }) => input.jobResult.node);
    const result = run(times(2, HELD), { failoverSpi: withTraits(sendBack, { routesSteals: true }) });
    await expect.poll(() => moves).toHaveLength(3);
    await waitingOn('A', 1);
    // A job that can be stolen goes past it.
    expect(await run([{ on: 'A' }], ROUTE_STEALS)).toEqual(['B']);
    trail.open();
    expect(await result).toEqual(['A', 'A']);
    expect(indexesOf(moves)).toEqual([1, 1, 1, 0]);
  });
});

describe('a steal', () => {
  test.each([
    ['has no allowance', jobStealingFailover({ maximumFailoverAttempts: 0, maximumNodeLosses: 0 })],
    [
      'refuses it',
      withTraits(
        fromPromise(async () => null),
        { routesSteals: true },
      ),
    ],
  ])('does not fail a task whose policy %s', async (_, failoverSpi) => {
    const { grid, run, trail } = await workbench(['A', 'B'], STEALING);
    const failures: unknown[] = [];
    grid.on('job.failed', (event) => failures.push(event));
    const result = run(times(2, HELD), { failoverSpi });
    await trail.reached(2);
    trail.open();
    expect([await result, failures]).toEqual([['A', 'B'], []]);
  });
});

describe('a node that runs nothing', () => {
  const nodes = ['A', { name: 'Z', collisionSpi: jobStealingCollision({ activeJobsThreshold: 0 }) }, 'B'];

  test('is not where a failed job is sent', async () => {
    const { run } = await workbench(nodes);
    const result = run([{ on: 'A', failures: 1 }, { on: 'B' }], undefined, { timeout: 5000 });
    expect(await result).toEqual(['B', 'B']);
  });

  test('does not hold up a broadcast', async () => {
    const { grid, trail } = await workbench(nodes);
    expect((await grid.broadcast(Balanced, { trail: trail.path }, { timeout: 5000 })).toSorted()).toEqual(['A', 'B']);
  });
});

describe('when the thief is killed', () => {
  /** Jobs 0 and 1 hold both nodes until the thief is dead, and a third node steals the rest meanwhile. */
  async function killTheThief(bench: ReturnType<typeof benchOn>, kill: (name: string) => unknown) {
    const { submit, trail, moves } = bench;
    const task = submit([HELD, HELD, ...times(18, { on: 'A', ms: 5 })], ROUTE_STEALS);
    const streamed = task.results();
    const [{ node: thief }] = (await trail.reached(1, 'start', ({ index }) => index === 1)) as [any];
    await trail.reached(8);
    await kill(thief);
    await expect.poll(() => moves.some(({ cause }) => cause === 'node-left')).toBe(true);
    trail.open();

    const counted: number[] = [];
    for await (const { index } of streamed) counted.push(index);
    expect(counted.sort((a, b) => a - b)).toEqual(range(20));
    expect(await task.result).toHaveLength(20);
    const steals = moves.filter(({ stolen }) => stolen);
    expect(Math.max(...Object.values(countsOf(indexesOf(steals).map(String))))).toBeLessThanOrEqual(5);
    // A started job that was stolen would show as a second start of the same attempt.
    const attempts = trail.marks().map(({ index, attempt }) => `${index}/${attempt}`);
    expect(new Set(attempts).size).toBe(attempts.length);
    const rerun = trail.marks().filter(({ attempt }) => attempt > 1);
    const lost = moves.filter(({ cause }) => cause === 'node-left');
    expect(new Set(indexesOf(rerun))).toEqual(new Set(indexesOf(lost)));
  }

  test.each([1, 2, 3])('and messages are late and doubled, each job counts once (seed %i)', async (seed) => {
    const trail = newTrail(onTestFinished);
    const { grid, network } = await networkedGrid([Placed], ['A', 'B', 'C'], STEALING);
    const random = seededRandom(seed * 7919);
    network.route = () => [random() * 10, random() * 30];
    await killTheThief(benchOn(grid, trail), (name) => localNode(grid, name).kill());
  });

  test('as a process, each job counts once', async () => {
    const trail = newTrail(onTestFinished);
    const { grid, nodes } = await testCluster(STEPS_MODULE, ['A', 'B', 'C'], {}, ['--collision', 'job-stealing']);
    await killTheThief(benchOn(grid, trail), (name) => nodes[name]!.kill());
  });
});
