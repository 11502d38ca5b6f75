import { once } from 'node:events';
import { mkdtemp, rm, writeFile } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { setTimeout } from 'node:timers/promises';
import { fileURLToPath } from 'node:url';
import { startNatsServer } from '@rekindle/tooling';
import { startGrid } from 'rekindle';
import { API_LIMIT, MockServices, sampleCsv } from '../backfill/mock-services.js';
import { startNodeProcess, startProcess } from '../node-process.js';

/* Three backfills, from two programs, share one API's allowance while a node is killed. */

const TASKS = new URL('../backfill/tasks.ts', import.meta.url);
const BACKFILL = fileURLToPath(new URL('../backfill/main.ts', import.meta.url));
const ROWS = 5000;
const START_TIMEOUT = 60_000;

const scratch = await mkdtemp(join(tmpdir(), 'shared-api-'));
const files = ['north', 'south', 'west'].map((region) => join(scratch, `${region}.csv`));
await Promise.all(files.map((file) => writeFile(file, sampleCsv(ROWS))));

const services = new MockServices();
process.env.SERVICES_URL = await services.start();
const server = await startNatsServer();
const nodes = ['node-1', 'node-2'].map((name) => startNodeProcess(TASKS, name, server.url, '--concurrency', '8'));
const nodesEnded = Promise.all(nodes.map((node) => once(node, 'exit')));
const grid = await startGrid({ servers: server.url });
try {
  await grid.waitForNodes(nodes.length, { timeout: START_TIMEOUT });
  const programs = [files.slice(0, 2), files.slice(2)].map((own) =>
    startProcess(['--import', import.meta.resolve('tsx'), BACKFILL, ...own], { REKINDLE_SERVER: server.url }),
  );
  const programsEnded = Promise.all(programs.map((program) => once(program, 'exit')));

  // In the middle of a second's worth of calls.
  while (services.calls.total < 2.1 * API_LIMIT && programs.some(({ exitCode }) => exitCode === null))
    await setTimeout(5);
  nodes[0]?.kill('SIGKILL');
  console.log(`Killed node-1 after ${services.calls.total} calls`);

  const failed = (await programsEnded).some(([code]) => code !== 0);
  const { total, throttled, mostInASecond } = services.calls;
  console.log(`The API had ${total} calls, at most ${mostInASecond} in a second, and answered ${throttled} with 429`);
  process.exitCode = Number(failed || throttled > 0);
} finally {
  await grid.stop();
  for (const node of nodes) node.kill('SIGTERM');
  await nodesEnded;
  await server.stop();
  services.stop();
  await rm(scratch, { recursive: true });
}
