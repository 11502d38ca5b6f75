import { GridTask, type JobContext } from 'rekindle';
import { gate, mark } from '../support/trail.js';

const hoard: unknown[] = [];

const CRASHES = {
  exit: () => process.exit(7),
  segfault: () => {
    process.kill(process.pid, 'SIGSEGV');
    for (;;);
  },
  'heap overflow': () => {
    for (;;) hoard.push(Buffer.alloc(2 ** 19, hoard.length).toString('hex'));
  },
  'off-heap overflow': () => {
    // Bounded, so that a cap that does not work fails the test and not the machine.
    while (hoard.length < 32) hoard.push(Buffer.alloc(2 ** 24, 1));
    return new Promise(() => {});
  },
  'unhandled rejection': () => void Promise.reject(new Error('nobody caught this')),
};

export type Crash = keyof typeof CRASHES;

/** Gives each job's index, except for the culprit. */
export class Tiny extends GridTask {
  *split({ count, culprit, crash }: { count: number; culprit?: number; crash?: Crash }) {
    for (let index = 0; index < count; index++) yield index === culprit ? crash : undefined;
  }
  execute(crash: Crash | undefined, job: JobContext) {
    return crash ? CRASHES[crash]() : job.index;
  }
}

/** Job 2 crashes once the gate opens. The first attempts of the others are still running then. */
export class SideBySide extends GridTask {
  split(input: { trail: string; crash: Crash }) {
    return [input, input, input, input];
  }
  async execute({ trail, crash }: { trail: string; crash: Crash }, job: JobContext) {
    mark(trail, job);
    if (job.index === 2) return gate(trail).then(CRASHES[crash]);
    if (job.attempt === 1) await gate(trail, 'never');
    return job.index;
  }
}

/** Job 0 forgets to await a promise, which rejects once job 1 is running in the same executor. */
export class ForgetsToAwait extends GridTask {
  split(trail: string) {
    return [trail, trail];
  }
  async execute(trail: string, job: JobContext) {
    mark(trail, job);
    if (job.index === 0) void gate(trail).then(CRASHES['unhandled rejection']);
    else if (job.attempt === 1) await gate(trail, 'never');
    return job.index;
  }
}
