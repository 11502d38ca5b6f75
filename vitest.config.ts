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
const setup = 'test/support/setup.ts';
const givingWay = [setup, 'test/support/low-priority.ts'];
/** For tests that stay on loopback. Each of their many processes would parse the certificates as it starts. */
const env = { NODE_EXTRA_CA_CERTS: '' };

/** Each of these has a process of its own, and goes before the others when the cores are busy. */
const APART = [
  // They put bounds on real time.
  'test/faults/{slow-links,node-death}.test.ts',
  'test/ports/nats-{outages,slow-store}.test.ts',
  'test/limits/faults.test.ts',
  'test/examples/backfill.test.ts',
  // They change or measure their process, or make it large.
  'test/tracing/spans.test.ts',
  'test/testing/simulator.test.ts',
  'test/jobs/neighbours.test.ts',
  'test/data/{large-payloads,back-pressure}.test.ts',
];

export default defineConfig({
  test: {
    projects: [
      project({ name: 'unit', include: ['packages/*/src/**/*.test.ts'], isolate: false, env }),
      project({
        name: 'grid',
        include: ['test/**/*.test.ts'],
        exclude: ['test/install/**', ...APART],
        isolate: false,
        setupFiles: givingWay,
        env,
      }),
      project({ name: 'apart', include: APART, setupFiles: [setup], env }),
      project({ name: 'install', include: ['test/install/*.test.ts'], setupFiles: givingWay }),
    ],
    // At any moment about three files only wait, for a timeout, an outage or a slow link.
    maxWorkers: availableParallelism() + 3,
    sequence: { sequencer: EvenLoad },
  },
});
