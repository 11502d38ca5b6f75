import { GridTask, type JobContext, type JobResult } from 'rekindle';
import { gate, mark } from '../support/trail.js';

const hoard: unknown[] = [];

const CRASHES = {
  exit: () => process.exit(7),
  segfault: () => {
    process.kill(process.pid, 'SIGSEGV');
    for (;;);
  },
  SIGTERM: () => {
    process.kill(process.pid, 'SIGTERM');
    return new Promise(() => {});
  },
  spin: () => {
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

/** Skips the jobs that fail, and tells which failures `result` was shown. */
export class Skipping extends Tiny {
  failed: string[] = [];
  result({ error, index, cause }: JobResult) {
    if (!error) return 'WAIT';
    this.failed.push(`${index} ${cause}`);
    return 'SKIP';
  }
  reduce(values: unknown[]) {
    return { values, failed: this.failed };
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

const LEFTOVERS = {
  rejection: CRASHES['unhandled rejection'],
  'throwing timer': () =>
    setTimeout(() => {
      throw new Error('nobody caught this');
    }),
};

interface Untidiness {
  readonly trail: string;
  readonly leaves: keyof typeof LEFTOVERS;
}

/** Job 0 leaves work behind, which goes wrong when the gate opens. Job 1 runs until "release" opens. */
export class Untidy extends GridTask {
  split(input: Untidiness) {
    return [input, input];
  }
  async execute({ trail, leaves }: Untidiness, job: JobContext) {
    mark(trail, job);
    if (job.index === 0) void gate(trail).then<unknown>(LEFTOVERS[leaves]);
    else await gate(trail, 'release');
    return job.index;
  }
}
