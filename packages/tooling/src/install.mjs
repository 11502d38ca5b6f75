import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { installed, root, run } from './shell.mjs';

export const PNPM = 'pnpm@10.34.9';

/** Installs the workspace, unless what is installed already matches the lockfile. */
export function install() {
  const record = installed('.pnpm/lock.yaml');
  if (existsSync(record) && readFileSync(record).equals(readFileSync(join(root, 'pnpm-lock.yaml')))) return;
  console.error('Installing dependencies…');
  // Errors only: pnpm warns that it cannot link the rekindle command, which is not built yet.
  const flags = ['--frozen-lockfile', '--prod=false', '--config.confirmModulesPurge=false', '--loglevel=error'];
  run('npx', ['--yes', PNPM, 'install', ...flags], {
    // pnpm runs `prepare`, which would build a second time.
    env: { ...process.env, REKINDLE_SKIP_PREPARE: '1' },
    shell: process.platform === 'win32',
  });
}
