import {
  alwaysFailover,
  backoffFailover,
  type FailoverInput,
  jobStealingFailover,
  neverFailover,
  withTraits,
} from 'rekindle';
import { checkFailoverPolicy } from 'rekindle/testing';
import { expect, test } from 'vitest';
import { fromPromise } from 'xstate';

const policy = (choose: (input: FailoverInput) => unknown) =>
  fromPromise<unknown, FailoverInput>(async ({ input }) => choose(input));

const bounded = (choose: (input: FailoverInput) => unknown) =>
  policy((input) => (input.attempts.length > 3 ? null : choose(input)));

test.each(Object.entries({ alwaysFailover, neverFailover, jobStealingFailover, backoffFailover }))(
  '%s keeps the contract',
  async (_, make) => {
    await expect(checkFailoverPolicy(make())).resolves.toBeUndefined();
  },
);

test.each([
  ['forgets to answer', bounded(() => undefined), 'gave no output'],
  ['names a node that has left', bounded(({ jobResult }) => jobResult.node), 'that node gone, it named a node outside'],
  ['answers with a name', bounded(({ topology }) => topology[0]!.name), 'named a node outside its topology'],
  ['counts on an error', bounded(({ jobResult }) => jobResult.error!.message && null), /"bad-result".*threw/],
  ['counts on a second node', bounded(({ topology }) => topology[1]), 'only that node live, it gave no output'],
  ['never gives up', policy(({ topology }) => topology[0]), 'had not refused after 100 attempts'],
  ['never answers', policy(() => new Promise(() => {})), 'gave no answer in time'],
  ['waits past the timeout', backoffFailover({ initialDelay: 200_000, maximumDelay: 200_000 }), 'no answer in time'],
  ['claims never to move', withTraits(alwaysFailover(), { neverMoves: true }), 'has the trait neverMoves'],
  ['claims to route steals', withTraits(alwaysFailover(), { routesSteals: true }), 'did not name jobResult.thief'],
])('a policy that %s is caught', async (_, bad, complaint) => {
  const checked = checkFailoverPolicy(bad, { patience: 30 });
  await expect(checked).rejects.toThrow(complaint);
  await expect(checked).rejects.toMatchObject({ code: 'POLICY_FAILED' });
});

test('a policy may wait for real I/O', async () => {
  const slow = policy(() => new Promise((resolve) => setTimeout(resolve, 30, null)));
  await expect(checkFailoverPolicy(slow, { patience: 20_000 })).resolves.toBeUndefined();
});

test('a policy is offered the attributes and the argument that it needs', async () => {
  const inZone = bounded(({ topology, jobResult }) => {
    const { zone } = jobResult.arg as { zone: string };
    return topology.find(({ attributes }) => (attributes.zone as string).startsWith(zone)) ?? null;
  });
  await expect(checkFailoverPolicy(inZone)).rejects.toThrow('threw');
  const options = { nodes: [{ zone: 'eu-1' }, { zone: 'us-1' }], arg: { zone: 'eu' } };
  await expect(checkFailoverPolicy(inZone, options)).resolves.toBeUndefined();
});

test('what is not a policy, or not an option, is refused', async () => {
  await expect(checkFailoverPolicy(alwaysFailover as any)).rejects.toThrow('such as alwaysFailover()');
  await expect(checkFailoverPolicy(alwaysFailover(), { nodes: [{}] })).rejects.toThrow('two or more nodes');
});
