import { readFileSync } from 'node:fs';
import { availableParallelism } from 'node:os';
import { join } from 'node:path';
import { transform } from 'esbuild';
import { defineConfig, defineProject, mergeConfig, type Plugin, type TestUserConfig } from 'vitest/config';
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

const shared = defineProject({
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
    server: { deps: { external: [/\/dist\/[^/]+\.js$/] } },
    testTimeout: 60_000,
    hookTimeout: 60_000,
    expect: { poll: { timeout: 20_000, interval: 20 } },
  },
});

const project = (test: TestUserConfig) => mergeConfig(shared, { test });
const setupFiles = ['test/support/setup.ts'];

export default defineConfig({
  test: {
    projects: [
      project({ name: 'unit', include: ['packages/*/src/**/*.test.ts'], isolate: false }),
      project({
        name: 'grid',
        include: ['test/**/*.test.ts'],
        exclude: ['test/install/**'],
        setupFiles,
        // These tests stay on loopback, and each of their many processes would parse the certificates as it starts.
        env: { NODE_EXTRA_CA_CERTS: '' },
      }),
      project({ name: 'install', include: ['test/install/*.test.ts'], setupFiles }),
    ],
    // At any moment about three files only wait, for a timeout, an outage or a slow link.
    maxWorkers: availableParallelism() + 3,
    sequence: { sequencer: EvenLoad },
  },
});
