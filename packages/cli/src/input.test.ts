import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import fc from 'fast-check';
import { expect, onTestFinished, test } from 'vitest';
import { parseJson, readInput } from './input.js';

function readSaved(bytes: Uint8Array) {
  const folder = mkdtempSync(join(tmpdir(), 'rekindle-input-'));
  onTestFinished(() => rmSync(folder, { recursive: true }));
  writeFileSync(join(folder, 'input.json'), bytes);
  return readInput({ inputFile: join(folder, 'input.json') });
}

const TEXT = '\ufeff{"city": "Malmö"}\r\n';

test.each([
  ['UTF-8', Buffer.from(TEXT)],
  ['UTF-16LE', Buffer.from(TEXT, 'utf16le')],
  ['UTF-16BE', Buffer.from(TEXT, 'utf16le').swap16()],
])('reads %s with a byte order mark', async (_, bytes) => {
  expect(await readSaved(bytes)).toEqual({ city: 'Malmö' });
});

test('refuses a legacy encoding instead of guessing', async () => {
  await expect(readSaved(Buffer.from(TEXT.slice(1), 'latin1'))).rejects.toThrow(/Save it as UTF-8/);
});

test('agrees with JSON.parse on plain JSON', () => {
  const small = fc.json().filter((json) => !/\d{16}/.test(json.replace(/\.\d+/g, '')));
  fc.assert(
    fc.property(small, (json) => void expect(parseJson(json, 'x')).toEqual(JSON.parse(json))),
    { seed: 1 },
  );
});

test('keeps __proto__ as an ordinary name', () => {
  expect(Object.entries(parseJson('{"__proto__": 1}', 'x') as object)).toEqual([['__proto__', 1]]);
});

test.each([
  ['{\r\n "id": 9007199254740993}', /line 2, column 8: 9007199254740993 would become 9007199254740992.*quotes/],
  ['[1e999]', /would become Infinity/],
  ['{"a": 1, "a": 2}', /"a" is given twice/],
  ['{"a": 1}\n{"a": 2}', /line 2, column 1.*put several in an array/],
  ['"C:\\data"', /backslash as two/],
  ['[-Infinity]', /JSON has no such value/],
  ['[True]', /small letters/],
  ['```json\n1\n```', /Markdown fence/],
  ['[1, 2', /close bracket expected at the end/],
  [' // nothing', /no JSON value/],
])('refuses %j with the place and the cause', (text, message) => {
  expect(() => parseJson(text, 'x')).toThrow(message);
});
