import { deepStrictEqual } from 'node:assert';
import { deserialize } from 'node:v8';
import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { decodeBody, encodeBody } from '../messages/body.js';
import { sealedColumn } from '../messages/fields.js';
import { Fingerprint } from './fingerprint.js';
import { MAX_NESTING } from './survey.js';
import { sealThrown, unsealThrown } from './thrown.js';
import { seal, sealedFromBytes, sealedToBytes, unseal } from './values.js';

fc.configureGlobal({ seed: 20_001, numRuns: 300 });

const leaves = [
  fc.double(),
  fc.integer(),
  fc.bigInt(),
  fc.boolean(),
  fc.string({ unit: 'binary' }),
  fc.constantFrom(null, undefined, '\ud800', /a+/gu),
  fc.date({ noInvalidDate: true }),
  fc.uint8Array().map((bytes) => Buffer.from(bytes)),
];
const anyValue = fc.anything({ values: leaves, maxDepth: 3, withMap: true, withSet: true, withTypedArray: true });
const copyOf = (value: unknown): any => unseal(sealedFromBytes(sealedToBytes(seal(value, 'value'))));

describe('the value codec', () => {
  test('gives back an equal value of the same types', () => {
    fc.assert(fc.property(anyValue, (value) => deepStrictEqual(copyOf(value), value)));
  });

  test('gives it back from a message too', () => {
    const plain = fc.jsonValue({ maxDepth: 2, stringUnit: fc.constantFrom('a', '\0', '\ud800', '__proto__', '😀') });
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
    const unsendable = fc.constantFrom(() => {}, Symbol('s'), new WeakMap(), Promise.resolve(), new URL('file:///'));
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

  test("leaves no error to V8, whose encoding of one differs between Node's versions", () => {
    const sealed = seal(new Map([['key', new TypeError('outer', { cause: new Error('inner') })]]), 'value');
    const [map] = deserialize(sealed as Uint8Array);
    expect(map.get('key')).toEqual({
      name: 'TypeError',
      message: 'outer',
      stack: expect.any(String),
      cause: { name: 'Error', message: 'inner', stack: expect.any(String) },
    });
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
