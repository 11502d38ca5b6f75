import { GridError } from 'rekindle';
import { describe, expect, test } from 'vitest';
import { gridsServing } from '../jobs/served-grids.js';
import { compiled } from '../support/compiled.js';
import { failureOf } from '../support/grids.js';
import { range } from '../tasks/inline.js';
import { type Deed, Does, Echo, EchoShared, nested } from './tasks.js';

const serve = await gridsServing(await compiled('./tasks.ts', import.meta.url));

const VALUES = [
  new Date(1234),
  2n ** 100n,
  new Map<unknown, unknown>([[{ key: 1 }, new Set([1n, 'two'])]]),
  Buffer.from('bytes'),
  Buffer.alloc(0),
  Uint8Array.of(1, 2),
  Float64Array.of(0.1, Number.NaN, -0),
  BigInt64Array.of(-1n),
  Int16Array.of(1, 2, 3, 4).subarray(1, 3),
  Uint8Array.of(7).buffer,
  /a.b/giu,
  undefined,
  null,
  Number.NaN,
  -0,
  Number.NEGATIVE_INFINITY,
  '',
  'half of \ud83d, a \0 and 火',
  { absent: undefined, list: [undefined, null] },
];

describe.each([
  ['on NATS', {}],
  ['on the embedded grid', { servers: undefined, nodes: 1 }],
  ['on the embedded grid, inline', { servers: undefined, tasks: [Echo, EchoShared, Does], isolation: 'inline' }],
] as const)('%s', (_, options) => {
  test('arguments, values and shared data keep their types, and are copies', async () => {
    const grid = await serve(options);
    expect(await grid.execute(Echo, VALUES)).toStrictEqual(VALUES);
    expect(await grid.execute(Echo, [VALUES])).toStrictEqual([VALUES]);
    expect(await grid.execute(EchoShared, VALUES)).toStrictEqual([VALUES]);

    const cycle: any = { numbers: Float64Array.of(1, 2) };
    cycle.self = cycle;
    const error = Object.assign(new TypeError('kept', { cause: new Date(5) }), { code: 'E_KEPT' });
    const [ring, errorCopy]: any[] = await grid.execute(Echo, [cycle, error]);
    expect(ring).not.toBe(cycle);
    expect(ring.self).toBe(ring);
    expect(ring.numbers.buffer.byteLength).toBe(16);
    expect(errorCopy).toBeInstanceOf(TypeError);
    expect(errorCopy).toMatchObject({ message: 'kept', code: 'E_KEPT', cause: new Date(5), stack: error.stack });

    function* oneObject() {
      const row = { index: 0, bytes: Buffer.alloc(1) };
      for (; row.index < 200; row.bytes[0] = ++row.index) yield row;
    }
    expect(await grid.execute(Echo, oneObject())).toEqual(
      range(200).map((index) => ({ index, bytes: Buffer.of(index) })),
    );
    expect(await grid.execute(Does, Array(200).fill('return one object again'))).toEqual(
      range(200).map((index) => ({ index })),
    );
  });

  test('whatever a job throws arrives as an error with its name, code, cause and stack', async () => {
    const grid = await serve(options);
    const thrownBy = async (deed: Deed) => {
      const error = await failureOf(grid.execute(Does, [deed]));
      expect(error).toBeInstanceOf(GridError);
      expect(error).toMatchObject({ code: 'JOB_FAILED', attempts: [{ cause: 'exception' }] });
      expect(error.cause).toBeInstanceOf(Error);
      return error.cause as any;
    };
    expect(await thrownBy('throw a custom error')).toMatchObject({
      name: 'QuotaError',
      message: 'over quota',
      code: 'E_QUOTA',
      resetsAt: new Date(0),
      stack: expect.stringMatching(/at .*tasks\.(mjs|ts):\d+/),
      cause: { name: 'RangeError', message: 'too many', code: 429 },
    });
    expect(await thrownBy('throw an aggregate')).toMatchObject({
      name: 'AggregateError',
      errors: [{ name: 'TypeError', message: 'first' }],
    });
    expect((await thrownBy('throw an aggregate with a function')).errors).toMatchObject([{ message: 'first' }]);
    expect(await thrownBy('throw a plain object')).toMatchObject({
      reason: 'no seats',
      message: expect.not.stringContaining('[object Object]'),
    });
    expect((await thrownBy('throw a string')).message).toBe('just text');
    expect((await thrownBy('throw undefined')).message).toBe('undefined');
    expect((await thrownBy('throw a cycle')).cause.message).toBe('round and round');
  });

  test('what cannot be sent is refused with its path or the limit, and is not tried again', async () => {
    const grid = await serve(options);
    const refused = (code: string, text: string) => ({ code, message: expect.stringContaining(text) });
    const sending = (arg: unknown) => failureOf(grid.execute(Echo, [arg]));
    expect(await sending({ rows: [{ format() {} }] })).toMatchObject(refused('NOT_SENDABLE', 'arg.rows[0].format'));
    expect(await sending(new Map([['k', Symbol()]]))).toMatchObject(refused('NOT_SENDABLE', 'arg.get("k")'));
    expect(await sending({ later: Promise.resolve() })).toMatchObject(refused('NOT_SENDABLE', 'arg.later'));
    expect(await sending(nested(100_000))).toMatchObject(refused('NOT_SENDABLE', 'more than 500 deep'));
    expect(await grid.execute(Echo, [nested(500)])).toEqual([nested(500)]);
    const tooLarge = refused('PAYLOAD_TOO_LARGE', '536870913 bytes, and the limit is 536870912');
    expect(await sending(new Uint8Array(2 ** 29 + 1))).toMatchObject(tooLarge);
    expect(await failureOf(grid.execute(EchoShared, new Uint8Array(2 ** 29 + 1)))).toMatchObject(tooLarge);

    for (const [deed, cause] of [
      ['return a function', refused('NOT_SENDABLE', 'value.rows[0].format')],
      ['return too deep', refused('NOT_SENDABLE', 'more than 500 deep')],
      ['return too much', tooLarge],
    ] as const) {
      const error = await failureOf(grid.execute(Does, [deed]));
      expect(error).toMatchObject({ code: 'JOB_FAILED', cause, attempts: [{ attempt: 1 }] });
    }
  });
});
