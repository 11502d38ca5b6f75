import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { installed, root, run } from './shell.mjs';

const PNPM = 'pnpm@10.34.9';

/** Installs the workspace, unless what is installed already matches the lockfile. */
export function install() {
  const record = installed('.pnpm/lock.yaml');
  if (existsSync(record) && readFileSync(record).equals(readFileSync(join(root, 'pnpm-lock.yaml')))) return;
  run('npx', ['--yes', PNPM, 'install', '--frozen-lockfile', '--prod=false', '--config.confirmModulesPurge=false'], {
    // pnpm runs `prepare`, which would build a second time.
    env: { ...process.env, REKINDLE_SKIP_PREPARE: '1' },
    shell: process.platform === 'win32',
  });
}
