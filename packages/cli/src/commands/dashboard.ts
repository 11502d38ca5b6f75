import { type Dashboard, startDashboard } from '@rekindle/dashboard';
import type { Grid } from 'rekindle';
import type { GridFlags } from '../flags.js';
import { withGrid } from '../grid-options.js';
import { print } from '../output.js';
import { stopSignal } from '../signals.js';

export interface DashboardFlags extends GridFlags {
  readonly host?: string;
  readonly port?: number;
  readonly dashboardToken?: string;
}

export function openDashboard(grid: Grid, { host, port, dashboardToken: token }: DashboardFlags): Promise<Dashboard> {
  return startDashboard({ grid, host, port, token });
}

export function dashboard(flags: DashboardFlags): Promise<void> {
  return withGrid(flags, async (grid) => {
    const stopped = stopSignal();
    const page = await openDashboard(grid, flags);
    await print(page.url);
    await stopped;
    await page.close();
  });
}
