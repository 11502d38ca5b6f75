import { deepStrictEqual } from 'node:assert';
import { runInNewContext } from 'node:vm';
import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { decodeBody, encodeBody } from '../messages/body.js';
import { sealedColumn } from '../messages/fields.js';
import { Fingerprint } from './fingerprint.js';
import { MAX_NESTING } from './flatten.js';
import { decodeRecord, encodeRecord, sealedFromBytes, sealedToBytes } from './records.js';
import { sealThrown, unsealThrown } from './thrown.js';
import { seal, unseal } from './values.js';

fc.configureGlobal({ seed: 20_001, numRuns: 300 });

const AWKWARD_TEXT = [
  '\ud800',
  '\0',
  '\ufeff',
  `\ufeff${'x'.repeat(99)}`,
  `\ufeff${'火'.repeat(5000)}`,
  'x\udc00'.repeat(3000),
  'é\x80ÿ'.repeat(2000),
  `${'é plain'.repeat(900)}Ā`,
];
const AWKWARD_KEYS = [
  '__proto__',
  'constructor',
  'hasOwnProperty',
  'toJSON',
  '$rekindle',
  'data',
  '',
  '7',
  ...AWKWARD_TEXT,
];
const leaves = [
  fc.double(),
  fc.integer(),
  fc.bigInt(),
  fc.boolean(),
  fc.string({ unit: 'binary' }),
  fc.constantFrom<unknown>(null, undefined, -0, /a+/gu, Object(-0), Object('text'), Object(1n), ...AWKWARD_TEXT),
  fc.date({ noInvalidDate: true }),
  fc.uint8Array().map((bytes) => Buffer.from(bytes)),
  fc.uint8Array().map((bytes) => bytes.buffer),
  fc.uint8Array().map((bytes) => new DataView(bytes.buffer)),
];
const anyValue = fc.anything({
  values: leaves,
  key: fc.oneof(fc.string(), fc.constantFrom(...AWKWARD_KEYS)),
  maxDepth: 3,
  withMap: true,
  withSet: true,
  withTypedArray: true,
  withSparseArray: true,
});
const copyOf = (value: unknown): any => unseal(sealedFromBytes(sealedToBytes(seal(value, 'value'))));

describe('the value codec', () => {
  test('gives back an equal value of the same types', () => {
    fc.assert(fc.property(anyValue, (value) => deepStrictEqual(copyOf(value), value)));
  });

  test('gives it back from a message too', () => {
    const plain = fc.jsonValue({
      maxDepth: 2,
      stringUnit: fc.constantFrom('a', '\0', '\ufeff', '\ud800', '__proto__', '😀'),
    });
    fc.assert(
      fc.property(fc.oneof(anyValue, plain, fc.maxSafeInteger(), ...leaves), (value) => {
        const [sealed] = decodeBody(sealedColumn, encodeBody([seal(value, 'value')]));
        deepStrictEqual(unseal(sealed), value);
      }),
      { numRuns: 2000 },
    );
  });

  test('gives a view a buffer of its own, and only its own bytes', () => {
    fc.assert(
      fc.property(fc.float64Array(), fc.nat(5), fc.string(), (whole, start, padding) => {
        const [, view] = copyOf([padding, whole.subarray(start)]);
        deepStrictEqual(new Float64Array(view.buffer), whole.slice(start));
      }),
    );
  });

  test('keeps cycles and shared references', () => {
    const shared = { owners: [] as unknown[] };
    shared.owners.push(shared);
    const [first, second] = copyOf([shared, shared]);
    expect(second).toBe(first);
    expect(first.owners[0]).toBe(first);
  });

  test('refuses what it cannot send, with the path to it', () => {
    const step = fc.constantFrom<[string, (inner: unknown) => unknown]>(
      ['.key', (inner) => ({ before: 1, key: inner })],
      ['["two words"]', (inner) => ({ 'two words': inner })],
      ['[1]', (inner) => ['before', inner]],
      ['.get("key")', (inner) => new Map([['key', inner]])],
      ['.cause', (inner) => new Error('outer', { cause: inner })],
    );
    const unsendable = fc.constantFrom(() => {}, Symbol('s'), new WeakMap(), Promise.resolve(), new Proxy({}, {}));
    fc.assert(
      fc.property(fc.array(step, { maxLength: 8 }), unsendable, (steps, culprit) => {
        const value = steps.reduceRight((inner: unknown, [, wrap]) => wrap(inner), culprit);
        expect(() => seal(value, 'arg')).toThrow(`Cannot send arg${steps.map(([text]) => text).join('')}: it is a`);
      }),
    );
  });

  test('carries an error that its own cause refers to', () => {
    const error = new Error('round');
    error.cause = { error };
    const copy: any = copyOf({ error });
    expect(copy.error).toBeInstanceOf(Error);
    expect(copy.error.cause.error).toBe(copy.error);
  });

  test('keeps the identity of any object, among any others', () => {
    const objects = anyValue.filter((value) => typeof value === 'object' && value !== null);
    fc.assert(
      fc.property(fc.array(objects, { maxLength: 5 }), (items) => {
        const copy = copyOf({ items, again: new Map(items.map((item, at) => [at, item])) });
        deepStrictEqual(copy.items, items);
        expect(copy.items.every((item: unknown, at: number) => item === copy.again.get(at))).toBe(true);
      }),
    );
  });

  test('keeps cycles through every kind of container', () => {
    const [map, set, sparse] = [new Map(), new Set(), new Array(9)];
    const dictionary: any = JSON.parse('{ "__proto__": 1 }');
    map.set(map, set.add(set).add(sparse));
    sparse[3] = Object.assign(dictionary, { dictionary, sparse, map });
    deepStrictEqual(copyOf(map), map);
  });

  test.each<[string, unknown]>([
    ['a match, with its named properties', 'abc'.match(/b/)],
    ['an array with as many names as holes', Object.assign(new Array(1), { name: 1 })],
    ['a dictionary', Object.fromEntries(Array.from({ length: 70_000 }, (_, at) => [`key ${at}`, at]))],
    [
      'more shapes than msgpackr has ids',
      Array.from({ length: 400 }, (_, at) => ({ [`k${at % 90}`]: { [`j${at}`]: at } })),
    ],
    ['a URL', new URL('https://example.org/a?b#c')],
    ['a huge bigint', -(7n ** 30_000n)],
  ])('carries %s', (_, value) => deepStrictEqual(copyOf(value), value));

  test('takes no notice of a hidden toJSON', () => {
    expect(copyOf(Object.defineProperty({ kept: 1 }, 'toJSON', { value: () => 'other' }))).toEqual({ kept: 1 });
  });

  test('carries an invalid date', () => {
    expect(copyOf(new Date(Number.NaN)).getTime()).toBeNaN();
  });

  test("carries objects from another realm, as Node's own are under Jest", () => {
    const source =
      '[{ list: [1, 2] }, new Map([[1, new Set([2])]]), new Date(3), /a/, Int8Array.of(4), new ArrayBuffer(1)]';
    deepStrictEqual(copyOf(runInNewContext(source)), new Function(`return ${source}`)());
    expect(copyOf(runInNewContext('new RangeError("far")'))).toBeInstanceOf(RangeError);
  });

  test('leaves the original as it was, and is not changed by what is sealed later', () => {
    fc.assert(
      fc.property(anyValue, anyValue, (value, later) => {
        const before = Fingerprint.of(value);
        const sealed = seal(value, 'value');
        encodeBody([seal(later, 'value')]);
        expect([Fingerprint.of(value), Fingerprint.of(unseal(sealed))]).toEqual([before, before]);
      }),
    );
  });

  test('stores any value as a record', () => {
    fc.assert(fc.property(anyValue, (value) => deepStrictEqual(decodeRecord(encodeRecord(value), 2), value)));
  });

  test('carries the deepest nesting that it accepts, and refuses one level more', () => {
    const nested = (depth: number): unknown => (depth === 0 ? 1 : [nested(depth - 1)]);
    expect(copyOf(nested(MAX_NESTING))).toEqual(nested(MAX_NESTING));
    expect(() => seal(nested(MAX_NESTING + 1), 'arg')).toThrow(/nested more than/);
  });
});

