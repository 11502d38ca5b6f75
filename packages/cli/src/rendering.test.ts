import { RateMeter } from '@rekindle/display';
import { expect, test } from 'vitest';
import { toJson } from './output.js';
import { progressLine } from './progress.js';
import { table } from './table.js';

/** The line after `seconds` in which the count rose evenly from `from` to `to`. */
function lineAfter(
  seconds: number,
  from: number,
  to: number,
  rest: { total?: number; moves?: number },
  nodes: number,
  columns = 120,
) {
  const meter = new RateMeter();
  for (let second = 0; second <= seconds; second++)
    meter.add(1000 * second, from + ((to - from) * second) / (seconds || 1));
  return progressLine(
    { created: to, completed: to, dropped: 0, moves: 0, total: undefined, ...rest },
    meter,
    nodes,
    columns,
  );
}

test('the progress line gives the share, the rate and the time left', () => {
  expect(lineAfter(10, 500, 1000, { total: 9990, moves: 2 }, 3)).toBe(
    `███${'░'.repeat(27)} 10%  1,000/9,990 jobs  50/s  3m 0s left  3 nodes  2 moved`,
  );
});

test('the progress line promises no time while the total or the rate is unknown', () => {
  expect(lineAfter(4, 0, 10, {}, 1)).toBe('10 jobs  2.5/s  1 node');
  expect(lineAfter(0, 0, 0, { total: 0 }, 0)).toBe('0/0 jobs  waiting for a node');
  expect(lineAfter(10, 99, 99, { total: 100 }, 1)).toMatch(/99\/100 jobs {2}1 node$/);
});

test('the progress line never wraps', () => {
  for (let columns = 1; columns < 120; columns++) {
    expect(lineAfter(2, 0, 999, { total: 9999, moves: 5 }, 3, columns).length).toBeLessThan(columns);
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
