import { Socket } from 'node:net';
import { createInterface } from 'node:readline';
import { workerData } from 'node:worker_threads';
import { shut, type Turnstile } from '../ipc/turnstiles.js';

/* A thread in each worker process. It stays responsive whatever the job on the main thread does. */

export interface WatchdogData {
  readonly fd: number;
  readonly turnstiles: Int32Array;
  readonly memoryMiB: number | undefined;
  readonly lastWords: string;
}

const MEMORY_CHECK_INTERVAL = 100;
/** Room for Node itself, and for garbage that the heap limit will collect. */
const MEMORY_ALLOWANCE_MIB = 192;

const { fd, turnstiles, memoryMiB, lastWords } = workerData as WatchdogData;
const node = new Socket({ fd });

function endProcessGroup(): void {
  process.kill(-process.pid, 'SIGKILL');
}

// The pipe closes when the node dies, however it dies.
createInterface(node)
  .on('close', endProcessGroup)
  .on('error', endProcessGroup)
  .on('line', (line) => {
    const [turnstile, size] = JSON.parse(line) as [Turnstile, number];
    node.write(`${shut(turnstiles, turnstile, size)}\n`);
  });

// Buffers live outside the heap, so its limit alone would not stop them.
if (memoryMiB !== undefined) {
  setInterval(() => {
    const usedMiB = process.memoryUsage.rss() / 2 ** 20;
    if (usedMiB > memoryMiB * 1.5 + MEMORY_ALLOWANCE_MIB) node.write(`${lastWords}\n`, endProcessGroup);
  }, MEMORY_CHECK_INTERVAL);
}
