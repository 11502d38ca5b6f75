import type { Grid, GridEvent, GridOptions } from 'rekindle';
import { testGrid } from '../support/grids.js';
import { startNatsServer } from '../support/nats-server.js';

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
