import { backoffFailover, type FailureCause, type GridNode } from 'rekindle';
import { expect, test } from 'vitest';
import { createActor, SimulatedClock } from 'xstate';
import { failureOf } from '../support/grids.js';
import { failoverInput, nodeNamed } from './alone.js';
import { times, workbench } from './workbench.js';

const [A, B] = [nodeNamed('A'), nodeNamed('B')];

/** How long the policy takes over a job with these failures on A, and what it answers. */
function decide(options: Parameters<typeof backoffFailover>[0], causes: FailureCause[], chance = 0, topology = [A]) {
  const clock = new SimulatedClock();
  const failures = causes.map((cause): [GridNode, FailureCause] => [A, cause]);
  const input = { ...failoverInput(topology, failures), random: () => chance };
  const policy = createActor(backoffFailover(options) as any, { input, clock }).start();
  while (policy.getSnapshot().status === 'active') clock.increment(1);
  return { ms: clock.now(), node: policy.getSnapshot().output };
}

test('the wait doubles from 100 ms, and the sixth failure is refused at once', () => {
  const answers = [1, 2, 3, 4, 5, 6].map((failures) => decide({}, times(failures, 'exception')));
  expect(answers).toEqual([...[100, 200, 400, 800, 1600].map((ms) => ({ ms, node: A })), { ms: 0, node: null }]);
});

test('the wait grows by its factor up to its maximum', () => {
  const options = { initialDelay: 10, factor: 3, maximumDelay: 100 };
  expect([1, 2, 3, 4].map((failures) => decide(options, times(failures, 'timeout')).ms)).toEqual([10, 30, 90, 100]);
});

test('jitter takes up to its share off the wait', () => {
  const waits = (jitter?: number) => [0, 0.5, 0.75].map((chance) => decide({ jitter }, ['crashed'], chance).ms);
  expect([waits(), waits(1), waits(0)]).toEqual([
    [100, 75, 63],
    [100, 50, 25],
    [100, 100, 100],
  ]);
});

test.each(['node-left', 'rejected', 'interrupted'] as const)(
  'a job that is not to blame (%s) does not wait',
  (cause) => {
    expect(decide({}, ['exception', cause], 0, [A, B])).toEqual({ ms: 0, node: B });
  },
);

test('a new node is preferred to the same one', () => {
  expect(decide({}, ['exception'], 0, [A, B]).node).toBe(B);
});

test('on a grid of one node a job is retried there, later each time, until its allowance is spent', async () => {
  const failoverSpi = backoffFailover({ initialDelay: 20, jitter: 0, maximumFailoverAttempts: 3 });
  const { run, trail } = await workbench(['A'], { failoverSpi });
  expect(await run([{ failures: 3 }])).toEqual(['A']);
  const startedAt = trail.marks().map(({ at }) => at);
  for (const [at, ms] of [20, 40, 80].entries()) expect(startedAt[at + 1]! - startedAt[at]!).toBeGreaterThan(ms - 3);
  const error = await failureOf(run([{ failures: 4 }]));
  expect([error.code, error.attempts?.length]).toEqual(['FAILOVER_REFUSED', 4]);
});
