import { Agent, request } from 'node:http';
import { text } from 'node:stream/consumers';

export interface Customer {
  readonly id: string;
  readonly email: string;
}

/** A pool of connections to the enrichment API and the database. */
export class Client {
  readonly #pool = new Agent({ keepAlive: true });
  readonly #url: string;

  constructor(url: string) {
    this.#url = url;
  }

  async enrich(customers: Customer[], signal: AbortSignal): Promise<unknown> {
    return JSON.parse(await this.#send('POST', '/enrich', customers, signal));
  }

  async upsert(key: string, records: unknown, signal: AbortSignal): Promise<void> {
    await this.#send('PUT', `/batches/${encodeURIComponent(key)}`, records, signal);
  }

  close(): void {
    this.#pool.destroy();
  }

  #send(method: string, path: string, body: unknown, signal: AbortSignal): Promise<string> {
    return new Promise((resolve, reject) => {
      const call = request(new URL(path, this.#url), { method, agent: this.#pool, signal }, (response) => {
        const { statusCode, headers } = response;
        if (statusCode === 200) return resolve(text(response));
        response.resume();
        // A retryAfter holds back this job, and all others that share its limit.
        const details = { code: statusCode, retryAfter: 1000 * Number(headers['retry-after'] ?? 0) };
        reject(Object.assign(new Error(`${method} ${path} answered ${statusCode}`), details));
      });
      call.on('error', reject);
      call.end(JSON.stringify(body));
    });
  }
}
