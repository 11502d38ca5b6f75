import type { Clock, GridSpis, Random, TaskDefinition } from '@rekindle/core';
import type { FromWorker, ToWorker } from '../ipc/worker-messages.js';
import type { RunningJob } from './running-job.js';

/** What a worker's code gets from the process, or the node, that it runs in. */
export interface WorkerHost {
  readonly tasks: ReadonlyMap<string, TaskDefinition>;
  readonly spis: GridSpis;
  /** Kinds of SPI that the node was given in code, which `spis` therefore lacks. */
  readonly missingSpis: readonly (keyof GridSpis)[];
  readonly turnstiles: Int32Array;
  readonly clock: Clock;
  readonly random: Random;
  send(message: FromWorker): void;
  /** Runs `callback` after the current run of synchronous jobs. */
  soon(callback: () => void): void;
  /** Marks `body`, and all that it sets off, as the work of `job`. */
  within<TValue>(job: RunningJob, body: () => TValue): TValue;
  subprocessesEnded(job: RunningJob): Promise<unknown>;
  exit(): void;
}

export interface Program {
  receive(message: ToWorker): void;
  /** Stands in for a kill where there is no process to end. */
  halt(): void;
}

export function announceReady(host: WorkerHost): void {
  const tasks = [...host.tasks.values()].map(({ name, version, durable = false }) => ({ name, version, durable }));
  host.send({ type: 'ready', tasks });
}
