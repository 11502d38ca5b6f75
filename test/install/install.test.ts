import { cpSync, existsSync, mkdtempSync, readdirSync, rmSync, symlinkSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { basename, join, relative } from 'node:path';
import { pathToFileURL } from 'node:url';
import { afterAll, beforeAll, describe, expect, test } from 'vitest';
import { CLEAN, compile, ROOT, writeFiles } from '../types/compiler.js';
import { examplesIn } from '../types/markdown.js';
import { INSTALL_TIMEOUT, run } from './commands.js';
import { describePnpm, describeToolchains, installWithPnpm } from './toolchains.js';

const SUM_OF_SQUARES = '333833500';

const scratch = mkdtempSync(join(tmpdir(), 'rekindle-install-'));
const repository = join(scratch, 'repository');

/** Building replaces dist, which other tests are running from, so it happens in a copy of the working tree. */
async function copyWorkingTree(): Promise<void> {
  const unversioned = /^(node_modules|dist|\.git|\.cache)$/;
  cpSync(ROOT, repository, { recursive: true, filter: (path) => !unversioned.test(basename(relative(ROOT, path))) });
  const identity = ['-c', 'user.name=test', '-c', 'user.email=test@example.invalid', '-c', 'commit.gpgsign=false'];
  await run(repository, 'git', 'init');
  await run(repository, 'git', 'add', '.');
  await run(repository, 'git', ...identity, 'commit', '--no-verify', '-m', 'Copy the working tree');
}

async function pack(): Promise<string> {
  // As in a checkout that has been set up. The git install is the one that starts from nothing.
  symlinkSync(join(ROOT, 'node_modules'), join(repository, 'node_modules'), 'junction');
  const [{ filename }] = JSON.parse(await run(repository, 'npm', 'pack', '--json'));
  return join(repository, filename);
}

async function install(name: string, ...packages: string[]): Promise<void> {
  const project = join(scratch, name);
  writeFiles(project, [['package.json', '{ "type": "module" }'], ...examplesIn('README.md').slice(0, 2)]);
  await run(project, 'npm', 'install', ...packages, '@types/node@20');
}

beforeAll(async () => {
  await copyWorkingTree();
  await Promise.all([
    install('git', `git+${pathToFileURL(repository)}`),
    pack().then((tarball) =>
      Promise.all([install('tarball', tarball, 'jest@30'), installWithPnpm(join(scratch, 'pnpm'), tarball)]),
    ),
  ]);
}, INSTALL_TIMEOUT);

afterAll(() => rmSync(scratch, { recursive: true, force: true }));

describe.each([
  ['a packed tarball', 'tarball'],
  ['a git URL', 'git'],
])('installed into an empty project from %s', (_, name) => {
  const project = join(scratch, name);
  const installed = join(project, 'node_modules/rekindle');

  test("the README's first example runs", async () => {
    expect(await run(project, 'npx', 'tsx', 'main.ts')).toBe(SUM_OF_SQUARES);
  });

  test("the README's first example type-checks", async () => {
    expect(await compile(project, ['main.ts'])).toEqual(CLEAN);
  });

  test('the command runs its task with no build step, in a CommonJS project too', async () => {
    const commonJs = join(project, 'commonjs');
    writeFiles(commonJs, [['package.json', '{}'], ...examplesIn('README.md').slice(0, 1)]);
    const args = ['run', 'commonjs/squares.ts', 'squares', '--input', '1000', '--nodes', '1', '--executors', '1'];
    expect(await run(project, 'npx', '--no', 'rekindle', ...args)).toBe(SUM_OF_SQUARES);
  });

  test('the package holds its build and no sources', () => {
    expect(readdirSync(installed).filter((entry) => !/\.md$|^LICENSE/.test(entry))).toEqual(['dist', 'package.json']);
    expect(existsSync(join(installed, 'dist/testing.js'))).toBe(true);
  });
});

describeToolchains(join(scratch, 'tarball'));
describePnpm(join(scratch, 'pnpm'));
