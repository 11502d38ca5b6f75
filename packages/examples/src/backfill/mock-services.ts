import { once } from 'node:events';
import { createServer, type IncomingMessage } from 'node:http';
import { text } from 'node:stream/consumers';
import { setTimeout } from 'node:timers/promises';
import type { Customer } from './client.js';

export const API_LIMIT = 4;

/** Rows of `id,email`. Seven in 10,000 are malformed. */
export function sampleCsv(rows: number): string {
  const row = (id: number) => (id % 1400 === 0 ? `${id},no address\n` : `${id},user${id}@example.com\n`);
  return Array.from({ length: rows }, (_, index) => row(index + 1)).join('');
}

/** Stands in for a database, and for an API that allows four calls at a time and throttles every tenth. */
export class MockServices {
  /** Of the API, in ms. */
  latency = 5;
  /** The API answers 400 to a batch that holds one of these ids. */
  readonly refusedIds = new Set<string>();
  readonly calls = { total: 0, throttled: 0, refused: 0, mostAtOnce: 0 };
  #atOnce = 0;
  readonly #batches = new Map<string | undefined, Customer[]>();
  readonly #server = createServer((request, response) => {
    this.#answer(request).then(
      ({ status, body }) => response.writeHead(status).end(JSON.stringify(body)),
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
    calls.mostAtOnce = Math.max(calls.mostAtOnce, ++this.#atOnce);
    const throttled = ++calls.total % 10 === 0 || this.#atOnce > API_LIMIT;
    await setTimeout(this.latency);
    this.#atOnce--;
    if (throttled) {
      calls.throttled++;
      return { status: 429 };
    }
    if (customers.some(({ id }) => this.refusedIds.has(id))) {
      calls.refused++;
      return { status: 400 };
    }
    return { status: 200, body: customers.map((customer) => ({ ...customer, company: customer.email.split('@')[1] })) };
  }
}
