import { existsSync } from 'node:fs';
import { dirname, join, resolve } from 'node:path';
import { GridError, messageOf } from '@rekindle/core';
import { createFilesMatcher, findTsconfig, parseTsconfig, type TsConfigResult } from 'get-tsconfig';

/** How a user chooses tsx's tsconfig, and the only way to give one to its CommonJS hooks. */
export const TSCONFIG_VARIABLE = 'TSX_TSCONFIG_PATH';

export function isTypeScript(path: string): boolean {
  return /\.[cm]?tsx?$/.test(path);
}

/** The tsconfig that an editor would choose: the nearest that includes the module, itself or by a reference. */
export function tsconfigOf(module: string): TsConfigResult | undefined {
  const chosen = process.env[TSCONFIG_VARIABLE];
  if (chosen) return read(resolve(chosen));
  let nearest: TsConfigResult | undefined;
  for (let path = findTsconfig(dirname(module)); path; path = above(path)) {
    const tsconfig = read(path);
    const including = includingProject(tsconfig, module, new Set());
    if (including) return including;
    nearest ??= tsconfig;
  }
  return nearest;
}

function read(path: string): TsConfigResult {
  try {
    return { path, config: parseTsconfig(path) };
  } catch (cause) {
    const fix = `Correct it, or name another in ${TSCONFIG_VARIABLE}.`;
    throw new GridError('MODULE_FAILED', `Cannot read ${path} (${messageOf(cause)}). ${fix}`, { cause });
  }
}

function above(path: string): string | undefined {
  const parent = dirname(dirname(path));
  return parent === dirname(path) ? undefined : findTsconfig(parent);
}

function includingProject(tsconfig: TsConfigResult, module: string, seen: Set<string>): TsConfigResult | undefined {
  if (createFilesMatcher(tsconfig)(module)) return tsconfig;
  seen.add(tsconfig.path);
  for (const reference of tsconfig.config.references ?? []) {
    const target = resolve(dirname(tsconfig.path), reference.path);
    const path = target.endsWith('.json') ? target : join(target, 'tsconfig.json');
    const including = !seen.has(path) && existsSync(path) && includingProject(read(path), module, seen);
    if (including) return including;
  }
  return undefined;
}
