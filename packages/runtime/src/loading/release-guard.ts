import Module from 'node:module';
import { pathToFileURL } from 'node:url';
import { ownFile } from './own-files.js';
import { checkRelease, type Release } from './release.js';
import { initialize, load } from './release-hooks.js';

/** Runs `loadModules` only on the release's own files, and holds to them whatever is required or imported later. */
export async function withinRelease<TLoaded>(
  release: Release,
  hasLateImports: boolean,
  loadModules: () => Promise<TLoaded>,
): Promise<TLoaded> {
  checkRelease(release);
  // Again, since a deploy may have begun in the meantime.
  const loaded = await loadModules().finally(() => checkRelease(release));
  guardRequire(release);
  if (hasLateImports) guardImport(release);
  return loaded;
}

function guardRequire(release: Release): void {
  const prototype = Module.prototype as Module & { load(path: string): void };
  const loadFile = prototype.load;
  prototype.load = function (path) {
    checkRelease(release, [path]);
    loadFile.call(this, path);
  };
}

function guardImport(release: Release): void {
  // Node 20 has only `register`, which costs a thread, and which later versions deprecate.
  const { registerHooks } = Module as { registerHooks?(hooks: object): void };
  initialize(release);
  if (registerHooks) registerHooks({ load });
  else Module.register(pathToFileURL(ownFile('release-hooks.js', 'run jobs')), { data: release });
}
