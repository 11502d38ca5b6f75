import { encodedForm, isUnsendableValue, registerType } from '@rekindle/core';
import { describe, expect, test } from 'vitest';
import { Fingerprint } from './fingerprint.js';
import { sealThrown, unsealThrown } from './thrown.js';
import { seal, unseal } from './values.js';

const copyOf = (value: unknown): any => unseal(seal(value, 'value'));
const refusal = (code: string, text: string) =>
  expect.objectContaining({ code, message: expect.stringContaining(text) });

class Box {
  readonly #content: unknown;
  constructor(content: unknown) {
    this.#content = content;
  }
  get content() {
    return this.#content;
  }
}
registerType(Box, { name: 'box', encode: (box) => box.content, decode: (content) => new Box(content) });

/** As if it came from a process that has registered another type. */
function renamed(sealed: unknown, from: string, to: string): Uint8Array {
  const bytes = Buffer.from(sealed as Uint8Array);
  bytes.write(to, bytes.indexOf(from));
  return bytes;
}

describe('an instance of a class', () => {
  class Point {
    x = 1;
  }
  class WithMethod extends Point {
    norm() {}
  }
  class WithGetter extends Point {
    get norm() {
      return 1;
    }
  }
  class Inheriting extends WithMethod {}
  class Counter extends Map {
    increment() {}
  }
  class Stack extends Array {
    peek() {}
  }
  class Iterated extends Point {
    *[Symbol.iterator]() {}
  }
  class Crate extends Box {}

  test.each([WithMethod, WithGetter, Inheriting, Counter, Stack, Iterated, Crate, URLSearchParams])(
    'is refused with its path and the fix if it would lose behaviour: $name',
    (Class: any) => {
      const send = () => seal({ rows: [new Class()] }, 'arg');
      expect(send).toThrow(refusal('NOT_SENDABLE', `arg.rows[0]: it is an instance of ${Class.name},`));
      expect(send).toThrow(`registerType(${Class.name}, `);
    },
  );

  test('arrives as plain data if its class only holds data', () => {
    class Tags extends Set {}
    class Row extends Array {}
    const copy = copyOf([
      new (class extends Point {})(),
      new Tags([1]),
      Row.of(2),
      Object.assign(Object.create(null), { a: 1 }),
    ]);
    expect(copy).toStrictEqual([{ x: 1 }, new Set([1]), [2], { a: 1 }]);
  });

  test('that is refused as a return value can be told from an error that the job threw', () => {
    const reported = (root: string) => {
      try {
        return seal(new WithMethod(), root);
      } catch (error) {
        return unsealThrown(sealThrown(error));
      }
    };
    expect(['value', 'checkpoint'].map(reported).map(isUnsendableValue)).toEqual([true, false]);
  });
});

describe('a registered type', () => {
  test('arrives as itself, nested and shared', () => {
    const inner = new Box(new Date(1));
    const after = {};
    const [outer, again, ...afters] = copyOf([new Box({ inner }), inner, after, after]);
    expect(outer).toBeInstanceOf(Box);
    expect(outer.content.inner).toBe(again);
    expect(again.content).toEqual(new Date(1));
    expect(afters[0]).toBe(afters[1]);
    expect(encodedForm(new Box(new Box(1)))).toBe(1);
  });

  test('has the fingerprint of its encoded form', () => {
    const prints = [new Box(1), new Box(2), 1, ['box', 1], new URL('a:1'), new URL('a:2')].map(Fingerprint.of);
    expect(new Set(prints).size).toBe(6);
    expect(Fingerprint.of(copyOf(new Box(1)))).toBe(prints[0]);
  });

  test('is named by a process that lacks it, but never hides an error', () => {
    expect(() => unseal(renamed(seal(new Box(1), 'value'), 'box', 'bag'))).toThrow(refusal('UNKNOWN_TYPE', '"bag"'));
    const sealed = sealThrown(Object.assign(new Error('kept'), { detail: new Box(7) }));
    expect(unsealThrown(sealed)).toMatchObject({ detail: expect.any(Box) });
    expect(unsealThrown(renamed(sealed, 'box', 'bag'))).toMatchObject({ message: 'kept', detail: 7 });
  });

  test('may be an error, which is then thrown as itself', () => {
    class Quota extends Error {
      constructor(readonly limit: number) {
        super(`over ${limit}`);
      }
    }
    registerType(Quota, { name: 'quota', encode: ({ limit }) => limit, decode: (limit) => new Quota(limit) });
    const thrown = new Quota(5);
    const sealed = sealThrown(thrown);
    expect(unsealThrown(sealed)).toBeInstanceOf(Quota);
    expect(unsealThrown(sealed)).toMatchObject({ limit: 5, stack: thrown.stack });
    expect(unsealThrown(renamed(sealed, 'quota', 'other'))).toMatchObject({ message: 'over 5', stack: thrown.stack });
  });

  test('says what is wrong with its encode or decode', () => {
    const loop: unknown[] = [];
    loop.push(new Box(loop));
    expect(() => seal(loop[0], 'arg')).toThrow('arg<encoded as box>[0]: it is part of its own encoded form');
    expect(() => seal(new Box({ f() {} }), 'arg')).toThrow('arg<encoded as box>.f: it is a function');
    class Faulty {
      constructor(readonly text?: string) {}
    }
    registerType(Faulty, { name: 'faulty', encode: ({ text }) => (text as string).trim(), decode: JSON.parse });
    expect(() => copyOf(new Faulty())).toThrow(refusal('NOT_SENDABLE', 'encode() of the type "faulty" threw'));
    expect(() => copyOf(new Faulty('{'))).toThrow(refusal('TASK_FAILED', 'decode() of the type "faulty" threw'));
  });

  test('needs a class, a whole codec and a name of its own', () => {
    const codec = { name: 'box', encode: String, decode: Object };
    class Other {}
    expect(() => registerType(Other, codec)).toThrow(refusal('INVALID_OPTION', 'taken by the class Box'));
    expect(() => registerType(Object, codec)).toThrow(refusal('INVALID_OPTION', 'takes a class'));
    expect(() => registerType(new Other() as never, codec)).toThrow(refusal('INVALID_OPTION', 'takes a class'));
    expect(() => registerType(Other, { name: 'other' } as never)).toThrow(refusal('INVALID_OPTION', 'has no encode'));
  });
});
