import { open } from 'node:fs/promises';
import {
  backoffFailover,
  GridTask,
  GridTaskDurable,
  GridTaskName,
  GridTaskOptions,
  GridTaskSpis,
  GridTaskVersion,
  type JobContext,
  type JobFailure,
} from 'rekindle';
import { Client, type Customer } from './client.js';

interface Totals {
  readonly stored: number;
  readonly malformed: string[];
}

function parse(row: string): Customer | undefined {
  const [, id, email] = /^(\d+),([^,@\s]+@[^,@\s]+)$/.exec(row) ?? [];
  return id && email ? { id, email } : undefined;
}

@GridTaskName('backfill')
// Stored in JetStream, so it outlives its caller. A deploy may take it over as long as the version stays.
@GridTaskDurable()
@GridTaskVersion(1)
// Any error is retried, unless the API has refused the rows themselves.
@GridTaskSpis({
  failoverSpi: backoffFailover({ maximumFailoverAttempts: 12, initialDelay: 50, retryOn: ({ code }) => code !== 400 }),
})
// All backfills together, from whichever process, keep to the API's 50 a second. A few are left over, since
// the limit counts starts, and requests can bunch up on the way.
@GridTaskOptions({ rateLimit: { key: 'enrichment-api', jobs: 47, per: 1000 } })
// A batch that fails for good is listed and the rest go on, up to a point. The window bounds what is held in memory.
@GridTaskOptions({ partialResults: true, maxFailedJobs: 20, window: 100, jobTimeout: 60_000 })
export class Backfill extends GridTask {
  private client!: Client;

  /** Reads only as fast as the nodes work. Every node must see the same file, since any may take the task over. */
  async *split({ csv, batchSize }: { csv: string; batchSize: number }) {
    const file = await open(csv);
    try {
      let batch: string[] = [];
      for await (const row of file.readLines()) {
        if (batch.push(row) < batchSize) continue;
        yield batch;
        batch = [];
      }
      if (batch.length > 0) yield batch;
    } finally {
      await file.close();
    }
  }

  /** Once in each executor, for all the jobs that it runs side by side. */
  setup() {
    const url = process.env.SERVICES_URL;
    if (!url) throw new Error('Set SERVICES_URL on the node to the address of the API and the database.');
    this.client = new Client(url);
  }

  teardown() {
    this.client.close();
  }

  async execute(rows: string[], job: JobContext): Promise<Totals> {
    const customers = rows.flatMap((row) => parse(row) ?? []);
    const records = await this.client.enrich(customers, job.signal);
    // The id is the same on every attempt, so a job that runs twice overwrites its own records.
    await this.client.upsert(job.id, records, job.signal);
    return { stored: customers.length, malformed: rows.filter((row) => !parse(row)) };
  }

  initial(): Totals {
    return { stored: 0, malformed: [] };
  }

  fold(totals: Totals, batch: Totals): Totals {
    return { stored: totals.stored + batch.stored, malformed: totals.malformed.concat(batch.malformed) };
  }

  finish(totals: Totals, failures: JobFailure<string[]>[]) {
    return { ...totals, toResubmit: failures.flatMap(({ arg }) => arg) };
  }
}

/** A small interactive task. It takes turns with the backfill, with nothing to configure. */
@GridTaskName('check-rows')
export class CheckRows extends GridTask {
  execute(row: string) {
    return parse(row) !== undefined;
  }
}
