import { expect, test } from 'vitest';
import * as spis from './index.js';

const byName: Record<string, (options: any) => unknown> = { ...spis };
const refusal = (text: string) =>
  expect.objectContaining({ code: 'INVALID_OPTION', message: expect.stringContaining(text) });

test.each([
  ['alwaysFailover', 'maximumNodeLosses', 1.5, 'a whole number, 0 or more'],
  ['jobStealingFailover', 'maximumFailoverAttempts', '5', 'a whole number, 0 or more'],
  ['backoffFailover', 'initialDelay', -1, 'a time in ms from 0 to 2147483647'],
  ['backoffFailover', 'maximumDelay', Number.POSITIVE_INFINITY, 'a time in ms from 0 to 2147483647'],
  ['backoffFailover', 'factor', 0.5, 'a number from 1 to 100'],
  ['backoffFailover', 'jitter', Number.NaN, 'a number from 0 to 1'],
  ['fifoCollision', 'maxWaitingJobs', -1, 'a whole number, 0 or more'],
  ['priorityCollision', 'maxWaitingJobs', null, 'a whole number, 0 or more'],
  ['priorityCollision', 'starvationIncrement', -1, 'a number from 0 to 1000000000'],
  ['jobStealingCollision', 'activeJobsThreshold', 0.5, 'a whole number from 0 to 1000000'],
  ['jobStealingCollision', 'maximumStealingAttempts', 0, 'a whole number, 1 or more'],
  ['jobStealingCollision', 'stealingEnabled', 'no', 'true or false'],
  ['jobStealingCollision', 'stealingAttributes', { rack: [1] }, 'an object of strings, numbers and booleans'],
  ['weightedRandomBalancing', 'attribute', '', 'a string of 1 to 200 characters'],
  ['weightedRandomBalancing', 'defaultWeight', 0, 'a number from 1e-9 to 1000000000'],
  ['adaptiveBalancing', 'probe', 'cpu', 'a function'],
  ['keyAffinityBalancing', 'key', 'id', 'a function'],
] as const)('%s refuses %s = %j, and says what is allowed', (spi, option, value, allowed) => {
  expect(() => byName[spi]!({ [option]: value })).toThrow(refusal(`${spi}(): ${option} must be ${allowed}`));
});

test('a misspelt option is refused, with the right ones listed', () => {
  expect(() => spis.fifoCollision({ maxWaiting: 1 } as any)).toThrow(
    refusal('has no option "maxWaiting". Its options are "maxWaitingJobs".'),
  );
});

test('a bare value in place of the options is refused', () => {
  expect(() => spis.alwaysFailover(3 as any)).toThrow(refusal('takes an object of options'));
});

test.each([undefined, 'gpu', ['gpu'], { gpu: undefined }])('a topology refuses %j', (value) => {
  expect(() => spis.attributeTopology(value as any)).toThrow(refusal('attributes must be an object of'));
  expect(() => spis.predicateTopology(value as any)).toThrow(refusal('predicate must be a function'));
});
