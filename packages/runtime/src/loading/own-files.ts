import { existsSync, readFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import { dirname, join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { GridError } from '@rekindle/core';

/** The package's `dist`, or `undefined` if a bundler has copied this code into an application. */
export function findOwnFolder(): string | undefined {
  const url: string | undefined = import.meta.url;
  if (!url) return undefined;
  const folder = dirname(fileURLToPath(url));
  const manifest = join(folder, '../package.json');
  return existsSync(manifest) && /"name":\s*"rekindle"/.test(readFileSync(manifest, 'utf8')) ? folder : undefined;
}

/** The path of a file in the package's `dist`. `purpose` completes "cannot …". */
export function ownFile(name: string, purpose: string): string {
  return join(ownFolder(purpose), name);
}

function ownFolder(purpose: string): string {
  const folder = findOwnFolder();
  if (folder) return folder;
  throw new GridError(
    'MODULE_FAILED',
    `Rekindle has been bundled into this application, so it cannot ${purpose}. ` +
      'Keep it external, as with "esbuild --external:rekindle", and install it beside the bundle.',
  );
}

/** For the compilers, which have files of their own and do not work from inside a bundle. */
export async function importUnbundled<TModule>(name: string, purpose: string): Promise<TModule> {
  ownFolder(purpose);
  // A bundler leaves a computed name alone.
  return import(/* @vite-ignore */ /* webpackIgnore: true */ name);
}

/** The same for a CommonJS package. To import one, Node 20 scans its source, which costs more than loading it. */
export function requireUnbundled<TModule>(name: string, purpose: string): TModule {
  return createRequire(ownFile('index.js', purpose))(name);
}

let borrowers = 0;

/**
 * In an ES module bundle, the CommonJS packages that we use fail to load Node's own modules unless a `require`
 * is in scope. This lends them one while they load.
 */
export async function withRequire<TResult>(load: () => Promise<TResult>): Promise<TResult> {
  if (findOwnFolder() || (borrowers === 0 && 'require' in globalThis)) return load();
  if (borrowers++ === 0) Reflect.set(globalThis, 'require', createRequire(process.execPath));
  try {
    return await load();
  } finally {
    if (--borrowers === 0) Reflect.deleteProperty(globalThis, 'require');
  }
}
