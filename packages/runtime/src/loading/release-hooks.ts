import { fileURLToPath } from 'node:url';
import { checkRelease, type Release } from './release.js';

/* Node's module hooks, which refuse a file that is imported after it has changed. */

let release: Release = {};

export function initialize(data: Release): void {
  release = data;
}

export function load<TContext, TLoaded>(
  url: string,
  context: TContext,
  nextLoad: (url: string, context: TContext) => TLoaded,
): TLoaded {
  if (url.startsWith('file:')) checkRelease(release, [fileURLToPath(url)]);
  return nextLoad(url, context);
}
