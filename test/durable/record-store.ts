import { setTimeout } from 'node:timers/promises';
import { STORE_FORMAT_VERSION } from '@rekindle/protocol';
import { startGrid } from 'rekindle';
import { startNatsServer } from '../support/nats-server.js';
import { readEntries } from './raw-store.js';
import { recordingOf, saveRecording } from './recording.js';
import { Kiln, STORED_TASKS, Survey, stage, Tally } from './stored-tasks.js';

/* Records the store for a new format version: npx tsx test/durable/record-store.ts */

// Stack frames would put the paths of the recording machine in the fixture.
Error.stackTraceLimit = 0;
stage.recording = true;
const server = await startNatsServer();
const place = { servers: server.url, grid: 'recorded' };
const nodes = [{ name: 'a' }, { name: 'b' }];
const grid = await startGrid({
  ...place,
  tasks: STORED_TASKS,
  isolation: 'inline',
  nodes,
  concurrency: 8,
  drainTimeout: 0,
});
try {
  await grid.execute(Tally, 3, { id: 'finished' });
  await grid.execute(Survey, { sites: ['broken'] }, { id: 'failed', partialResults: false }).catch(() => {});
  const survey = grid.submit(Survey, { sites: ['north', 'broken', 'slow', 'south'] }, { id: 'survey 1' });
  const tally = grid.submit(Tally, 24, { id: 'tally' });
  grid.submit(Kiln, 21, { id: 'kiln' });
  const hasStalled = () =>
    survey.progress.completed + survey.progress.dropped === 3 &&
    survey.progress.moves === 1 &&
    tally.progress.completed === 18 &&
    stage.ran.includes('kiln fire');
  const deadline = AbortSignal.timeout(20_000);
  while (!hasStalled()) await setTimeout(100, undefined, { signal: deadline });
  saveRecording(STORE_FORMAT_VERSION, await readEntries(place));
  console.log(`Recorded ${recordingOf(STORE_FORMAT_VERSION).pathname}`);
} finally {
  await grid.stop();
  await server.stop();
}
