import { expect, test } from 'vitest';
import { SLOT_COST } from './job-cost.js';
import { FirstTurns } from './turns.js';

/** Starts runs whose jobs have this cost, and says how far on each one's first turn is from the one before. */
function starter(cost: number) {
  const turns = new FirstTurns({ of: () => cost });
  let [serial, last] = [0, -1];
  return (count: number, sliceOf: (at: number) => number) =>
    Array.from({ length: count }, (_, at) => {
      const before = last;
      last = turns.next(serial++, sliceOf(at));
      return last - before;
    });
}

test('runs of long jobs each start one further on', () => {
  expect(new Set(starter(SLOT_COST)(2000, () => 0))).toEqual(new Set([1]));
});

test('after the first 1,024, runs of tiny jobs share a turn, if they come together and are not too many', () => {
  const start = starter(32);
  expect(new Set(start(1024, () => 0))).toEqual(new Set([1]));
  expect(start(6, () => 1)).toEqual([1, 0, 0, 0, 1, 0]);
  expect(start(3, (at) => 2 + at)).toEqual([1, 1, 1]);
});
