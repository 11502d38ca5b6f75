/* What the testing package builds on. Users get `public.ts`. */

export { resolveOptions } from './grid/resolve-options.js';
export { type GridWiring, openGrid } from './grid/running-grid.js';
export type { Surroundings } from './peer/surroundings.js';
