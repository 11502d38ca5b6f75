import { readFileSync } from 'node:fs';
import { basename, join, relative } from 'node:path';
import { build, transform } from 'esbuild';
import { root } from './shell.mjs';

/** The source behind each import that users write. */
export const PUBLIC_SOURCES = {
  rekindle: join(root, 'packages/runtime/src/public.ts'),
  'rekindle/testing': join(root, 'packages/testing/src/index.ts'),
};

const NODE_ENTRIES = {
  index: PUBLIC_SOURCES.rekindle,
  executor: 'packages/runtime/src/worker/main.ts',
  watchdog: 'packages/runtime/src/worker/watchdog.ts',
  'release-hooks': 'packages/runtime/src/loading/release-hooks.ts',
  cli: 'packages/cli/src/main.ts',
  testing: PUBLIC_SOURCES['rekindle/testing'],
};

const PAGE_ENTRIES = {
  'dashboard/main': 'packages/dashboard/src/page/main.ts',
  'dashboard/style': 'packages/dashboard/src/page/style.css',
  'dashboard/index': 'packages/dashboard/src/page/index.html',
};

const { dependencies, peerDependencies } = JSON.parse(readFileSync(join(root, 'package.json'), 'utf8'));
const outdir = join(root, 'dist');
const shared = /** @type {const} */ ({
  absWorkingDir: root,
  tsconfig: 'tsconfig.json',
  alias: PUBLIC_SOURCES,
  bundle: true,
  format: 'esm',
  logLevel: 'warning',
});
const forNode = /** @type {const} */ ({
  ...shared,
  platform: 'node',
  target: 'node20',
  external: Object.keys({ ...dependencies, ...peerDependencies }),
});

const split = /** @type {const} */ ({ ...forNode, splitting: true, chunkNames: 'chunk-[hash]', write: false });

/** The simulator runs half as fast again from one file as through tsx. Gives that file's path. */
export async function bundleSimulator() {
  const outfile = join(root, '.cache/simulator.mjs');
  await build({ ...forNode, entryPoints: ['packages/testing/src/simulator/main.ts'], outfile });
  return outfile;
}

/** In `dist/cjs`, this stands for a file in `dist`, where the worker's entry points are. A bundle may have no `__dirname`. */
const OWN_URL = `const ownUrl = typeof __dirname === 'string' ? require('node:url').pathToFileURL(__dirname).href : undefined;`;

/**
 * The two public entries for loaders that cannot `require` an ES module, such as Jest's. esbuild splits only
 * ES modules, so they are split first and then converted, and share their chunks.
 * @returns {Promise<{ path: string, text: string }[]>}
 */
async function commonJsFiles() {
  const folder = join(outdir, 'cjs');
  const { index, testing } = NODE_ENTRIES;
  const { outputFiles } = await build({ ...split, entryPoints: { index, testing }, outdir: folder });
  const converted = outputFiles.map(async ({ path, text }) => {
    const { code } = await transform(text, {
      format: 'cjs',
      platform: 'node',
      supported: { 'dynamic-import': false },
      define: { 'import.meta.url': 'ownUrl', 'import.meta.isCommonJs': 'true' },
      banner: `'use strict';${text.includes('import.meta.url') ? `\n${OWN_URL}` : ''}`,
    });
    return { path, text: code };
  });
  return [{ path: join(folder, 'package.json'), text: '{ "type": "commonjs" }\n' }, ...(await Promise.all(converted))];
}

/** Bundles the product in memory. Gives each file's text by its path in `dist`, shared chunks first. */
export async function bundle() {
  const results = await Promise.all([
    build({ ...split, entryPoints: NODE_ENTRIES, outdir }),
    commonJsFiles().then((outputFiles) => ({ outputFiles })),
    build({
      ...shared,
      entryPoints: PAGE_ENTRIES,
      target: 'es2022',
      loader: { '.html': 'copy' },
      outdir,
      write: false,
    }),
  ]);
  /** @param {{ path: string }} file */
  const rank = ({ path }) => (basename(path).startsWith('chunk-') ? 0 : 1);
  const files = results.flatMap((result) => result.outputFiles).sort((a, b) => rank(a) - rank(b));
  const texts = new Map(files.map((file) => [relative(outdir, file.path), file.text]));
  const cli = texts.get('cli.js');
  if (cli && !cli.startsWith('#!')) texts.set('cli.js', `#!/usr/bin/env node\n${cli}`);
  return texts;
}
