import { expect, test } from 'vitest';
import { RunTable } from './run-table.js';

const run = (serial: number, id: string) => ({ serial, outlet: { id } });

test('runs are listed oldest first, and found by any id', () => {
  const table = new RunTable();
  const runs = [run(1, 'made up'), run(2, 'ended'), run(3, 'chosen')];
  for (const each of runs) table.add(each, each.serial > 1);
  table.remove(runs[1]);
  expect(table.all()).toEqual([runs[0], runs[2]]);
  expect(runs.map(({ outlet }) => table.find(outlet.id)?.serial)).toEqual([1, undefined, 3]);
});

test('a chosen id is taken until the latest run with it ends', () => {
  const table = new RunTable();
  const [earlier, later] = [run(1, 'nightly'), run(2, 'nightly')];
  table.add(earlier, true);
  table.add(later, true);
  table.remove(earlier);
  expect(() => table.refuseIfTaken('nightly')).toThrow('"nightly" is already running');
  table.remove(later);
  expect(() => table.refuseIfTaken('nightly')).not.toThrow();
});
