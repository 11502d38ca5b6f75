import { readFileSync } from 'node:fs';
import { expect, test } from 'vitest';

const read = (path: string) => readFileSync(new URL(`../../${path}`, import.meta.url), 'utf8');
const codesIn = (text: string, pattern: RegExp) => Array.from(text.matchAll(pattern), ([, code]) => code).sort();

test('the errors page gives a cause and a fix for exactly the codes that exist', () => {
  const [union] = /type GridErrorCode =[^;]+/.exec(read('packages/core/src/errors.ts')) ?? [''];
  const declared = codesIn(union, /'(\w+)'/g);
  expect(declared).toContain('JOB_FAILED');
  expect(codesIn(read('docs/errors.md'), /^\| `([A-Z_]+)` \| .+ \| .+ \|$/gm)).toEqual(declared);
});
