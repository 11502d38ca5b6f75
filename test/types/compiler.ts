import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { onTestFinished } from 'vitest';
import { startProcess } from '../support/processes.js';

export const ROOT = fileURLToPath(new URL('../..', import.meta.url));

/** A folder inside this package, so that `rekindle` resolves in it as it does for users. */
export function scratchFolder(): string {
  mkdirSync(join(ROOT, '.cache'), { recursive: true });
  const folder = mkdtempSync(join(ROOT, '.cache', 'project-'));
  onTestFinished(() => rmSync(folder, { recursive: true, force: true }));
  return folder;
}

export function writeFiles(folder: string, files: Iterable<readonly [path: string, text: string]>): void {
  for (const [path, text] of files) {
    mkdirSync(dirname(join(folder, path)), { recursive: true });
    writeFileSync(join(folder, path), text);
  }
}

const USER_OPTIONS = {
  target: 'ES2022',
  lib: ['ES2023'],
  module: 'NodeNext',
  types: ['node'],
  strict: true,
  skipLibCheck: true,
  noEmit: true,
};

export const CLEAN = { code: 0, problems: '' };

/** Runs tsc in `folder` as a strict user's project would, against the built declarations. */
export async function compile(folder: string, include: string[], options: object = {}) {
  const project = { compilerOptions: { ...USER_OPTIONS, ...options }, include };
  writeFiles(folder, [['tsconfig.json', JSON.stringify(project)]]);
  const tsc = join(ROOT, 'node_modules/typescript/bin/tsc');
  const { code, stdout, stderr } = await startProcess([tsc, '--pretty', 'false'], { cwd: folder }).exited;
  return { code, problems: stdout + stderr };
}
