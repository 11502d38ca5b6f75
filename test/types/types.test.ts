import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { CLEAN, compile, ROOT, scratchFolder } from './compiler.js';

const cases = join(ROOT, 'test/types/cases');
const declarations = join(ROOT, 'dist/types');

test.each([
  ['standard decorators', {}],
  [
    'legacy decorators and the strictest checks',
    { experimentalDecorators: true, exactOptionalPropertyTypes: true, noUncheckedIndexedAccess: true },
  ],
])('with %s, types are inferred and each mistake is a compile error', async (_, options) => {
  expect(await compile(scratchFolder(), [cases], options)).toEqual(CLEAN);
});

test('the declarations hold no any', () => {
  const files = readdirSync(declarations, { recursive: true, encoding: 'utf8' }).filter((file) => file.endsWith('.ts'));
  const withAny = files.filter((file) =>
    /\bany\b/.test(readFileSync(join(declarations, file), 'utf8').replace(/\/\*[\s\S]*?\*\/|'.*?'|".*?"/g, '')),
  );
  expect(files).toContain(join('runtime', 'src', 'public.d.ts'));
  expect(withAny).toEqual([]);
});
