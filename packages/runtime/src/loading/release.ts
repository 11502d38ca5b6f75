import { createHash } from 'node:crypto';
import { readFileSync } from 'node:fs';
import { GridError, hasCode, JobFailoverError } from '@rekindle/core';

/** The code that a node serves: a digest of each file, by path, as it was when the node started. */
export type Release = Readonly<Record<string, string>>;

function digestOf(path: string): string {
  try {
    return createHash('sha256').update(readFileSync(path)).digest('base64');
  } catch (error) {
    if ((error as NodeJS.ErrnoException).code === 'ENOENT') return 'absent';
    throw error;
  }
}

export function releaseOf(paths: readonly string[]): Release {
  return Object.fromEntries(paths.map((path) => [path, digestOf(path)]));
}

/** Throws if one of these files is part of the release and has changed. */
export function checkRelease(release: Release, paths: readonly string[] = Object.keys(release)): void {
  const changed = paths.find((path) => Object.hasOwn(release, path) && digestOf(path) !== release[path]);
  if (changed === undefined) return;
  const error = new GridError(
    'MODULE_FAILED',
    `${changed} has changed since this node started, and a node serves only one release. Restart the node. ` +
      'To deploy under a running node, put each release in a folder of its own.',
  );
  // A job whose own import meets this is not at fault, and another node may be able to run it.
  throw Object.assign(error, { requestsFailover: true });
}

export function isReleaseChange(error: unknown): boolean {
  return hasCode(error, 'MODULE_FAILED') && error instanceof JobFailoverError;
}
