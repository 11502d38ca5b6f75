import { spawnSync } from 'node:child_process';
import { accessSync, constants } from 'node:fs';
import { delimiter, join } from 'node:path';
import { fileURLToPath } from 'node:url';

export const root = fileURLToPath(new URL('../../..', import.meta.url));

/** A failure whose message says all there is to say, so it is shown without a stack. */
export class StepError extends Error {}

/**
 * Runs a program to its end and throws unless it succeeds. Its output goes to stderr, which leaves stdout
 * to commands such as `npm pack --json`.
 * @param {string} command
 * @param {string[]} args
 * @param {import('node:child_process').SpawnSyncOptions} [options]
 */
export function run(command, args, options) {
  const { status, signal, error, stdout } = spawnSync(command, args, { cwd: root, stdio: [0, 2, 2], ...options });
  if (status === 0) return String(stdout ?? '');
  throw new StepError(`${[command, ...args].join(' ')} failed: ${error?.message ?? signal ?? `exit code ${status}`}`);
}

/** @param {string} path A file under the root `node_modules`. */
export const installed = (path) => join(root, 'node_modules', path);

/** @param {string[]} args */
export const tsc = (...args) => run(process.execPath, [installed('typescript/bin/tsc'), ...args]);

/** @param {string} path */
export function isExecutable(path) {
  try {
    accessSync(path, constants.X_OK);
    return true;
  } catch {
    return false;
  }
}

/** @param {string} program */
export function findOnPath(program) {
  const file = process.platform === 'win32' ? `${program}.exe` : program;
  return (process.env.PATH ?? '')
    .split(delimiter)
    .map((directory) => join(directory, file))
    .find(isExecutable);
}

/**
 * Runs a script's steps, and turns a failed one into a message and an exit code.
 * @param {() => unknown} steps
 */
export async function script(steps) {
  try {
    await steps();
  } catch (error) {
    console.error(error instanceof StepError ? error.message : error);
    process.exitCode = 1;
  }
}
