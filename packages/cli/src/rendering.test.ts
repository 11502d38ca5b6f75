import { expect, test } from 'vitest';
import { toJson } from './output.js';
import { progressLine } from './progress.js';
import { table } from './table.js';

const sample = (at: number, completed: number, total?: number, moves = 0) => ({
  at,
  progress: { created: completed, completed, dropped: 0, moves, total },
});

test('the progress line gives the share, the rate and the time left', () => {
  expect(progressLine(sample(0, 500, 10_000), sample(10_000, 1000, 10_000, 2), 3, 120)).toBe(
    `███${'░'.repeat(27)} 10%  1,000/10,000 jobs  50/s  3m 0s left  3 nodes  2 moved`,
  );
});

test('the progress line promises no time while the total or the rate is unknown', () => {
  expect(progressLine(sample(0, 0), sample(2000, 5), 1, 80)).toBe('5 jobs  2.5/s  1 node');
  expect(progressLine(sample(0, 0, 0), sample(0, 0, 0), 0, 80)).toBe('0/0 jobs  waiting for a node');
});

test('the progress line never wraps', () => {
  for (let columns = 1; columns < 120; columns++) {
    expect(progressLine(sample(0, 0, 9999), sample(1000, 9999, 9999, 5), 3, columns).length).toBeLessThan(columns);
  }
});

test('a table aligns wide characters and spells out control characters', () => {
  expect(table(['東京', '\u001b[2J\n'], { NAME: (name) => name, N: () => 1 }).split('\n')).toEqual([
    'NAME             N',
    '東京             1',
    '\\u001b[2J\\u000a  1',
  ]);
});

test('JSON escapes what a terminal would obey, and keeps its meaning', () => {
  const text = '\u009b2J\u202e\u007f';
  expect(toJson(text)).toBe('"\\u009b2J\\u202e\\u007f"');
});

test('an output with a cycle is refused with the fix', () => {
  const ring = new Map();
  ring.set('self', ring);
  expect(() => toJson(ring)).toThrow(/no JSON form.*reduce\(\)/);
});
