import { mkdirSync, mkdtempSync, realpathSync, rmSync, symlinkSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { root } from '@rekindle/tooling';
import { onTestFinished } from 'vitest';

export const TASKS = fileURLToPath(new URL('./fixtures/tasks.ts', import.meta.url));

export const INLINE = ['--isolation', 'inline'];
export const ONE_EXECUTOR = ['--nodes', '1', '--executors', '1'];

/** A user's project with Rekindle installed. Gives its folder. */
export function newProject(files: Record<string, string | Uint8Array>): string {
  const folder = realpathSync(mkdtempSync(join(tmpdir(), 'rekindle-project-')));
  onTestFinished(() => rmSync(folder, { recursive: true, force: true }));
  mkdirSync(join(folder, 'node_modules'));
  symlinkSync(root, join(folder, 'node_modules/rekindle'), 'junction');
  for (const [name, content] of Object.entries({ 'package.json': '{"type":"module"}', ...files })) {
    writeFileSync(join(folder, name), content);
  }
  return folder;
}

/** The source of a module whose task `One` gives the value of `expression`, in which `input` and `job` are known. */
export function moduleGiving(expression: string, preamble = ''): string {
  return `import { GridTask } from 'rekindle';
${preamble}
export class One extends GridTask {
  split(input) { return [input]; }
  execute(input, job) { return ${expression}; }
  reduce([value]) { return value; }
}`;
}
