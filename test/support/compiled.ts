import { mkdirSync, mkdtempSync, rmSync } from 'node:fs';
import { basename, join } from 'node:path';
import { fileURLToPath, pathToFileURL } from 'node:url';
import { build } from 'esbuild';
import { afterAll } from 'vitest';

/** Inside the package, so that a module there can import it by name. */
const SCRATCH = fileURLToPath(new URL('../../.cache/', import.meta.url));

/** A module as JavaScript, kept for one test file. A process loads it three times faster than TypeScript. */
export async function compiled(path: string, from: string): Promise<URL> {
  mkdirSync(SCRATCH, { recursive: true });
  const directory = mkdtempSync(join(SCRATCH, 'module-'));
  afterAll(() => rmSync(directory, { recursive: true }));
  const outfile = join(directory, `${basename(path, '.ts')}.mjs`);
  const entryPoints = [fileURLToPath(new URL(path, from))];
  await build({
    entryPoints,
    outfile,
    bundle: true,
    packages: 'external',
    format: 'esm',
    target: 'node20',
    keepNames: true,
  });
  return pathToFileURL(outfile);
}
