import type { Clock, GridSpis, Random, TaskDefinition } from '@rekindle/core';
import type { OutcomeLog } from '../ipc/outcome-log.js';
import type { FromWorker, ToWorker } from '../ipc/worker-messages.js';
import type { RunningJob } from './running-job.js';

export interface JobSubprocesses {
  /** Resolves once every subprocess that the job started has ended. */
  ended(job: RunningJob): Promise<unknown>;
  /** Kills them, and any that it starts later. */
  kill(job: RunningJob): void;
}

/** Hears of the memory, in MiB, that running jobs have declared. */
export interface MemoryMeter {
  jobStarted(mib: number): void;
  jobEnded(mib: number): void;
}

/** What a worker's code gets from the process, or the node, that it runs in. */
export interface WorkerHost {
  readonly tasks: ReadonlyMap<string, TaskDefinition>;
  readonly spis: GridSpis;
  /** Kinds of SPI that the node was given in code, which `spis` therefore lacks. */
  readonly missingSpis: readonly (keyof GridSpis)[];
  readonly gates: Int32Array;
  /** Absent where there is no second thread to read it. */
  readonly outcomeLog?: OutcomeLog;
  readonly subprocesses: JobSubprocesses;
  /** These two are absent where there is no process to measure. */
  readonly meter?: MemoryMeter | undefined;
  /** Whether the process has done little but wait since the last call. */
  hasOnlyWaited?(): boolean;
  readonly clock: Clock;
  readonly random: Random;
  /** `sent` is called once the message would survive the death of this process. */
  send(message: FromWorker, sent?: () => void): void;
  /** Runs `callback` after the current run of synchronous jobs. */
  soon(callback: () => void): void;
  /** Marks `body`, and all that it sets off, as the work of `job`. */
  within<TValue>(job: RunningJob, body: () => TValue): TValue;
  exit(): void;
}

export interface Program {
  receive(message: ToWorker): void;
  /** Stands in for a kill where there is no process to end. */
  halt(): void;
}

export function announceReady(host: WorkerHost): void {
  const tasks = [...host.tasks.values()].map(({ name, version, durable = false, taskClass }) => ({
    name,
    version,
    durable,
    hasSetup: 'setup' in taskClass.prototype,
  }));
  host.send({ type: 'ready', tasks });
}
