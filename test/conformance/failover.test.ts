import {
  alwaysFailover,
  attributeTopology,
  type FailoverInput,
  type FailoverSpi,
  type GridNode,
  jobStealingCollision,
  jobStealingFailover,
  keyAffinityBalancing,
  predicateTopology,
} from 'rekindle';
import { describe, expect, test } from 'vitest';
import { createActor, fromPromise, toPromise } from 'xstate';
import { failoverInput, nodeNamed } from '../spis/alone.js';
import { localNode, workbench } from '../spis/workbench.js';
import { failureOf } from '../support/grids.js';

/* Each group is named after the Apache Ignite test class that its scenarios come from. */

const [A, B, C] = ['A', 'B', 'C'].map((name) => nodeNamed(name)) as [GridNode, GridNode, GridNode];
const decide = (policy: FailoverSpi, ...facts: Parameters<typeof failoverInput>) =>
  toPromise(createActor(policy as any, { input: failoverInput(...facts) }).start());
const without = (excluded: string) => predicateTopology(({ name }) => name !== excluded);

describe('GridJobStealingFailoverSpiSelfTest', () => {
  const once = jobStealingFailover({ maximumFailoverAttempts: 1 });

  test('a stolen job goes to its thief, and keeps its whole allowance', async () => {
    expect(await decide(once, [C, A, B], [[B, 'rejected']], A)).toBe(A);
    expect(
      await decide(
        once,
        [A, B],
        [
          [B, 'rejected'],
          [A, 'exception'],
        ],
      ),
    ).toBe(B);
  });

  test('a job with one failover left moves, and one with none is refused', async () => {
    expect(await decide(once, [A, B, C], [[B, 'exception']])).toBe(A);
    expect(
      await decide(
        once,
        [A, B, C],
        [
          [C, 'exception'],
          [B, 'exception'],
        ],
      ),
    ).toBeNull();
  });

  test('unlike Ignite, a job with no failover left can still be stolen', async () => {
    expect(
      await decide(
        once,
        [A, B, C],
        [
          [C, 'exception'],
          [B, 'rejected'],
        ],
        A,
      ),
    ).toBe(A);
  });

  test.each([
    ['is missing', undefined],
    ['has left', C],
    ['is the victim itself', B],
  ])('if the thief %s the job goes to another node, and unlike Ignite at no cost', async (_, thief) => {
    const noAllowance = jobStealingFailover({ maximumFailoverAttempts: 0 });
    expect(await decide(noAllowance, [B, A], [[B, 'rejected']], thief)).toBe(A);
  });
});

describe('GridJobStealingFailoverSpiOneNodeSelfTest', () => {
  test('a job whose thief is outside the topology goes back to its node', async () => {
    expect(await decide(jobStealingFailover(), [B], [[B, 'rejected']], A)).toBe(B);
  });

  test('a job that failed on the only node is refused, but unlike Ignite a rejected one goes back', async () => {
    expect(await decide(jobStealingFailover(), [B], [[B, 'exception']])).toBeNull();
    expect(await decide(jobStealingFailover(), [B], [[B, 'rejected']])).toBe(B);
  });
});

describe('GridAlwaysFailoverSpiConfigSelfTest and GridJobStealingCollisionSpiConfigSelfTest', () => {
  test.each([
    [alwaysFailover, 'maximumFailoverAttempts', -1],
    [jobStealingFailover, 'maximumFailoverAttempts', -1],
    [jobStealingCollision, 'activeJobsThreshold', -1],
    [jobStealingCollision, 'waitJobsThreshold', -1],
    [jobStealingCollision, 'maximumStealingAttempts', 0],
    [jobStealingCollision, 'messageExpireTime', 0],
  ])('%o refuses %s = %i', (create, name, value) => {
    expect(() => create({ [name]: value })).toThrow(
      expect.objectContaining({ code: 'INVALID_OPTION', message: expect.stringContaining(name) }),
    );
  });
});

describe('GridFailoverTopologySelfTest', () => {
  test("the policy is offered only the task's topology, not the origin's own node", async () => {
    const { run, starts } = await workbench(['A', { name: 'B', attributes: { remote: true } }]);
    const offered: string[][] = [];
    const failoverSpi = fromPromise(({ input }: { input: FailoverInput }) => {
      offered.push(input.topology.map(({ name }) => name));
      return toPromise(createActor(alwaysFailover() as any, { input }).start());
    });
    const error = await failureOf(
      run([{ failures: 1 }], { failoverSpi, topologySpi: attributeTopology({ remote: true }) }),
    );
    expect([error.code, offered, starts()]).toEqual(['FAILOVER_REFUSED', [['B']], ['B']]);
  });
});

describe('GridFailoverTaskWithPredicateSelfTest', () => {
  const failsOnA = [{ on: 'A', failOn: ['A'] }];

  test('a filter that leaves no other node fails the task', async () => {
    const { run, starts } = await workbench(['A', 'B']);
    const error = await failureOf(run(failsOnA, { topologySpi: without('B') }));
    expect(error).toMatchObject({ code: 'FAILOVER_REFUSED', attempts: [{ node: { name: 'A' }, cause: 'exception' }] });
    expect(starts()).toEqual(['A']);
  });

  test('a job fails over within the filter, and not beyond a second limit', async () => {
    const { run, starts } = await workbench(['A', 'B', 'C']);
    expect(await run(failsOnA, { topologySpi: without('B') })).toEqual(['C']);
    const both = predicateTopology((node) => without('B').includes(node) && ['A', 'B'].includes(node.name));
    expect((await failureOf(run(failsOnA, { topologySpi: both }))).code).toBe('FAILOVER_REFUSED');
    expect(starts()).toEqual(['A', 'C', 'A']);
  });
});

describe('IgniteComputeTopologyExceptionTest', () => {
  test('a task without failover whose only node has stopped fails, and runs nowhere', async () => {
    const { grid, run, starts } = await workbench(['A', 'B'], { topologyWait: 50 });
    await localNode(grid, 'B').stop();
    await expect.poll(() => grid.nodes()).toHaveLength(1);
    const error = await failureOf(run([{}], { failoverSpi: 'never', topologySpi: without('A') }));
    expect([error.code, starts()]).toEqual(['NO_NODES', []]);
  });
});

describe('GridCacheAffinityRoutingSelfTest', () => {
  const loadBalancingSpi = keyAffinityBalancing({ key: ({ label }: { label: string }) => label });

  test("a policy that offers the balancer every node retries on the key's own node, up to its limit", async () => {
    const { run, starts } = await workbench(['A', 'B', 'C'], { loadBalancingSpi });
    const failoverSpi = fromPromise(async ({ input }: { input: FailoverInput }) =>
      input.attempts.length < 5 ? input.getBalancedNode(input.topology) : null,
    );
    const [home] = await run([{ label: 'key', failures: 4 }], { failoverSpi });
    const error = await failureOf(run([{ label: 'key', failures: 5 }], { failoverSpi }));
    expect(error.code).toBe('FAILOVER_REFUSED');
    expect(starts()).toEqual(Array(10).fill(home));
  });

  test('unlike Ignite, the default policy moves a keyed job off the node where it failed', async () => {
    const { run, starts } = await workbench(['A', 'B', 'C'], { loadBalancingSpi });
    await run([{ label: 'key', failures: 2 }]);
    expect(starts().toSorted()).toEqual(['A', 'B', 'C']);
  });
});
