import { deepStrictEqual } from 'node:assert';
import { expect, test } from 'vitest';
import { Fingerprint } from './fingerprint.js';
import { decodeRecord, encodeRecord, sealedFromBytes, sealedToBytes } from './records.js';
import { type Sealed, seal, unseal } from './values.js';

const samples = () => {
  const shared = { n: 1 };
  const error = Object.assign(new TypeError('outer', { cause: new Error('inner') }), { code: 'E_X', stack: 'stack' });
  (error.cause as Error).stack = 'stack';
  return [
    shared,
    shared,
    -0,
    2n ** 70n,
    '\ud800',
    new Date(5),
    /a/g,
    Buffer.from('ab'),
    Float64Array.of(0.5),
    new Map([['key', new Set([error])]]),
    JSON.parse('{"__proto__":[]}'),
    Object(3),
    undefined,
    null,
  ];
};

/** The samples as a checkpoint, in each format. Format 1 and the digest were recorded with release 0.1.0. */
const STORED = {
  1: '/w9cCo8C/w9BA2EOSQBvIgFuSQJ7AUkCXgJJBE4AAAAAAAAAgEkGWiAAAAAAAAAAAEAAAAAAAAAASQgAYwIA2EkKRAAAAAAAABRASQxSIgFhAUkOXAoCYWJJEFwICAAAAAAAAOA/SRI7IgNrZXknbyIEY29kZSIDRV9YIgRuYW1lIglUeXBlRXJyb3IiB21lc3NhZ2UiBW91dGVyIgVzdGFjayIFc3RhY2siBWNhdXNlbyIEbmFtZSIFRXJyb3IiB21lc3NhZ2UiBWlubmVyIgVzdGFjayIFc3RhY2t7A3sFLAE6AkkUbyIJX19wcm90b19fYQBAAAB7AUkWbgAAAAAAAAhASRhfSRowQA4OXgleCiQAAw==',
  2: 'AgAAAAxABJKmQnVmZmVyzOwCAAAA257UckGRoW4BQAABQAEA2EIAAAAAAAAAQAAAAAAAAAAAQAMCQAoFQAuSoWGhZ0AEkqZCdWZmZXICQASSrEZsb2F0NjRBcnJheQhABpKja2V5QAmRQAibqVR5cGVFcnJvcqRjb2Rlo0VfWKRuYW1lqVR5cGVFcnJvcqdtZXNzYWdlpW91dGVypXN0YWNrpXN0YWNrpWNhdXNlQAiXpUVycm9ypG5hbWWlRXJyb3KnbWVzc2FnZaVpbm5lcqVzdGFja6VzdGFja0AFkqlfX3Byb3RvX1+QQAwD1AAAwADYYWIAAAAAAADgPw==',
};
const DIGEST = 'Lp4EPQGSMuoKBf2ThfC/pMuivg1sswONGiDWlhW6FZo=';

test.each([1, 2] as const)('a value stored in format %i opens, also from inside a newer record', (format) => {
  const sealed = sealedFromBytes(Buffer.from(STORED[format], 'base64'));
  const [kept] = decodeRecord(encodeRecord([sealed]), 2) as Sealed[];
  const copy = unseal(kept) as unknown[];
  deepStrictEqual(copy, samples());
  expect(copy[1]).toBe(copy[0]);
  expect(Fingerprint.of(copy)).toBe(DIGEST);
});

test('the bytes that are written do not depend on the version of Node or of a library', () => {
  expect(Buffer.from(sealedToBytes(seal(samples(), 'value'))).toString('base64')).toBe(STORED[2]);
});

test('a list that was stored in columns opens, and is written the same way now', () => {
  const team = { name: 'red' };
  const list = Array.from({ length: 32 }, (_, id) => ({
    at: new Date(id),
    tags: ['a', 'é'].slice(id % 3),
    ...(id % 4 > 0 && { note: id % 2 > 0 ? 'x' : null }),
    owner: id % 8 > 0 ? null : { id },
    sizes: [id * 300, -id, id / 3][id % 3],
    team,
  }));
  const stored =
    'AgAAA1dAD5UEINkrWyJhdCIsIm5vdGUiLCJvd25lciIsInNpemVzIiwidGFncyIsInRlYW0iXZaSAsQhAQABAgMEBQYHCAkKCwwNDg8QERITFBUWFxgZGhscHR4fkgDcABiheMCheKF4wKF4oXjAoXiheMCheKF4wKF4oXjAoXiheMCheKF4wKF4kwXEIQEEAAAAAAAAAAQAAAAAAAAABAAAAAAAAAAEAAAAAAAAAJWSANwAHMDAwMDAwMDAwMDAwMDAwMDAwMDAwMDAwMDAwMDUAADUAADUAACVBASmWyJpZCJdkZIAlAAIEBjAkgbFAQEIAAAAAAAAAAAAAAAAAADwv1VVVVVVVeU/AAAAAAAgjEAAAAAAAAAQwKuqqqqqqvo/AAAAAAAgnEAAAAAAAAAcwFVVVVVVVQVAAAAAAAAYpUAAAAAAAAAkwFVVVVVVVQ1AAAAAAAAgrEAAAAAAAAAqwKuqqqqqqhJAAAAAAACUsUAAAAAAAAAwwKuqqqqqqhZAAAAAAAAYtUAAAAAAAAAzwKuqqqqqqhpAAAAAAACcuEAAAAAAAAA2wKuqqqqqqh5AAAAAAAAgvEAAAAAAAAA5wFVVVVVVVSFAAAAAAACkv0AAAAAAAAA8wFVVVVVVVSNAAAAAAACUwUAAAAAAAAA/wJMDxCEBAgEAAgEAAgEAAgEAAgEAAgEAAgEAAgEAAgEAAgEAAgGTB8QiAQABAQABAQABAQABAQABAQABAQABAQABAQABAQABAQABAZMBkgEBo2HDqZMHxCEBAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAACVBAGoWyJuYW1lIl2RkgCRo3JlZMDE2QEBBQMEBgABBQIDBAYAAQUCAwQGAAEFAgMEBgABBQMEBgABBQIDBAYAAQUCAwQGAAEFAgMEBgABBQMEBgABBQIDBAYAAQUCAwQGAAEFAgMEBgABBQMEBgABBQIDBAYAAQUCAwQGAAEFAgMEBgABBQMEBgABBQIDBAYAAQUCAwQGAAEFAgMEBgABBQMEBgABBQIDBAYAAQUCAwQGAAEFAgMEBgABBQMEBgABBQIDBAYAAQUCAwQGAAEFAgMEBgABBQMEBgABBQIDBAYAAQUCAwQGAAEFAgMEBgA=';
  deepStrictEqual(unseal(Buffer.from(stored, 'base64')), list);
  expect(Buffer.from(seal(list, 'value') as Uint8Array).toString('base64')).toBe(stored);
});
