import { expect, test } from 'vitest';
import { Ledger } from './ledger.js';
import { digestOf, type Receipt } from './tasks.js';

const right = (...ids: number[]) => ids.map((id): Receipt => [id, digestOf(id)]);
const CLEAN = { lost: 0, doubleCounted: 0, wrong: 0 };

test.each<[string, Receipt[], object]>([
  ['a missing value', right(2, 4), { lost: 1 }],
  ['a repeated value', right(2, 3, 3, 4), { doubleCounted: 1 }],
  ['a repeat that makes up for a missing value', right(2, 2, 4), { lost: 1, doubleCounted: 1 }],
  ['values of other tasks', right(1, 2, 3, 4, 5), { wrong: 2 }],
  ['a wrong value', [...right(2, 3), [4, digestOf(3)]], { lost: 1, wrong: 1 }],
])('the ledger finds %s', (_, receipts, found) => {
  const ledger = new Ledger();
  ledger.settle(ledger.open(2), right(1, 0));
  expect(ledger.isClean).toBe(true);

  ledger.settle(ledger.open(3), receipts);
  const { lost, doubleCounted, wrong, isClean } = ledger;
  expect({ lost, doubleCounted, wrong, isClean }).toEqual({ ...CLEAN, ...found, isClean: false });
});

test('the jobs of a task that never ends are lost', () => {
  const ledger = new Ledger();
  ledger.open(3);
  expect([ledger.lost, ledger.isClean]).toEqual([3, false]);
});

test.each(['failedTasks', 'needlessStarts', 'wrongedJobs'] as const)('one of %s alone spoils the ledger', (count) => {
  const ledger = new Ledger();
  ledger[count]++;
  expect(ledger.isClean).toBe(false);
});
