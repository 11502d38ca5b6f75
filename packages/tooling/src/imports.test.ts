import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { violationsIn, violationsUnder } from './imports.mjs';

test.each([
  ['core', "import { a } from '@rekindle/runtime';", 'core may import no other package'],
  ['spi', "import type {\n  A,\n  B,\n} from '@rekindle/protocol';", 'spi may import @rekindle/core'],
  ['memory', "export * from '@rekindle/nats';", 'memory may import'],
  ['cli', "await import('@rekindle/core');", 'cli may import rekindle'],
  ['examples', "import '../../core/src/index.js';", 'by its name'],
  ['runtime', "import { connect } from 'nats';", 'only packages/nats'],
  ['core', "import { readFile } from 'node:fs';", 'no I/O'],
  ['core', 'setTimeout(() => {}, 1);', 'uses setTimeout'],
  ['core', 'export const now = globalThis.Date.now();', 'uses Date.now'],
  ['core', 'export const random = Math.random;', 'uses Math.random'],
  ['newcomer', '', 'has no layer'],
])('%s may not hold %j', (owner, source, problem) => {
  expect(violationsIn(`${owner}/src/file.ts`, source)).toEqual([expect.stringContaining(problem)]);
});

test.each([
  ['runtime', "import { a } from '@rekindle/nats';"],
  ['cli', "import { a } from '@rekindle/dashboard';\nimport { b } from 'rekindle';"],
  ['bench', "import { connect } from 'nats';"],
  ['core', '// Not Date.now\nexport const wait = (clock: Clock) => clock.setTimeout(() => {}, 1);'],
  ['core', 'export const hint = "Add: import { GridTask } from \'rekindle\'";'],
])('%s may hold %j', (owner, source) => {
  expect(violationsIn(`${owner}/src/file.ts`, source)).toEqual([]);
});

test.each([
  ['placement/gate.ts', '../origin/run.js', ['placement may import support']],
  ['origin/run.ts', '../public.js', ['origin may import support']],
  ['newcomer/file.ts', '../support/waiting.js', ['has no place']],
  ['origin/run.ts', '../placement/gate.js', []],
  ['origin/run.ts', './feed.js', []],
  ['public.ts', './grid/grid.js', []],
])('in runtime, %s importing %s gives %j', (file, specifier, problems) => {
  const violations = violationsIn(`runtime/src/${file}`, `import type { A } from '${specifier}';`);
  expect(violations).toEqual(problems.map((problem) => expect.stringContaining(problem)));
});

function violationsAmong(files: Record<string, string>) {
  const packages = mkdtempSync(join(tmpdir(), 'rekindle-imports-'));
  onTestFinished(() => rmSync(packages, { recursive: true }));
  mkdirSync(join(packages, 'spi/src/deep'), { recursive: true });
  for (const [path, source] of Object.entries(files)) writeFileSync(join(packages, 'spi/src', path), source);
  return violationsUnder(packages);
}

test('a violation is found at any depth of a package', () => {
  expect(violationsAmong({ 'deep/policy.ts': "import 'rekindle';" })).toEqual([
    expect.stringContaining('spi/src/deep/policy.ts imports rekindle'),
  ]);
});

test('a circle of files is refused, even if only a type closes it', () => {
  const files = { 'a.ts': "import './b.js';\nimport './deep/c.js';", 'b.ts': "export * from './deep/c.js';" };
  expect(violationsAmong({ ...files, 'deep/c.ts': '' })).toEqual([]);
  expect(violationsAmong({ ...files, 'deep/c.ts': "import type { A } from '../a.js';" })).toEqual([
    'These files import each other: spi/src/a.ts -> spi/src/b.ts -> spi/src/deep/c.ts -> spi/src/a.ts.',
  ]);
});
