import { type Dashboard, startDashboard } from '@rekindle/dashboard';
import type { GridFlags } from '../flags.js';
import { joinGrid } from '../grid-options.js';
import { print } from '../output.js';
import { stopSignal } from '../signals.js';

export interface DashboardFlags extends GridFlags {
  readonly host?: string;
  readonly port?: number;
  readonly dashboardToken?: string;
}

/** The dashboard is on the grid only while a page is open. It joins once now, so that a wrong server fails at once. */
export async function openDashboard(flags: DashboardFlags): Promise<Dashboard> {
  const { host, port, dashboardToken: token } = flags;
  await (await joinGrid(flags)).stop();
  return startDashboard({ connect: () => joinGrid(flags), host, port, token });
}

export async function dashboard(flags: DashboardFlags): Promise<void> {
  const page = await openDashboard(flags);
  const stopped = stopSignal();
  await print(page.url);
  await stopped;
  await page.close();
}
