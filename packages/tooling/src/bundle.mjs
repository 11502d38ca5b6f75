import { existsSync, readFileSync } from 'node:fs';
import { basename, join, relative, resolve } from 'node:path';
import { build } from 'esbuild';
import { root } from './shell.mjs';

/** The source behind each import that users write. */
export const PUBLIC_SOURCES = {
  rekindle: join(root, 'packages/runtime/src/public.ts'),
  'rekindle/testing': join(root, 'packages/testing/src/index.ts'),
};

const NODE_ENTRIES = {
  index: PUBLIC_SOURCES.rekindle,
  executor: 'packages/runtime/src/executor/main.ts',
  watchdog: 'packages/runtime/src/executor/watchdog.ts',
  cli: 'packages/cli/src/main.ts',
  testing: PUBLIC_SOURCES['rekindle/testing'],
};

const PAGE_ENTRIES = {
  'dashboard/main': 'packages/dashboard/src/page/main.ts',
  'dashboard/style': 'packages/dashboard/src/page/style.css',
  'dashboard/index': 'packages/dashboard/src/page/index.html',
};

/**
 * Bundles the product in memory. Gives each file's text by its path in `dist`, shared chunks first.
 * @param {{ skipMissing: boolean }} options
 */
export async function bundle({ skipMissing }) {
  /** @param {Record<string, string>} entries */
  const present = (entries) =>
    Object.fromEntries(Object.entries(entries).filter(([, path]) => !skipMissing || existsSync(resolve(root, path))));
  const { dependencies } = JSON.parse(readFileSync(join(root, 'package.json'), 'utf8'));
  const outdir = join(root, 'dist');
  const shared = /** @type {const} */ ({
    absWorkingDir: root,
    tsconfig: 'tsconfig.json',
    alias: PUBLIC_SOURCES,
    bundle: true,
    format: 'esm',
    outdir,
    write: false,
    logLevel: 'warning',
  });
  const results = await Promise.all([
    build({
      ...shared,
      entryPoints: present(NODE_ENTRIES),
      platform: 'node',
      target: 'node20',
      splitting: true,
      chunkNames: 'chunk-[hash]',
      external: Object.keys(dependencies),
    }),
    build({ ...shared, entryPoints: present(PAGE_ENTRIES), target: 'es2022', loader: { '.html': 'copy' } }),
  ]);
  /** @param {{ path: string }} file */
  const rank = ({ path }) => (basename(path).startsWith('chunk-') ? 0 : 1);
  const files = results.flatMap((result) => result.outputFiles).sort((a, b) => rank(a) - rank(b));
  const texts = new Map(files.map((file) => [relative(outdir, file.path), file.text]));
  const cli = texts.get('cli.js');
  if (cli && !cli.startsWith('#!')) texts.set('cli.js', `#!/usr/bin/env node\n${cli}`);
  return texts;
}
