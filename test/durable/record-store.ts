import { setTimeout } from 'node:timers/promises';
import { STORE_FORMAT_VERSION } from '@rekindle/protocol';
import { type GridOptions, startGrid } from 'rekindle';
import { startNatsServer } from '../support/nats-server.js';
import { startProxy } from '../support/proxy.js';
import { lastingKeys, readEntries } from './raw-store.js';
import { recordingOf, saveRecording } from './recording.js';
import { Ferry, Kiln, STORED_TASKS, Survey, stage, Tally } from './stored-tasks.js';

/* Records the store for a new format version: npx tsx test/durable/record-store.ts */

// Stack frames would put the paths of the recording machine in the fixture.
Error.stackTraceLimit = 0;
stage.recording = true;
const server = await startNatsServer();
const proxy = await startProxy(server);
const place = { servers: server.url, grid: 'recorded' };
const serving: GridOptions = { ...place, isolation: 'inline', concurrency: 8 };
const grid = await startGrid({
  ...serving,
  tasks: STORED_TASKS.filter((task) => task !== Ferry),
  nodes: [{ name: 'a' }, { name: 'b' }],
  drainTimeout: 0,
});

async function until(holds: () => boolean | Promise<boolean>) {
  const deadline = AbortSignal.timeout(20_000);
  while (!(await holds())) await setTimeout(20, undefined, { signal: deadline });
}

/** Leaves a draft whose owner is lost, an outcome that a node stored as it left, and a task that waits in the queue. */
async function strandFerries() {
  const dock = await startGrid({ ...serving, tasks: [Ferry], name: 'dock' });
  const owner = await startGrid({ ...place, servers: proxy.url });
  stage.onCrossing = () => {
    proxy.partition();
    void dock.stop();
  };
  owner.execute(Ferry, 'draft').catch(() => {});
  await until(async () => (await lastingKeys(place)).some((key) => key.startsWith('handover.')));
  await grid.submit(Ferry, 'queued', { id: 'ferry', detach: true, priority: 3 }).accepted;
}

try {
  await grid.execute(Tally, 3, { id: 'finished' });
  await grid.execute(Survey, { sites: ['broken'] }, { id: 'failed', partialResults: false }).catch(() => {});
  const survey = grid.submit(Survey, { sites: ['north', 'broken', 'slow', 'south'] }, { id: 'survey 1' });
  const tally = grid.submit(Tally, 24, { id: 'tally' });
  grid.submit(Kiln, 21, { id: 'kiln' });
  await until(
    () =>
      survey.progress.completed + survey.progress.dropped === 3 &&
      survey.progress.moves === 1 &&
      tally.progress.completed === 18 &&
      stage.ran.includes('kiln fire'),
  );
  await strandFerries();
  saveRecording(STORE_FORMAT_VERSION, await readEntries(place));
  console.log(`Recorded ${recordingOf(STORE_FORMAT_VERSION).pathname}`);
} finally {
  await server.stop();
}
// The grids are left as they are, since stopping one writes to the store.
process.exit();
