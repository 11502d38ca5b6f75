import { mkdirSync, mkdtempSync, rmSync } from 'node:fs';
import { basename, join } from 'node:path';
import { fileURLToPath, pathToFileURL } from 'node:url';
import { build } from 'esbuild';
import type { Grid, GridEvent, GridOptions } from 'rekindle';
import { afterAll } from 'vitest';
import { testGrid } from '../support/grids.js';
import { startNatsServer } from '../support/nats-server.js';

/** Inside the package, so that a module there can import it by name. */
const SCRATCH = fileURLToPath(new URL('../../.cache/', import.meta.url));

/** A module as JavaScript, kept for one test file. Executors load it three times faster than TypeScript. */
export async function compiled(path: string, from: string): Promise<URL> {
  mkdirSync(SCRATCH, { recursive: true });
  const directory = mkdtempSync(join(SCRATCH, 'module-'));
  afterAll(() => rmSync(directory, { recursive: true }));
  const outfile = join(directory, `${basename(path, '.ts')}.mjs`);
  const entryPoints = [fileURLToPath(new URL(path, from))];
  await build({
    entryPoints,
    outfile,
    bundle: true,
    packages: 'external',
    format: 'esm',
    target: 'node20',
    keepNames: true,
  });
  return pathToFileURL(outfile);
}

/** One nats-server for a test file. Each grid on it has its own name and, by default, one node with one executor. */
export async function gridsServing(tasks: GridOptions['tasks'], serverOptions: { maxPayload?: number } = {}) {
  const server = await startNatsServer({ jetstream: false, ...serverOptions });
  let started = 0;
  return (options: GridOptions = {}) =>
    testGrid({ servers: server.url, grid: `grid-${++started}`, tasks, executors: 1, ...options });
}

/** A list that fills with the grid's events of one type. */
export function eventsOf(grid: Grid, type: GridEvent['type']): any[] {
  const events: GridEvent[] = [];
  grid.on(type, (event) => events.push(event));
  return events;
}
