import { Agent, request } from 'node:http';
import { text } from 'node:stream/consumers';
import { JobFailoverError } from 'rekindle';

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

  /** What may pass is a `JobFailoverError`, which the task's policy retries. Any other error is final. */
  #send(method: string, path: string, body: unknown, signal: AbortSignal): Promise<string> {
    return new Promise((resolve, reject) => {
      const call = request(new URL(path, this.#url), { method, agent: this.#pool, signal }, (response) => {
        const { statusCode = 0 } = response;
        if (statusCode === 200) return resolve(text(response));
        response.resume();
        const Failure = statusCode === 429 || statusCode >= 500 ? JobFailoverError : Error;
        reject(new Failure(`${method} ${path} answered ${statusCode}`));
      });
      call.on('error', (cause) => reject(new JobFailoverError(`${method} ${path} got no answer`, { cause })));
      call.end(JSON.stringify(body));
    });
  }
}
