import { once } from 'node:events';
import type { AddressInfo } from 'node:net';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { exampleGrid } from '../example-grid.js';
import { videoService } from './service.js';

const { PORT = '8080', STORAGE = join(tmpdir(), 'videos') } = process.env;

const grid = await exampleGrid({
  tasks: new URL('./tasks.ts', import.meta.url),
  attributes: { ffmpeg: true },
  // Rendering is heavy and leaks: one chunk at a time on each node, and a fresh process now and then.
  executors: 1,
  recycleAfter: 10,
});
const server = videoService(grid, STORAGE).listen(Number(PORT), '127.0.0.1');
await once(server, 'listening');
console.log(`Listening on http://127.0.0.1:${(server.address() as AddressInfo).port}`);

await Promise.race([once(process, 'SIGINT'), once(process, 'SIGTERM')]);
await once(server.close(), 'close');
await grid.stop();
