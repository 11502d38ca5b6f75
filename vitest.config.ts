import { readFileSync } from 'node:fs';
import { availableParallelism } from 'node:os';
import { join } from 'node:path';
import { transform } from 'esbuild';
import { defineConfig, type Plugin } from 'vitest/config';
import { EvenLoad } from './test/support/file-order.js';

const root = import.meta.dirname;
const paths: Record<string, [string]> = JSON.parse(readFileSync(join(root, 'tsconfig.json'), 'utf8')).compilerOptions
  .paths;

/** Vite leaves standard decorators as they are, and Node cannot run them. */
const lowerDecorators: Plugin = {
  name: 'lower-decorators',
  enforce: 'pre',
  transform(source, id) {
    if (!id.endsWith('.ts') || !/(^|[=(]|export|return)\s*@\w/m.test(source)) return undefined;
    return transform(source, { loader: 'ts', target: 'node20', sourcemap: true, sourcefile: id });
  },
};

export default defineConfig({
  plugins: [lowerDecorators],
  resolve: {
    // The public names give what users get, the build; the workspace packages give their source.
    alias: [
      { find: /^rekindle$/, replacement: join(root, 'dist/index.js') },
      { find: /^rekindle\/testing$/, replacement: join(root, 'dist/testing.js') },
      ...Object.entries(paths).map(([find, [path]]) => ({ find, replacement: join(root, path) })),
    ],
  },
  test: {
    projects: [
      { extends: true, test: { name: 'unit', include: ['packages/*/src/**/*.test.ts'], isolate: false } },
      {
        extends: true,
        test: {
          name: 'grid',
          include: ['test/**/*.test.ts'],
          exclude: ['test/install/**'],
          setupFiles: ['test/support/setup.ts'],
          // These tests stay on loopback, and each of their many processes would parse the certificates as it starts.
          env: { NODE_EXTRA_CA_CERTS: '' },
        },
      },
      {
        extends: true,
        test: { name: 'install', include: ['test/install/*.test.ts'], setupFiles: ['test/support/setup.ts'] },
      },
    ],
    server: { deps: { external: [/\/dist\/[^/]+\.js$/] } },
    // At any moment about three files only wait, for a timeout, an outage or a slow link.
    maxWorkers: availableParallelism() + 3,
    sequence: { sequencer: EvenLoad },
    testTimeout: 60_000,
    hookTimeout: 60_000,
    expect: { poll: { timeout: 20_000, interval: 20 } },
  },
});
