import { expect, test } from 'vitest';
import { JobCost, SLOT_COST } from './job-cost.js';

const MiB = 2 ** 20;

test.each([
  ['unmeasured jobs', {}, 1],
  ['long jobs', { ms: 500 }, 1],
  ['jobs of 2.5 ms', { ms: 2.5 }, 4],
  ['jobs that take no time', { ms: 0 }, SLOT_COST],
  ['tiny jobs with arguments of 1 MiB', { ms: 0, argBytes: MiB }, 3],
  ['tiny jobs with values of 1 MiB', { ms: 0, valueBytes: MiB }, 4],
  ['tiny jobs with huge arguments', { ms: 0, argBytes: 99 * MiB }, 1],
  ['jobs of 10 ms, 100 ms away', { ms: 10, roundTripMs: 100 }, 13],
  ['jobs of more than four round trips', { ms: 401, roundTripMs: 100 }, 1],
  ['unmeasured jobs, 100 ms away', { roundTripMs: 100 }, 1],
  ['jobs with values of 2 MiB, however far away', { ms: 1, valueBytes: 2 * MiB, roundTripMs: 900 }, 2],
])('%s: %j go %d to a slot', (_, { ms, argBytes = 0, valueBytes = 0, roundTripMs }: any, jobs) => {
  const cost = new JobCost();
  if (ms !== undefined) cost.observe(ms, valueBytes);
  expect(Math.floor(SLOT_COST / cost.of(argBytes, roundTripMs))).toBe(jobs);
});

test('the cost rises at once, and falls by halves', () => {
  const cost = new JobCost();
  const after = (ms: number) => {
    cost.observe(ms, 0);
    return cost.of(0);
  };
  expect([0, 10, 0, 0].map(after)).toEqual([1, SLOT_COST, SLOT_COST / 2, SLOT_COST / 4]);
});

test('after a doubt a job fills a slot, until the next measurement', () => {
  const cost = new JobCost();
  cost.observe(0, 0);
  cost.doubt();
  expect(cost.of(0, 100)).toBe(SLOT_COST);
  cost.observe(0, 0);
  expect(cost.of(0)).toBe(1);
});
