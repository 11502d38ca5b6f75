import { setTimeout } from 'node:timers/promises';
import {
  alwaysFailover,
  GridTask,
  GridTaskDurable,
  GridTaskOptions,
  GridTaskSpis,
  type JobContext,
  type JobFailure,
} from 'rekindle';
import { mark } from '../support/trail.js';
import { digestOf, type Lot, type Receipt } from './tasks.js';

export const HARMS = ['crash', 'block', 'ignore its signal'] as const;
export type Harm = (typeof HARMS)[number];

/** The job of a `Crowd` that does harm. It comes once the others fill the large nodes. */
export const CULPRIT_INDEX = 300;
const JOB_MS = 400;

export interface CrowdInput extends Lot {
  readonly harm: Harm;
  /** The culprit records its executor here. */
  readonly trail: string;
}

function blockForEver(): never {
  for (;;) Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0);
}

/** Hundreds of jobs that wait side by side, and one more that harms their executor on each attempt. */
@GridTaskOptions({ jobTimeout: 3000, partialResults: true })
@GridTaskSpis({ failoverSpi: alwaysFailover({ maximumFailoverAttempts: 1 }) })
export class Crowd extends GridTask {
  split({ first, count, harm, trail }: CrowdInput) {
    const ids = Array.from({ length: count }, (_, at): number | object => first + at);
    return ids.toSpliced(CULPRIT_INDEX, 0, { harm, trail });
  }
  async execute(arg: number | CrowdInput, job: JobContext): Promise<Receipt> {
    if (typeof arg === 'number') return setTimeout(JOB_MS, [arg, digestOf(arg)], { signal: job.signal });
    if (arg.harm === 'ignore its signal') return new Promise(() => {});
    mark(arg.trail, job, 'harm');
    await setTimeout(JOB_MS / 4);
    if (arg.harm === 'crash') process.kill(process.pid, 'SIGKILL');
    return blockForEver();
  }
  reduce(receipts: Receipt[], failures: JobFailure[]) {
    return { receipts, failed: failures.map(({ index }) => index) };
  }
}

/** Submit it detached, so that its methods run in a coordinator. */
@GridTaskDurable()
export class HarmsCoordinator extends GridTask {
  split(harm: 'crash' | 'block') {
    if (harm === 'crash') process.kill(process.pid, 'SIGKILL');
    return [1];
  }
  execute(value: number) {
    return value;
  }
  reduce() {
    return blockForEver();
  }
}
