import { mkdtemp, rm, writeFile } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { basename, join, resolve } from 'node:path';
import { exampleGrid } from '../example-grid.js';
import { MockServices, sampleCsv } from './mock-services.js';
import { Backfill, CheckRows } from './tasks.js';

const scratch = await mkdtemp(join(tmpdir(), 'backfill-'));
const given = process.argv.slice(2);
const sample = join(scratch, 'customers.csv');
const files = given.length > 0 ? given.map((file) => resolve(file)) : [sample];
if (given.length === 0) await writeFile(sample, sampleCsv(10_000));

const services = new MockServices();
process.env.SERVICES_URL ??= await services.start();

// The jobs mostly wait for the network, so one process can run many.
const grid = await exampleGrid({ tasks: new URL('./tasks.ts', import.meta.url), executors: 1, concurrency: 16 });
try {
  // With the file as its id, running this again joins the backfill instead of starting another.
  const backfills = files.map((csv) => grid.submit(Backfill, { csv, batchSize: 50 }, { id: csv }));
  await Promise.all(backfills.map(({ accepted }) => accepted));
  console.log('Meanwhile, a small task:', await grid.map(CheckRows, ['1,a@example.com', '2,b', '3,c@example.com']));

  for (const { id, result } of backfills) {
    const { stored, malformed, toResubmit } = await result;
    console.log(
      `${basename(id)}: ${stored} rows stored, ${malformed.length} malformed, ${toResubmit.length} to resubmit`,
    );
    for (const row of malformed) console.log(`  malformed: ${JSON.stringify(row)}`);
    for (const row of toResubmit) console.log(`  resubmit: ${JSON.stringify(row)}`);
  }
} finally {
  await grid.stop();
  services.stop();
  await rm(scratch, { recursive: true });
}
