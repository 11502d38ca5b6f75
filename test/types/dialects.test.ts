import { cpSync, readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { build, transform } from 'esbuild';
import { expect, test } from 'vitest';
import { startProcess } from '../support/processes.js';
import { CLEAN, compile, ROOT, scratchFolder, writeFiles } from './compiler.js';
import { outcomes } from './dialects/outcomes.js';

const sources = join(ROOT, 'test/types/dialects');
const REFUSED = 'FAILOVER_REFUSED after exception';
const EXPECTED = [REFUSED, [42], REFUSED, 'FAILOVER_REFUSED after node-left'];

async function expectSameOutcomes(args: string[], cwd: string) {
  const { stdout, stderr } = await startProcess(args, { cwd }).exited;
  expect({ stdout, stderr }).toEqual({ stdout: `${JSON.stringify(EXPECTED)}\n`, stderr: '' });
}

test('names and policies hold under vitest', async () => {
  expect(await outcomes(join(sources, 'tasks.ts'))).toEqual(EXPECTED);
});

test.each([
  ['standard', false],
  ['legacy', true],
])('names and policies hold after tsc with %s decorators', async (_, experimentalDecorators) => {
  const folder = scratchFolder();
  const options = { experimentalDecorators, noEmit: false, rootDir: sources, outDir: folder };
  expect(await compile(folder, [sources], options)).toEqual(CLEAN);
  await expectSameOutcomes(['main.js'], folder);
});

test('names and policies hold under tsx with legacy decorators', async () => {
  const folder = scratchFolder();
  cpSync(sources, folder, { recursive: true });
  writeFiles(folder, [['tsconfig.json', JSON.stringify({ compilerOptions: { experimentalDecorators: true } })]]);
  await expectSameOutcomes(['--import', 'tsx', 'main.ts'], folder);
});

test('names and policies hold when esbuild minifies the caller and not the nodes', async () => {
  const folder = scratchFolder();
  await build({
    entryPoints: [join(sources, 'main.ts')],
    outdir: folder,
    bundle: true,
    minify: true,
    format: 'esm',
    target: 'node20',
    packages: 'external',
  });
  expect(readFileSync(join(folder, 'main.js'), 'utf8')).not.toContain('Called');
  await expectSameOutcomes(['main.js', join(sources, 'tasks.ts')], folder);
});

test('the built package holds no decorator syntax', async () => {
  const files = readdirSync(join(ROOT, 'dist')).filter((file) => file.endsWith('.js'));
  expect(files).toContain('index.js');
  for (const file of files) {
    const source = readFileSync(join(ROOT, 'dist', file), 'utf8');
    const [kept, lowered] = await Promise.all(
      [true, false].map((decorators) => transform(source, { supported: { decorators } })),
    );
    expect(lowered!.code === kept!.code, file).toBe(true);
  }
});
