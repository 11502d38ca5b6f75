import { existsSync, mkdirSync, readdirSync, readFileSync, renameSync, statSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';

/**
 * The paths, relative to `directory`, of the files at any depth in it.
 * @param {string} directory
 */
export function filesUnder(directory) {
  if (!existsSync(directory)) return [];
  return readdirSync(directory, { recursive: true, encoding: 'utf8' }).filter((path) =>
    statSync(join(directory, path), { throwIfNoEntry: false })?.isFile(),
  );
}

export const UNFINISHED = '.unfinished';

/**
 * Replaces a file in one step, so that a reader sees the old text or the new and never a part.
 * @param {string} path
 * @param {string} text
 */
export function replaceFile(path, text) {
  if (existsSync(path) && readFileSync(path, 'utf8') === text) return;
  mkdirSync(dirname(path), { recursive: true });
  const draft = `${path}.${process.pid}${UNFINISHED}`;
  writeFileSync(draft, text, { mode: text.startsWith('#!') ? 0o755 : 0o644 });
  renameSync(draft, path);
}
