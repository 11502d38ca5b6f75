import { createHash } from 'node:crypto';
import { mkdtemp, rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { createActor, toPromise } from 'xstate';
import { exampleGrid } from '../example-grid.js';
import { orderMachine } from './order.js';

const grid = await exampleGrid({
  tasks: new URL('./tasks.ts', import.meta.url),
  attributes: { ffmpeg: true },
  // Rendering is heavy and leaks: one chunk at a time on each node, a capped heap, and a fresh process now and then.
  executors: 1,
  executorMemory: 512,
  recycleAfter: 10,
});
const storage = await mkdtemp(join(tmpdir(), 'video-'));
const scenes = Array.from({ length: 12 }, (_, index) => `scene ${index}`);

const order = createActor(orderMachine(grid), { input: { scenes, storage } });
order
  .select(({ context }) => context.chunksDone)
  .subscribe((done) => console.log(`${'█'.repeat(done).padEnd(scenes.length, '░')} ${done} of ${scenes.length}`));
process.once('SIGINT', () => order.send({ type: 'cancel' }));
await toPromise(order.start());

const { value, context } = order.getSnapshot();
console.log(`The order is ${value}`);
if (context.delivery) {
  const { video, history } = context.delivery;
  console.table(history.flatMap((attempts, chunk) => attempts.map((attempt) => ({ chunk, ...attempt }))));
  console.log(`${video.length} bytes, SHA-256 ${createHash('sha256').update(video).digest('hex')}`);
}
await grid.stop();
await rm(storage, { recursive: true });
if (context.error) throw context.error;
