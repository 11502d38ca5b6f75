import { Socket } from 'node:net';
import { createInterface } from 'node:readline';
import { workerData } from 'node:worker_threads';
import { OutcomeLog } from '../ipc/outcome-log.js';
import { answerFrom, type WatchdogQuestion } from '../ipc/watchdog-messages.js';
import { residentCap } from './memory-cap.js';

/* A thread in each worker process. It stays responsive whatever the job on the main thread does. */

export interface WatchdogData {
  readonly fd: number;
  readonly gates: Int32Array;
  readonly threadHolder: Int32Array;
  readonly outcomes: SharedArrayBuffer;
  readonly memoryMiB: number | undefined;
  /** Set in a metered executor. */
  readonly budget: Float64Array | undefined;
  readonly lastWords: string;
}

const MEMORY_CHECK_INTERVAL = 100;

const { fd, gates, threadHolder, outcomes, memoryMiB, budget, lastWords } = workerData as WatchdogData;
const memory = { gates, threadHolder, outcomeLog: new OutcomeLog(outcomes) };
const node = new Socket({ fd });

function endProcessGroup(): void {
  process.kill(-process.pid, 'SIGKILL');
}

// The pipe closes when the node dies, however it dies.
createInterface(node)
  .on('close', endProcessGroup)
  .on('error', endProcessGroup)
  .on('line', (line) => {
    const answer = answerFrom(memory, JSON.parse(line) as WatchdogQuestion);
    node.write(`${JSON.stringify(answer)}\n`);
  });

if (budget) {
  const { awaitOverrun } = await import('./budget-watch.js');
  void awaitOverrun(budget).then((overrun) => node.write(`${lastWords} ${JSON.stringify(overrun)}\n`, endProcessGroup));
}

// Buffers live outside the heap, so its limit alone would not stop them.
if (memoryMiB !== undefined) {
  setInterval(() => {
    const usedMiB = process.memoryUsage.rss() / 2 ** 20;
    if (usedMiB > residentCap(memoryMiB)) node.write(`${lastWords}\n`, endProcessGroup);
  }, MEMORY_CHECK_INTERVAL);
}
