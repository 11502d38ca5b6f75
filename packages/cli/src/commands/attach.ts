import { allowUnknownTypes } from 'rekindle';
import type { GridFlags } from '../flags.js';
import { follow } from '../follow.js';
import { withGrid } from '../grid-options.js';
import { say } from '../status-line.js';

export function attach(id: string, flags: GridFlags): Promise<void> {
  allowUnknownTypes();
  return withGrid(flags, async (grid) => {
    const signal = await follow(grid, await grid.attach(id));
    if (signal) say(`Task ${id} goes on. To end it, use "rekindle cancel".`);
  });
}
