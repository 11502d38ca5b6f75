import { mkdtemp, rm, writeFile } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join, resolve } from 'node:path';
import { exampleGrid } from '../example-grid.js';
import { API_LIMIT, MockServices, sampleCsv } from './mock-services.js';
import { Backfill, CheckRows } from './tasks.js';

const scratch = await mkdtemp(join(tmpdir(), 'backfill-'));
const [ownCsv] = process.argv.slice(2);
const csv = resolve(ownCsv ?? join(scratch, 'customers.csv'));
if (!ownCsv) await writeFile(csv, sampleCsv(10_000));

const services = new MockServices();
process.env.SERVICES_URL ??= await services.start();

// The jobs mostly wait for the network, so one process can run many.
const grid = await exampleGrid({ tasks: new URL('./tasks.ts', import.meta.url), executors: 1, concurrency: 16 });
try {
  // With the file as its id, running this again joins the backfill instead of starting another.
  const backfill = grid.submit(Backfill, { csv, batchSize: 50 }, { id: csv, maxConcurrentJobs: API_LIMIT });
  await backfill.accepted;
  console.log('The backfill is stored');
  console.log('Meanwhile, a small task:', await grid.execute(CheckRows, ['1,a@example.com', '2,b', '3,c@example.com']));

  const { stored, malformed, toResubmit } = await backfill.result;
  console.log(`${stored} rows stored, ${malformed.length} malformed, ${toResubmit.length} to resubmit`);
  for (const row of malformed) console.log(`  malformed: ${JSON.stringify(row)}`);
  for (const row of toResubmit) console.log(`  resubmit: ${JSON.stringify(row)}`);
} finally {
  await grid.stop();
  services.stop();
  await rm(scratch, { recursive: true });
}
