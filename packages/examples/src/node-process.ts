import { type ChildProcess, spawn } from 'node:child_process';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { root } from '@rekindle/tooling';

/** Runs Node with these arguments, until this process ends at the latest. */
export function startProcess(args: string[], added: Record<string, string> = {}): ChildProcess {
  // Settings that are meant for the user's own grid must not reach this one.
  const env = Object.fromEntries(Object.entries(process.env).filter(([key]) => !key.startsWith('REKINDLE_')));
  const child = spawn(process.execPath, args, { env: { ...env, ...added }, stdio: ['ignore', 'inherit', 'inherit'] });
  process.on('exit', () => child.kill('SIGKILL'));
  return child;
}

export function startNodeProcess(tasks: URL, name: string, server: string, ...more: string[]): ChildProcess {
  const flags = ['--server', server, '--name', name, '--executors', '1', '--log-level', 'error', ...more];
  return startProcess([join(root, 'dist/cli.js'), 'node', fileURLToPath(tasks), ...flags]);
}
