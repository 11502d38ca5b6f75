import { once } from 'node:events';
import { createServer, get, type IncomingMessage } from 'node:http';
import type { AddressInfo } from 'node:net';
import { inspect } from 'node:util';
import { messageOf } from '@rekindle/core';
import { expect, onTestFinished, test } from 'vitest';
import { sealThrown, unsealThrown } from './thrown.js';
import { sizeOf } from './values.js';

const SECRET = 'hunter2';
const copyOf = (thrown: unknown): any => unsealThrown(sealThrown(thrown));
const errorWith = (fields: object) => Object.assign(new Error('failed'), fields);
const allOf = (error: unknown) => inspect(error, { depth: null, showHidden: true, maxStringLength: null });

async function throttlingServer(): Promise<string> {
  const server = createServer((_, reply) =>
    reply.writeHead(429, { 'retry-after': '7', 'set-cookie': `id=${SECRET}` }).end(),
  );
  onTestFinished(() => void server.close().closeAllConnections());
  await once(server.listen(0, '127.0.0.1'), 'listening');
  return `http://127.0.0.1:${(server.address() as AddressInfo).port}/rows?api_key=${SECRET}`;
}

test("an HTTP client's error keeps its response, and none of the request's credentials", async () => {
  const url = await throttlingServer();
  const headers = { authorization: `Bearer ${SECRET}`, 'x-odd-name': SECRET };
  const request = get(url, { headers });
  const [live] = (await once(request, 'response')) as [IncomingMessage];
  const config = { method: 'get', url: `${url}&odd=${SECRET}`, headers, data: SECRET, adapter() {} };
  const plain = { status: 429, headers: live.headers, rawHeaders: live.rawHeaders, data: { code: 9 }, config, request };

  for (const response of [plain, live, await fetch(url, { headers })]) {
    const copy = copyOf(errorWith({ config, request, response, socket: request.socket }));
    expect(copy.response.status ?? copy.response.statusCode).toBe(429);
    expect(copy.response.headers['retry-after']).toBe('7');
    expect(copy.config).toEqual({ method: 'get', url: url.split('?')[0] });
    expect(allOf(copy)).not.toContain(SECRET);
    expect(allOf(copyOf(response)) + messageOf(response)).not.toContain(SECRET);
    expect(copyOf(response).message).toContain('429');
  }
  expect(copyOf(errorWith({ response: plain })).response.data).toEqual({ code: 9 });
});

test.each([
  new Error(`cannot reach postgres://app:${SECRET}@db/main`),
  new Error('outer', { cause: new Error(`request to https://host/?page=2&access_token=${SECRET} failed`) }),
  `sent "Authorization: Basic ${SECRET}"`,
  { password: SECRET, user: 'app' },
  errorWith({ options: { auth: { user: 'app', pass: SECRET }, headers: new Map([['X-Auth-Token', SECRET]]) } }),
  errorWith({ url: new URL(`https://app:${SECRET}@host/`), clientSecret: SECRET }),
])('credentials are hidden wherever they are: %#', (thrown) => {
  expect(allOf(copyOf(thrown)) + messageOf(thrown)).not.toContain(SECRET);
});

test('text and fields that only resemble credentials are kept', () => {
  const fields = { message: 'Invalid cookie: see https://host/a@b?page=2', token: '}', key: 'id', author: 'a' };
  expect(copyOf(errorWith(fields))).toMatchObject(fields);
});

test('a property loses only the parts that cannot be sent', () => {
  class Id {
    toJSON = () => 'abc';
    equals() {}
  }
  const detail = {
    id: new Id(),
    rows: [1, () => {}, 3],
    later: Promise.resolve(),
    get broken() {
      throw new Error('no');
    },
  };
  expect(copyOf(errorWith({ detail })).detail).toStrictEqual({ id: 'abc', rows: [1, undefined, 3] });
});

test('huge properties are cut, and do not crowd out small ones', () => {
  const text = 'x'.repeat(1e6);
  const data = { rows: Array.from({ length: 1e5 }, (_, id) => ({ id })) };
  const huge = { a: text, b: text, c: text, d: text, e: text, bytes: Buffer.alloc(1e6) };
  const sealed = sealThrown(errorWith({ cause: errorWith(huge), response: { data, status: 500 }, code: 'E_BIG' }));
  expect(sizeOf(sealed)).toBeLessThan(300_000);
  expect(unsealThrown(sealed)).toMatchObject({ response: { status: 500 }, code: 'E_BIG', truncated: true });
  expect(copyOf(errorWith({ small: 1 }))).not.toHaveProperty('truncated');
});

test.each<[unknown, string]>([
  [new RangeError(), 'RangeError with no message'],
  [Object.assign(new Error(), { code: 'E_FULL' }), 'Error { code: "E_FULL" }'],
  [new Error('', { cause: new Error('inner') }), 'Error: inner'],
  [new AggregateError([new Error('one'), new Error('two')]), 'AggregateError: one; two'],
  [{ reason: 'no seats' }, 'Object { reason: "no seats" }'],
  [{ message: { text: 'nested' } }, 'Object: Object { text: "nested" }'],
  [Object.create(null), 'Object with no message'],
  ['', 'an empty string'],
  [null, 'null'],
  [Symbol('odd'), 'Symbol(odd)'],
])('all that is thrown gives a reason, here and in another process: %#', (thrown, reason) => {
  expect([messageOf(thrown), messageOf(copyOf(thrown))]).toEqual([reason, reason]);
});
