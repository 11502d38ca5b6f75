import { expect, test } from 'vitest';
import { Cooling, coarsened, countOf } from './cooling.js';

test('permits come free in the order of their times, and one that has can no longer be removed', () => {
  const cooling = new Cooling();
  const [, early, late] = [50, 10, 90].map((startedBy) => cooling.add(startedBy, 1000));
  expect([1009, 1010].map((now) => cooling.sizeAt(now))).toEqual([3, 2]);
  for (const until of [early, late]) cooling.remove(until as number, 1010);
  expect([cooling.sizeAt(1010), cooling.nextFreeAt]).toEqual([1, 1050]);
});

test('many times are stored as few, and none as earlier than it is', () => {
  const groups = Array.from({ length: 5000 }, (_, at) => [(at * 7919) % 100_000, 1] as const);
  const stored = coarsened(groups);
  expect(stored.length).toBeLessThanOrEqual(33);
  expect(countOf(stored)).toBe(5000);
  for (let age = 0; age < 100_000; age += 997) {
    const [left, trulyLeft] = [stored, groups].map((list) => countOf(list.filter(([ms]) => ms > age)));
    expect(left).toBeGreaterThanOrEqual(trulyLeft as number);
  }
});
