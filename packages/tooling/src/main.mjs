// What the root package's scripts run. It starts before anything is installed, so it imports only Node's modules.
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { existsSync } from 'node:fs';
import { constants } from 'node:os';
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { findChromium } from './browser.mjs';
import { install } from './install.mjs';
import { findNatsServer, unpackNatsServer } from './nats-binary.mjs';
import { installed, root, run, StepError, script, tsc } from './shell.mjs';

/** @param {string[]} args */
const build = (...args) => run(process.execPath, [join(root, 'packages/tooling/src/build.mjs'), ...args]);

/**
 * Runs Node in the foreground, passes signals on, and takes its exit code.
 * @param {string[]} args
 */
async function handOver(...args) {
  const child = spawn(process.execPath, args, { cwd: root, stdio: 'inherit' });
  // A terminal sends Ctrl-C to the child itself; this process only has to outlast it.
  process.on('SIGINT', () => process.stdin.isTTY || child.kill('SIGINT'));
  process.on('SIGTERM', () => child.kill('SIGTERM'));
  const [code, signal] = await once(child, 'exit');
  process.exitCode = code ?? 128 + constants.signals[/** @type {NodeJS.Signals} */ (signal)];
}

/** @param {string} entry */
function program(entry) {
  return (/** @type {string[]} */ args) => {
    build('--fast');
    return handOver('--import', pathToFileURL(installed('tsx/dist/loader.mjs')).href, entry, ...args);
  };
}

/** @type {Record<string, (args: string[]) => unknown>} */
const COMMANDS = {
  build: (args) => build(...args),
  test(args) {
    process.env.NATS_SERVER_BIN = findNatsServer();
    try {
      process.env.CHROMIUM_BIN = findChromium();
    } catch (error) {
      // All other tests can still run.
      console.error(/** @type {Error} */ (error).message);
    }
    build();
    return handOver(installed('vitest/vitest.mjs'), 'run', ...args);
  },
  lint: (args) => handOver(installed('@biomejs/biome/bin/biome'), 'check', '--error-on-warnings', ...args),
  typecheck() {
    tsc('-p', 'tsconfig.json');
    tsc('-p', 'packages/tooling/tsconfig.page.json');
  },
  async imports() {
    const { violationsUnder } = await import('./imports.mjs');
    const violations = violationsUnder(join(root, 'packages'));
    if (violations.length > 0) throw new StepError(violations.join('\n'));
  },
  unused() {
    build();
    run(process.execPath, [installed('knip/bin/knip.js')]);
    run(process.execPath, [installed('publint/src/cli.js'), '--strict', '--pack', 'npm']);
  },
  'nats-server': ([release]) => console.log(release ? unpackNatsServer(release) : findNatsServer()),
  demo: program('packages/examples/src/demo/main.ts'),
  chaos: program('test/chaos/main.ts'),
  async simulate(args) {
    const { bundleSimulator } = await import('./bundle.mjs');
    return handOver(await bundleSimulator(), ...args);
  },
  bench: program('packages/bench/src/main.ts'),
};

function prepare() {
  if (process.env.REKINDLE_SKIP_PREPARE) return;
  // For an install from git, npm has already fetched the build's tools, and the build needs no workspace links.
  if (!existsSync(installed('esbuild'))) install();
  build();
}

await script(() => {
  const [name = '', ...args] = process.argv.slice(2);
  if (name === 'prepare') return prepare();
  const command = COMMANDS[name];
  if (!command) throw new StepError(`Unknown command "${name}". Use one of: ${Object.keys(COMMANDS).join(', ')}.`);
  install();
  return command(args);
});