describe('the error codec', () => {
  test('keeps the name, message, stack, code, cause and own properties', () => {
    fc.assert(
      fc.property(fc.string(), fc.string(), fc.string(), anyValue, (name, message, code, detail) => {
        const error = Object.assign(new Error(message, { cause: new TypeError(code) }), { name, code, detail });
        const copy: any = unsealThrown(sealThrown(Object.assign(error, { retry() {} })));
        expect(copy).toMatchObject({ name, message, code, stack: error.stack });
        expect(copy.cause).toMatchObject({ name: 'TypeError', message: code });
        deepStrictEqual([copy.detail, copy.retry], [detail, undefined]);
      }),
    );
  });

  test('makes an error of anything that is thrown', () => {
    const circular = new Error('round');
    circular.cause = circular;
    const revoked = Proxy.revocable({}, {});
    revoked.revoke();
    const awkward = [circular, revoked.proxy, Symbol('s'), () => {}, Object.create(null)];
    for (const thrown of [...awkward, ...fc.sample(anyValue)]) {
      expect(unsealThrown(sealThrown(thrown))).toBeInstanceOf(Error);
    }
  });
});

describe('a fingerprint', () => {
  test('is the same for a value and its copy', () => {
    fc.assert(fc.property(anyValue, (value) => Fingerprint.of(copyOf(value)) === Fingerprint.of(value)));
  });

  test('ignores the order of properties', () => {
    fc.assert(
      fc.property(fc.dictionary(fc.string(), anyValue, { maxKeys: 4 }), (record) => {
        return Fingerprint.of(Object.fromEntries(Object.entries(record).reverse())) === Fingerprint.of(record);
      }),
    );
  });

  test('tells apart values that look alike', () => {
    const alike = [
      ...[1, '1', 1n, [1], ['1'], [[1]], { 0: 1 }, new Set([1]), new Date(1), Uint8Array.of(1), Int8Array.of(1)],
      ...[null, undefined, '', [], {}, [undefined], { a: undefined }, new Map(), new Set(), 'number:1;'],
      ...[['a', 'b'], ['ab'], { a: 'b' }, new Map([['a', 'b']]), [['a'], 'b'], ['a', ['b']], '\ud800', '\ud801'],
    ];
    expect(new Set(alike.map(Fingerprint.of)).size).toBe(alike.length);
  });

  test('changes with each value added, and not with when it is read', () => {
    fc.assert(
      fc.property(fc.array(fc.oneof(anyValue, fc.constant('x'.repeat(20_000))), { maxLength: 5 }), (values) => {
        const [watched, unwatched] = [new Fingerprint(), new Fingerprint()];
        const digests = new Set([watched.digest()]);
        for (const value of values) {
          watched.add(value);
          unwatched.add(value);
          digests.add(watched.digest());
        }
        expect([digests.size, watched.digest()]).toEqual([values.length + 1, unwatched.digest()]);
      }),
    );
  });
});
