import { join, relative } from 'node:path';
import { fileURLToPath, pathToFileURL } from 'node:url';
import { replaceFile, root } from '@rekindle/tooling';
import { build } from 'esbuild';

/** Inside the package, so that a module there can import it by name. */
const FOLDER = join(root, '.cache/compiled');

/** A module as JavaScript. A process loads it three times faster than TypeScript. */
export async function compiled(path: string, from: string): Promise<URL> {
  const source = fileURLToPath(new URL(path, from));
  const { outputFiles } = await build({
    entryPoints: [source],
    write: false,
    bundle: true,
    packages: 'external',
    format: 'esm',
    target: 'node20',
    keepNames: true,
  });
  const file = join(FOLDER, relative(root, source).replace(/\.ts$/, '.mjs'));
  replaceFile(file, outputFiles[0].text);
  return pathToFileURL(file);
}
