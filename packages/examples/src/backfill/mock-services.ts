import { once } from 'node:events';
import { createServer, type IncomingMessage } from 'node:http';
import { text } from 'node:stream/consumers';
import { setTimeout } from 'node:timers/promises';
import type { Customer } from './client.js';

/** Calls in any second. */
export const API_LIMIT = 50;

/** Rows of `id,email`. Seven in 10,000 are malformed. */
export function sampleCsv(rows: number): string {
  const row = (id: number) => (id % 1400 === 0 ? `${id},no address\n` : `${id},user${id}@example.com\n`);
  return Array.from({ length: rows }, (_, index) => row(index + 1)).join('');
}

/** Stands in for a database, and for an API that throttles callers past its limit and fails every tenth call. */
export class MockServices {
  /** Of the API, in ms. */
  latency = 5;
  /** The API answers 400 to a batch that holds one of these ids. */
  readonly refusedIds = new Set<string>();
  readonly calls = { total: 0, throttled: 0, failed: 0, refused: 0, mostInASecond: 0 };
  #lastSecond: number[] = [];
  readonly #batches = new Map<string | undefined, Customer[]>();
  readonly #server = createServer((request, response) => {
    this.#answer(request).then(
      ({ status, body }) =>
        response.writeHead(status, status === 429 ? { 'retry-after': '1' } : {}).end(JSON.stringify(body)),
      () => response.writeHead(400).end(),
    );
  });

  get records(): Customer[] {
    return [...this.#batches.values()].flat();
  }

  /** Gives its URL. */
  async start(): Promise<string> {
    await once(this.#server.listen(0, '127.0.0.1'), 'listening');
    const address = this.#server.address();
    return `http://127.0.0.1:${typeof address === 'object' && address?.port}`;
  }

  stop(): void {
    this.#server.close().closeAllConnections();
  }

  async #answer(request: IncomingMessage): Promise<{ status: number; body?: unknown }> {
    const customers: Customer[] = JSON.parse(await text(request));
    if (request.url === '/enrich') return this.#enrich(customers);
    this.#batches.set(request.url, customers);
    return { status: 200 };
  }

  async #enrich(customers: Customer[]) {
    const { calls } = this;
    const now = performance.now();
    this.#lastSecond = [...this.#lastSecond.filter((time) => now - time < 1000), now];
    calls.mostInASecond = Math.max(calls.mostInASecond, this.#lastSecond.length);
    const fails = ++calls.total % 10 === 0;
    if (this.#lastSecond.length > API_LIMIT) {
      calls.throttled++;
      return { status: 429 };
    }
    await setTimeout(this.latency);
    if (fails) {
      calls.failed++;
      return { status: 503 };
    }
    if (customers.some(({ id }) => this.refusedIds.has(id))) {
      calls.refused++;
      return { status: 400 };
    }
    return { status: 200, body: customers.map((customer) => ({ ...customer, company: customer.email.split('@')[1] })) };
  }
}
