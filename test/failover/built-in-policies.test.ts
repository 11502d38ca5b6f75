import { alwaysFailover, backoffFailover, type FailureCause, jobStealingFailover, neverFailover } from 'rekindle';
import { describe, expect, test } from 'vitest';
import { ask } from './scenes.js';

const node = (id: string) => ({ id, name: id, attributes: {} });
type History = [cause: FailureCause, node: string][];
const times = (count: number, cause: FailureCause): History => Array(count).fill([cause, 'a']);

/** The nodes, a letter each, among which the policy lets the load balancer choose. `null` is a refusal. */
async function tier(policy: unknown, live: string, history: History, { used = live, thief = '' } = {}) {
  const attempts = history.map(([cause, on], at) => ({ attempt: at + 1, cause, node: node(on) }));
  const answer = await ask(policy, {
    task: { id: 'task', name: 'task', usedNodes: new Set(used) },
    jobResult: { index: 0, arg: 0, ...attempts.at(-1)!, thief: thief ? node(thief) : undefined },
    attempts,
    topology: [...live].map(node),
    getBalancedNode: (nodes) => (nodes.length > 0 ? node(nodes.map(({ id }) => id).join('')) : null),
    random: () => 0.5,
  });
  return answer === null ? null : answer.id;
}

const OWN_FAILURES = ['exception', 'bad-result', 'crashed', 'timeout'] as const;

describe.each([
  ['alwaysFailover', alwaysFailover],
  ['jobStealingFailover', jobStealingFailover],
])('%s', (_, create) => {
  test.each(OWN_FAILURES)('after %s, never picks a node on which the job has failed', async (cause) => {
    expect(await tier(create(), 'a', [[cause, 'a']])).toBeNull();
    expect(await tier(create(), 'ab', [[cause, 'a']])).toBe('b');
    expect(await tier(create(), 'abc', [...times(1, cause), ['exception', 'b']])).toBe('c');
  });

  test('prefers nodes that have had no job of the task, and then takes the rest', async () => {
    expect(await tier(create(), 'abcd', times(1, 'exception'), { used: 'ab' })).toBe('cd');
    expect(await tier(create(), 'abcd', times(1, 'exception'))).toBe('bcd');
  });

  test('after node-left, returns to a node on which the job failed only as the last resort', async () => {
    const history: History = [...times(1, 'exception'), ['node-left', 'b']];
    expect(await tier(create(), 'ac', history)).toBe('c');
    expect(await tier(create(), 'a', history)).toBe('a');
  });

  test.each(['rejected', 'interrupted'] as const)('after %s, prefers another node, else the same', async (cause) => {
    const strict = create({ maximumFailoverAttempts: 0, maximumNodeLosses: 0 });
    expect(await tier(strict, 'ab', times(100, cause))).toBe('b');
    expect(await tier(strict, 'a', times(100, cause))).toBe('a');
  });
});

describe.each([
  ['alwaysFailover', alwaysFailover],
  ['jobStealingFailover', jobStealingFailover],
  ['backoffFailover', (allowances = {}) => backoffFailover({ initialDelay: 0, ...allowances })],
])('the allowances of %s', (_, create) => {
  test.each(OWN_FAILURES)('%s spends maximumFailoverAttempts, which is 5', async (cause) => {
    expect(await tier(create(), 'ab', [...times(4, 'exception'), [cause, 'a']])).toBe('b');
    expect(await tier(create(), 'ab', [...times(5, 'exception'), [cause, 'a']])).toBeNull();
    expect(await tier(create({ maximumFailoverAttempts: 1 }), 'ab', times(1, cause))).toBe('b');
    expect(await tier(create({ maximumFailoverAttempts: 1 }), 'ab', times(2, cause))).toBeNull();
  });

  test('node-left spends maximumNodeLosses, which is 20', async () => {
    expect(await tier(create(), 'b', times(20, 'node-left'))).toBe('b');
    expect(await tier(create(), 'b', times(21, 'node-left'))).toBeNull();
  });

  test("neither is spent by the other's causes, or by rejections and interruptions", async () => {
    const free = [...times(30, 'rejected'), ...times(30, 'interrupted')];
    expect(await tier(create(), 'b', [...free, ...times(20, 'node-left'), ...times(5, 'crashed')])).toBe('b');
    expect(await tier(create(), 'b', [...free, ...times(5, 'crashed'), ...times(20, 'node-left')])).toBe('b');
  });
});

test('jobStealingFailover sends a stolen job to its thief, if that one lives', async () => {
  expect(await tier(jobStealingFailover(), 'abc', times(1, 'rejected'), { thief: 'c' })).toBe('c');
  expect(await tier(jobStealingFailover(), 'ab', times(1, 'rejected'), { thief: 'c' })).toBe('b');
});

test.each([...OWN_FAILURES, 'node-left', 'rejected', 'interrupted'] as const)(
  'neverFailover refuses after %s, though healthy nodes exist',
  async (cause) => expect(await tier(neverFailover(), 'abc', times(1, cause))).toBeNull(),
);
