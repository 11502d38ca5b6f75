import type { Overrun, WatchdogAnswer, WatchdogQuestion } from './watchdog-messages.js';
import type { FromWorker, ToWorker, WorkerRole } from './worker-messages.js';

/** A process that has loaded the task module, or a stand-in for one on the node's own thread. */
export interface Worker {
  readonly pid: number | undefined;
  send(message: ToWorker): void;
  /** Works while the worker is blocked. */
  ask(question: WatchdogQuestion, answered: (answer: WatchdogAnswer) => void): void;
  /** Ends it and its subprocesses. `exited` follows. */
  kill(): void;
}

/** A worker was ended for its jobs' overrun, or since all workers together were too large. */
export type MemoryEnd = Overrun | 'crowded';

export interface WorkerListener {
  received(message: FromWorker): void;
  /** Comes after its last message. `how` completes "the executor …". */
  exited(how: string, memory?: MemoryEnd): void;
}

export type SpawnWorker = (role: WorkerRole, listener: WorkerListener) => Worker;
