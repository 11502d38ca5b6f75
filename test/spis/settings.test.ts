import { alwaysFailover, backoffFailover, GridTaskOptions, GridTaskSpis, roundRobinBalancing } from 'rekindle';
import { expect, test } from 'vitest';
import { failureOf } from '../support/grids.js';
import { workbench } from './workbench.js';

test.each([
  [{ collisionSpi: 'lifo' }, /collisionSpi must be "fifo", "priority", "job-stealing" or a collision SPI/],
  [{ collisionSpi: { slots: -1 } }, /slots must be a whole number/],
  [{ collisionSpi: { order: 'newest' } }, /order must be a function/],
  [{ collisionSpi: roundRobinBalancing() }, /collisionSpi/],
  [{ loadBalancingSpi: roundRobinBalancing }, /loadBalancingSpi must be an SPI/],
  [{ loadBalancingSpi: { mine: alwaysFailover() } }, /loadBalancingSpi "mine" must be an object with pick\(\)/],
  [{ topologySpi: { gpus: { gpu: true } } }, /topologySpi "gpus" must be an object with includes\(\)/],
  [{ checkpointSpi: { save() {}, load() {} } }, /must be an object with save\(\), load\(\), clear\(\)/],
  [{ retention: 10 }, /retention must be a time in ms from 1000 to/],
])('a grid does not start with %o', async (options, message) => {
  const error = await failureOf(workbench(['A'], options as any));
  expect(error).toMatchObject({ code: 'INVALID_OPTION', message: expect.stringMatching(message) });
});

test.each([
  ['loadBalancingSpi', '"roundRobin", "weightedRandom", "adaptive", "keyAffinity"'],
  ['topologySpi', '"all"'],
  ['checkpointSpi', '"store"'],
])('an unknown %s fails at submit, and the known ones are listed', async (kind, known) => {
  const { submit } = await workbench(['A']);
  expect(() => submit([{}], { [kind]: 'typo' })).toThrow(
    expect.objectContaining({ code: 'UNKNOWN_SPI', message: expect.stringContaining(known) }),
  );
});

test('an SPI of the wrong kind fails at submit', async () => {
  const { submit } = await workbench(['A']);
  expect(() => submit([{}], { topologySpi: roundRobinBalancing() as any })).toThrow('an object with includes()');
});

test('a collision SPI belongs to a node, so a task cannot select one', () => {
  expect(() => GridTaskSpis({ collisionSpi: 'fifo' } as any)).toThrow('has no option "collisionSpi"');
});

test.each([
  ['maxConcurrentJobs', 0, 'a whole number, 1 or more'],
  ['backupAfter', 0, 'a time in ms from 1 to'],
  ['priority', Number.NaN, 'a number from -1000000000 to 1000000000'],
  ['stealable', 'no', 'true or false'],
  ['checkpointStates', 1, 'true or false'],
])('%s = %s is refused on the class and at submit', async (option, value, allowed) => {
  const { submit } = await workbench(['A']);
  expect(() => GridTaskOptions({ [option]: value })).toThrow(`${option} must be ${allowed}`);
  expect(() => submit([{}], undefined, { [option]: value })).toThrow(`${option} must be ${allowed}`);
});

test('a back-off that is longer than policyTimeout is not taken for a policy that hangs', async () => {
  const failoverSpi = backoffFailover({ initialDelay: 200, maximumDelay: 200, jitter: 0 });
  const { run } = await workbench(['A'], { failoverSpi, policyTimeout: 100 });
  expect(await run([{ failures: 1 }])).toEqual(['A']);
});
