import { deepStrictEqual } from 'node:assert';
import { execFileSync } from 'node:child_process';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { MAX_NESTING } from './flatten.js';
import { seal, sizeOf, unseal } from './values.js';

fc.configureGlobal({ seed: 20_017, numRuns: 150 });

const copyOf = (value: unknown): any => unseal(seal(value, 'value'));
const rows = <T>(count: number, make: (at: number) => T) => Array.from({ length: count }, (_, at) => make(at));

const KEYS = ['a', 'b', '7', '', '"', '\\', '\u2028', '\ud800', '$rekindle', 'constructor', 'toJSON', 'hasOwnProperty'];
const cell = fc.oneof(
  fc.string({ unit: fc.constantFrom('a', 'é', '火', '\ud83d', '\ude00', '\ufeff', '\0') }),
  fc.double(),
  fc.constantFrom(0, -0, null, undefined, true, 1n, 'x'.repeat(3000)),
  fc.date({ noInvalidDate: true }).map((date) => new Date(date)),
  fc.uint8Array({ maxLength: 3 }).map((bytes) => Buffer.from(bytes)),
);
const recordOf = (value: fc.Arbitrary<unknown>) =>
  fc.dictionary(fc.constantFrom(...KEYS), value, { maxKeys: 4, noNullPrototype: true });
const row = fc.oneof(cell, recordOf(fc.oneof(cell, fc.array(cell, { maxLength: 3 }), recordOf(cell))));
const keysIn = (value: unknown) => JSON.stringify(value, (_, item) => (typeof item === 'bigint' ? 0 : item));

test('lists of unlike values come back equal, with their keys in order', () => {
  fc.assert(
    fc.property(fc.array(row, { maxLength: 120, size: 'max' }), (list) => {
      deepStrictEqual(copyOf(list), list);
      expect(keysIn(copyOf(list))).toBe(keysIn(list));
    }),
  );
});

test('lists of like values come back equal, before and after their shape is compiled', () => {
  fc.assert(
    fc.property(fc.clone(fc.clone(row, 100), 3), (lists) => {
      for (const list of lists) deepStrictEqual(copyOf(list), list);
    }),
    { numRuns: 60 },
  );
});

test('a list names its keys once', () => {
  const list = rows(1000, (at) => ({ [`a long name for a field ${at % 200}`]: true }));
  expect(sizeOf(seal(list, 'value'))).toBeLessThan(12_000);
});

test('wide rows come back, also a dictionary that many narrow rows follow', () => {
  const wide = (count: number) => Object.fromEntries(rows(count, (at) => [`key ${at}`, at]));
  // A slot for each key in each row would take 13 GB.
  for (const list of [rows(50, () => wide(40)), [wide(40_000), ...rows(40_000, (id) => ({ id }))]])
    deepStrictEqual(copyOf(list), list);
});

test('a key is never run as code, and __proto__ stays a key', () => {
  for (const key of ['": 1, [process.exitCode = 9]: 1, "', '__proto__']) {
    const list = rows(300, () => JSON.parse(`{ ${JSON.stringify(key)}: { "polluted": true } }`));
    deepStrictEqual(copyOf(list), list);
    deepStrictEqual(copyOf([...list, {}]), [...list, {}]);
  }
  expect(process.exitCode).toBeUndefined();
});

test('objects that rows share stay shared', () => {
  const [tags, at] = [['a'], new Date(1)];
  const list = rows(50, (id) => ({ id, tags, at }));
  const copy = copyOf({ list, last: list[49] });
  expect([copy.list[0].tags === copy.list[9].tags, copy.list[0].at === copy.list[9].at]).toEqual([true, true]);
  expect(copy.last).toBe(copy.list[49]);
});

test('objects that recur only within a field stay shared, and are sent in columns', () => {
  const owners = rows(3, (id) => ({ id, since: new Date(id), roles: ['reader'] }));
  const list = rows(900, (at) => ({ owner: at % 10 > 0 ? owners[at % 3] : null }));
  const copy = copyOf(list);
  deepStrictEqual(copy, list);
  expect(new Set(copy.map(({ owner }: any) => owner)).size).toBe(4);
  expect(sizeOf(seal(list, 'value'))).toBeLessThan(2200);
});

test('objects are shared in the copy exactly where they were', () => {
  const pick = fc.nat({ max: 11 });
  fc.assert(
    fc.property(fc.array(fc.tuple(pick, pick), { minLength: 4, maxLength: 60 }), fc.boolean(), (picks, overlaps) => {
      const make = () => rows(12, (at) => [{}, [1], new Date(1)][at % 3]);
      const left = make();
      const right = overlaps ? left : make();
      const list = picks.map(([a, b]) => ({ a: left[a], b: right[b] }));
      const firstSeen = (value: any[]) => value.flatMap(Object.values).map((item, _, all) => all.indexOf(item));
      expect(firstSeen(copyOf(list))).toEqual(firstSeen(list));
    }),
  );
});

