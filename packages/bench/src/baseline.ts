import { cpSync, existsSync, mkdirSync, mkdtempSync, rmSync, symlinkSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { root } from '@rekindle/tooling';
import { InvalidArgumentError } from 'commander';

const SOURCE = join(root, 'packages/bench/src');

/**
 * Copies the benchmark to a folder in which `rekindle` means the build of another checkout, so that both run the same
 * workloads. Gives that folder, which goes when this process ends.
 */
export function copyFor(checkout: string): string {
  if (!existsSync(join(checkout, 'dist/index.js')))
    throw new InvalidArgumentError(`${checkout} has no build of Rekindle. Run "npm run build" there first.`);
  const cache = join(root, 'packages/bench/.cache');
  mkdirSync(cache, { recursive: true });
  const copy = mkdtempSync(join(cache, 'baseline-'));
  process.on('exit', () => rmSync(copy, { recursive: true }));
  cpSync(SOURCE, copy, { recursive: true });
  writeFileSync(join(copy, 'package.json'), '{ "type": "module" }');
  mkdirSync(join(copy, 'node_modules'));
  symlinkSync(checkout, join(copy, 'node_modules/rekindle'), 'junction');
  symlinkSync(join(checkout, 'node_modules/xstate'), join(copy, 'node_modules/xstate'), 'junction');
  return copy;
}
