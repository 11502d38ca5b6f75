import { expect, test } from 'vitest';
import { WaitingLine } from './waiting-line.js';

test('the run with the fewest permits goes first, and of those the one that came first', () => {
  const line = new WaitingLine<string>();
  for (const [run, permits] of Object.entries({ a: 2, b: 1, c: 0, d: 1 })) line.add(run, 0, permits);
  line.delete('c');
  expect([line.shift(), line.shift(), line.shift(), line.shift()]).toEqual(['b', 'd', 'a', undefined]);
});

test('a higher priority gets three turns in four', () => {
  const line = new WaitingLine<number>();
  for (const priority of [0, 5]) line.add(priority, priority, 0);
  const turns = Array.from({ length: 100 }, () => {
    const priority = line.shift() as number;
    line.add(priority, priority, 0);
    return priority;
  });
  expect(turns.filter((priority) => priority === 0)).toHaveLength(25);
});