test('rows that refer to their list, or to each other, keep those cycles', () => {
  const list: any[] = rows(40, (id) => ({ id }));
  for (const row of list) Object.assign(row, { list, first: list[0] });
  const copy = copyOf(list);
  expect(copy.every((row: any) => row.list === copy && row.first === copy[0])).toBe(true);
});

test('a text that recurs is sent once', () => {
  const list = rows(1000, (at) => ({ status: ['waiting for payment', 'on its way to you'][at % 2] }));
  deepStrictEqual(copyOf(list), list);
  expect(sizeOf(seal(list, 'value'))).toBeLessThan(1100);
});

test.each([255, 256, 65_535, 65_536, 2 ** 31 - 1, 2 ** 31, -1, -(2 ** 31), -(2 ** 31) - 1, 0.1, -0, Number.NaN, 1 / 0])(
  'the number %d comes back from among small ones',
  (number) => {
    const numbers = rows(40, (at) => (at === 17 ? number : at));
    for (const value of [numbers, numbers.map((n) => ({ n }))]) deepStrictEqual(copyOf(value), value);
  },
);

test('maps, sets and dictionaries of many values come back equal and in order', () => {
  fc.assert(
    fc.property(fc.array(row, { minLength: 16, maxLength: 60 }), (list) => {
      const entries = [...KEYS, '__proto__', ...rows(130, (at) => `key ${at}`)].map(
        (key, at) => [key, list[at]] as const,
      );
      const [map, set] = [new Map(list.map((key, at) => [key, at])), new Set(list)];
      const dictionary = Object.fromEntries(entries);
      deepStrictEqual([[...copyOf(map)], [...copyOf(set)]], [[...map], [...set]]);
      deepStrictEqual(Object.entries(copyOf(dictionary)), Object.entries(dictionary));
    }),
    { numRuns: 50 },
  );
});

test('rows of a class go in columns only if it just holds data', () => {
  class Point {
    x = 1;
  }
  class Vector extends Point {
    length() {}
  }
  const points = rows(300, (at) => (at % 2 > 0 ? new Point() : Object.assign(Object.create(null), { x: 1 })));
  expect(seal(points, 'value')).toEqual(
    seal(
      rows(300, () => ({ x: 1 })),
      'value',
    ),
  );
  expect(() => seal([...points, new Vector()], 'arg')).toThrow('arg[300]: it is an instance of Vector');
  expect(() => seal([...points, new WeakMap()], 'arg')).toThrow('arg[300]: it is an instance of WeakMap');
});

test.each<[string, (list: any) => unknown]>([
  ['a name', (list) => Object.assign(list, { total: 1 })],
  ['a hole', (list) => delete list[300]],
  ['both', (list) => delete list[300] && Object.assign(list, { '': undefined })],
])('a long list keeps %s', (_, change) => {
  const list = rows(2000, (at) => at / 2);
  change(list);
  deepStrictEqual(copyOf(list), list);
});

test('lists in rows keep their holes and names', () => {
  const list = rows(50, (at) => ({ found: at === 7 ? 'abc'.match(/b/) : at === 9 ? new Array(2) : [at] }));
  deepStrictEqual(copyOf(list), list);
});

test.each([() => {}, new Proxy({ a: 1 }, {})])('a refusal names the row and the field', (culprit) => {
  const list = rows(50, (at) => ({ owner: { pet: at === 31 ? culprit : { a: 1 } } }));
  expect(() => seal(list, 'arg')).toThrow('Cannot send arg[31].owner.pet: it is a');
});

test('rows may be nested as deep as any value', () => {
  const nested = (depth: number): unknown => (depth === 0 ? 1 : { next: nested(depth - 1) });
  const deepest = rows(4, () => nested(MAX_NESTING - 1));
  deepStrictEqual(copyOf(deepest), deepest);
  expect(() => seal([deepest], 'arg')).toThrow(/nested more than/);
});

test('rows are built where Node may not compile code', () => {
  const program = `
    const { seal, unseal } = await import(${JSON.stringify(new URL('./values.ts', import.meta.url))});
    console.log(JSON.stringify(unseal(seal(Array.from({ length: 300 }, (_, id) => ({ id })), 'value')).at(-1)));`;
  const flags = ['--disallow-code-generation-from-strings', '--import=tsx', '--input-type=module'];
  expect(execFileSync(process.execPath, [...flags, '-e', program], { encoding: 'utf8' })).toBe('{"id":299}\n');
});
