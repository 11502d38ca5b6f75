import { adaptiveBalancing, type GridNode, keyAffinityBalancing, weightedRandomBalancing } from 'rekindle';
import { describe, expect, test } from 'vitest';
import { failureOf } from '../support/grids.js';
import { range } from '../tasks/inline.js';
import { nodeNamed, picker } from './alone.js';
import { countsOf, localNode, times, workbench } from './workbench.js';

const NODES = ['A', 'B', 'C'];

describe('round robin', () => {
  test('is the default, and deals jobs out evenly', async () => {
    const { submit, trail, starts } = await workbench(NODES, { concurrency: 10 });
    submit(times(9, { gate: 'gate' }));
    await trail.reached(9);
    expect(countsOf(starts())).toEqual({ A: 3, B: 3, C: 3 });
  });

  test('starts each task on the next node', async () => {
    const { run } = await workbench(NODES);
    expect([await run([{}]), await run([{}]), await run([{}])].flat().sort()).toEqual(NODES);
  });

  test('passes over a node that has no room', async () => {
    const { submit, run, trail } = await workbench(NODES);
    submit([{ on: 'A', gate: 'gate' }]);
    await trail.reached(1);
    expect(await run(times(4, { ms: 12 }))).not.toContain('A');
  });
});

describe('weighted random', () => {
  test("shares a task's jobs by the weight attribute, given as text or left to its default", async () => {
    const { run } = await workbench([{ name: 'A', attributes: { weight: '40' } }, 'B'], { concurrency: 400 });
    const { A } = countsOf(await run(times(400, {}), { loadBalancingSpi: 'weightedRandom' }));
    // 320 are expected, with a standard deviation of 8.
    expect(Math.abs(A! - 320)).toBeLessThan(50);
  });

  test('can read another attribute', () => {
    const spi = weightedRandomBalancing({ attribute: 'cores', defaultWeight: 1 });
    const pick = picker(spi, [nodeNamed('A', { cores: 3, weight: 1 }), nodeNamed('B')]);
    expect(countsOf(range(10_000).map(pick)).A! / 10_000).toBeCloseTo(0.75, 1);
  });

  test.each([0, -1, 'heavy'])('fails the task over a weight of %s, and names the node', async (weight) => {
    const { run } = await workbench([{ name: 'A', attributes: { weight } }]);
    const { message } = await failureOf(run([{}], { loadBalancingSpi: 'weightedRandom' }));
    expect(message).toBe(`Node "A" has weight=${weight}. A weight must be a number above 0.`);
  });
});

describe('adaptive', () => {
  test('favours an idle node by far, and measures load per slot', () => {
    const shareOfB = (loads: Record<string, { slots: number; jobs: number }>) => {
      const pick = picker(adaptiveBalancing(), [nodeNamed('A'), nodeNamed('B')], {
        loadOf: ({ name }) => loads[name]!,
      });
      return countsOf(range(10_000).map(pick)).B! / 10_000;
    };
    expect(shareOfB({ A: { slots: 4, jobs: 1 }, B: { slots: 4, jobs: 0 } })).toBeGreaterThan(0.99);
    expect(shareOfB({ A: { slots: 2, jobs: 1 }, B: { slots: 8, jobs: 1 } })).toBeCloseTo(0.8, 1);
  });

  test("steers jobs away from a node that another task's jobs have loaded", async () => {
    const { submit, run, trail } = await workbench(['A', 'B'], { concurrency: 10 });
    submit(times(8, { on: 'A', gate: 'gate' }));
    await trail.reached(8);
    const { B } = countsOf(await run(times(40, {}), { loadBalancingSpi: 'adaptive' }, { maxConcurrentJobs: 1 }));
    expect(B).toBeGreaterThan(35);
  });

  test.each([-1, Number.NaN])('refuses a load of %d', (load) => {
    expect(picker(adaptiveBalancing({ probe: () => load }), [nodeNamed('A')])).toThrow('A load must be 0 or more');
  });
});

describe('key affinity', () => {
  const nodes = range(10).map((at) => nodeNamed(`n${at}`));
  const homesAmong = (among: GridNode[]) => range(2000).map(picker(keyAffinityBalancing(), among));

  test('spreads keys evenly, whatever the order of the nodes', () => {
    const homes = homesAmong(nodes);
    expect(homesAmong(nodes.toReversed())).toEqual(homes);
    for (const { name } of nodes) expect(Math.abs(countsOf(homes)[name]! - 200)).toBeLessThan(50);
  });

  test('moves only the keys of a node that joins or leaves', () => {
    const [withIt, withoutIt] = [homesAmong(nodes), homesAmong(nodes.slice(1))];
    expect(new Set(withIt.filter((home, key) => home !== withoutIt[key]))).toEqual(new Set(['n0']));
  });

  test('keeps each key on one node across tasks, busy or not, until that node dies', async () => {
    const loadBalancingSpi = keyAffinityBalancing({ key: ({ label }: { label: string }) => label });
    const { grid, run } = await workbench(NODES, { loadBalancingSpi });
    const keyed = range(30).map((key) => ({ label: `${key}` }));
    const homes = await run(keyed);
    expect(await run([...keyed, ...keyed].map((step) => ({ ...step, ms: 1 })))).toEqual([...homes, ...homes]);
    const [dead] = homes as [string];
    await localNode(grid, dead).kill();
    expect(await run(keyed)).toEqual(homes.map((home) => (home === dead ? expect.not.stringMatching(dead) : home)));
  });

  test('says what to do about an argument that is no key', async () => {
    const { run } = await workbench(['A']);
    const { message } = await failureOf(run([{}], { loadBalancingSpi: 'keyAffinity' }));
    expect(message).toContain('Give keyAffinityBalancing() a key function');
  });
});

describe("a user's own balancer", () => {
  test('also chooses where a failed job goes, among the nodes that the policy allows', async () => {
    const { run, starts } = await workbench(['B', 'D', 'A', 'C']);
    const pick = ({ nodes }: { nodes: readonly GridNode[] }) => nodes.reduce((a, b) => (a.name > b.name ? a : b));
    await run([{ failures: 3 }], { loadBalancingSpi: { pick } });
    expect(starts()).toEqual(['D', 'C', 'B', 'A']);
  });

  test.each([
    ['throws', () => JSON.parse('{'), 'TASK_FAILED'],
    ['picks nothing', () => undefined, 'UNKNOWN_NODE'],
    ['picks a stranger', () => nodeNamed('X'), 'UNKNOWN_NODE'],
  ])('that %s fails its task by name, and no other', async (_, pick, code) => {
    const { run } = await workbench(['A'], {
      loadBalancingSpi: { good: { pick: ({ nodes }) => nodes[0]! }, bad: { pick } },
    });
    const error = await failureOf(run([{}], { loadBalancingSpi: 'bad' }));
    expect(error).toMatchObject({ code, message: expect.stringContaining('The load balancer "bad"') });
    expect(await run([{}])).toEqual(['A']);
  });
});
