import { Piscina } from 'piscina';
import { type Contestant, clientCalling, WORKERS } from './contestant.js';

const TASKS_A_THREAD = 200;

export const piscina: Contestant = {
  settings: `${WORKERS} threads, each sent ${TASKS_A_THREAD} tasks ahead; timing off; no failover`,
  async connect() {
    const pool = new Piscina({
      filename: new URL('./piscina-worker.mjs', import.meta.url).href,
      minThreads: WORKERS,
      maxThreads: WORKERS,
      concurrentTasksPerWorker: TASKS_A_THREAD,
      recordTiming: false,
    });
    return clientCalling((item) => pool.run(item));
  },
};
