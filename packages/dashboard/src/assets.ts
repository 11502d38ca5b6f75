import { readFile } from 'node:fs/promises';
import { createRequire } from 'node:module';
import { dirname, join } from 'node:path';
import type { Reply } from './access.js';

const FILES = [
  ['/', 'index.html', 'text/html'],
  ['/main.js', 'main.js', 'text/javascript'],
  ['/style.css', 'style.css', 'text/css'],
] as const;

/** The built page, by request path. No other file is ever served. */
export async function loadAssets(): Promise<Map<string, Reply>> {
  const root = dirname(createRequire(import.meta.url).resolve('rekindle/package.json'));
  const assets = new Map<string, Reply>();
  for (const [path, file, type] of FILES) {
    const body = await readFile(join(root, 'dist/dashboard', file));
    assets.set(path, { status: 200, body, headers: { 'content-type': `${type}; charset=utf-8` } });
  }
  return assets;
}
