import fc from 'fast-check';
import { expect, test } from 'vitest';
import { TurnQueue } from './turn-queue.js';

fc.configureGlobal({ seed: 30_002, numRuns: 100 });

const itemsOf = (queue: TurnQueue<number>) => Array.from({ length: queue.size }, (_, at) => queue.at(at));

/** The items that get the first `count` turns, if each goes back into the queue after its own. */
function turns(priorities: number[], count: number): number[] {
  const queue = new TurnQueue<number>();
  for (const [item, priority] of priorities.entries()) queue.add(item, priority);
  return Array.from({ length: count }, () => {
    const item = queue.at(0)!;
    queue.remove(0);
    queue.add(item, priorities[item]!);
    return item;
  });
}

test('without priorities it keeps the order of arrival, whatever is removed', () => {
  fc.assert(
    fc.property(fc.array(fc.option(fc.nat(), { freq: 2 }), { maxLength: 100, size: 'max' }), (removals) => {
      const queue = new TurnQueue<number>();
      const model: number[] = [];
      for (const [item, removal] of removals.entries()) {
        queue.add(item, 0);
        model.push(item);
        if (removal === null) continue;
        queue.remove(removal % model.length);
        model.splice(removal % model.length, 1);
      }
      expect(itemsOf(queue)).toEqual(model);
    }),
  );
});

test('a higher priority goes ahead of all that arrived in the last round', () => {
  fc.assert(
    fc.property(fc.nat(50), fc.integer({ min: 2, max: 10 }), (waiting, priority) => {
      expect(turns([...Array(waiting).fill(0), priority], 1)).toEqual([waiting]);
    }),
  );
});

test('no item starves, whatever the priorities of the others', () => {
  fc.assert(
    fc.property(fc.array(fc.integer({ min: -5, max: 5 }), { minLength: 1, maxLength: 8 }), (priorities) => {
      const lastTurns = turns(priorities, 400).slice(-100);
      expect(new Set(lastTurns).size).toBe(priorities.length);
    }),
  );
});
