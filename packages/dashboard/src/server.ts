import { once } from 'node:events';
import { createServer, type IncomingMessage, type ServerResponse } from 'node:http';
import { type AddressInfo, isIPv6 } from 'node:net';
import { type Grid, GridError, jobMachine } from 'rekindle';
import { intercept, isLoopback, type Reply } from './access.js';
import { loadAssets } from './assets.js';
import { serverSentEvent } from './audience.js';
import { Lookups } from './lookups.js';
import { type GridSource, SharedGrid } from './shared-grid.js';
import { statechartOf } from './statechart.js';
import { Watcher } from './watcher.js';

export type DashboardOptions = {
  /** Default: `127.0.0.1`. Any address but loopback needs a `token`. */
  readonly host?: string | undefined;
  /** Default: a free one. */
  readonly port?: number | undefined;
  readonly token?: string | undefined;
} & (
  | {
      /** Stays the caller's to stop. Like any member, it exchanges heartbeats even while nobody watches. */
      readonly grid: Grid;
    }
  | {
      /** Called when a first page opens. The grid is stopped when the last one closes. */
      readonly connect: () => Promise<Grid>;
    }
);

export interface Dashboard {
  /** Includes the token, if there is one. */
  readonly url: string;
  close(): Promise<void>;
}

const HEADERS = {
  'content-type': 'text/plain; charset=utf-8',
  'cache-control': 'no-store',
  'content-security-policy': [
    "default-src 'none'",
    "script-src 'self'",
    "style-src 'self'",
    "connect-src 'self'",
    'img-src data:',
    "base-uri 'none'",
    "form-action 'none'",
    "frame-ancestors 'none'",
    "require-trusted-types-for 'script'",
    'trusted-types lit-html',
  ].join('; '),
  'cross-origin-resource-policy': 'same-origin',
  'referrer-policy': 'no-referrer',
  'x-content-type-options': 'nosniff',
};

const LOOPBACK_OF_WILDCARD: Record<string, string> = { '0.0.0.0': '127.0.0.1', '::': '::1' };

function sourceOf(options: DashboardOptions): GridSource {
  if ('connect' in options) return { open: options.connect, release: (grid) => grid.stop() };
  return { open: async () => options.grid, release: async () => {} };
}

function checkExposure(host: string, token: string | undefined): void {
  if (token === '') throw new GridError('INVALID_OPTION', 'The dashboard token is empty. Give a long random one.');
  if (token !== undefined || isLoopback(host)) return;
  throw new GridError(
    'INVALID_OPTION',
    `On "${host}" other machines can reach the dashboard, so it needs a token. Give --dashboard-token, or leave out --host.`,
  );
}

/** Serves the live, read-only page of a grid. */
export async function startDashboard(options: DashboardOptions): Promise<Dashboard> {
  const { port = 0, token } = options;
  const host = (options.host ?? '127.0.0.1').toLowerCase();
  checkExposure(host, token);
  const assets = await loadAssets();
  const chart = serverSentEvent('chart', statechartOf(jobMachine));
  const grid = new SharedGrid(sourceOf(options));
  const watcher = new Watcher(grid, Date.now);
  const lookups = new Lookups(grid, Date.now);

  function stream(response: ServerResponse): Reply | undefined {
    if (watcher.audience.isFull) return { status: 503, body: 'Too many pages are open. Close one.' };
    response.writeHead(200, { ...HEADERS, 'content-type': 'text/event-stream', 'x-accel-buffering': 'no' });
    response.write(chart);
    watcher.admit(response);
    return undefined;
  }

  async function route(request: IncomingMessage, response: ServerResponse): Promise<Reply | undefined> {
    const [path = '', ...search] = (request.url ?? '').split('?');
    const query = new URLSearchParams(search.join('?'));
    const refusal = intercept(request, query, { host, token });
    if (refusal) return refusal;
    if (path === '/events') return stream(response);
    // A page cannot see why its stream was refused, so it asks here.
    if (path === '/status') return { status: 200, body: watcher.audience.isFull ? 'full' : 'open' };
    const id = query.get('id');
    if (path === '/task' && id) return lookups.task(id, query.get('run') || undefined);
    return assets.get(path) ?? { status: 404, body: 'There is no such page.' };
  }

  const server = createServer(async (request, response) => {
    const reply = await route(request, response);
    if (reply) response.writeHead(reply.status, { ...HEADERS, ...reply.headers }).end(reply.body);
  });
  try {
    await once(server.listen(port, host), 'listening');
  } catch (cause) {
    const message = `The dashboard cannot listen on ${host}, port ${port} (${(cause as Error).message}). Choose another --port or --host.`;
    throw new GridError('INVALID_OPTION', message, { cause });
  }

  const shown = LOOPBACK_OF_WILDCARD[host] ?? host;
  const url = new URL(`http://${isIPv6(shown) ? `[${shown}]` : shown}:${(server.address() as AddressInfo).port}`);
  if (token !== undefined) url.searchParams.set('token', token);
  return {
    url: url.href,
    async close() {
      const closed = new Promise((resolve) => server.close(resolve));
      server.closeAllConnections();
      await Promise.all([closed, watcher.close(), grid.idle()]);
    },
  };
}
