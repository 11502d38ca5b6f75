import { type Grid, type GridOptions, startGrid } from 'rekindle';

/** Joins the grid at `REKINDLE_SERVER` if that is set, and otherwise starts an embedded one with these options. */
export function exampleGrid(embedded: GridOptions): Promise<Grid> {
  const servers = process.env.REKINDLE_SERVER;
  return startGrid(servers ? { servers } : embedded);
}
