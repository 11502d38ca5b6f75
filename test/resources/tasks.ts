import { execFile, execFileSync } from 'node:child_process';
import { setTimeout as sleep } from 'node:timers/promises';
import { promisify } from 'node:util';
import { GridTask, GridTaskDurable, GridTaskOptions, type JobContext } from 'rekindle';
import { gate, mark } from '../support/trail.js';

const buffers = (mib: number) => Array.from({ length: mib }, () => Buffer.alloc(2 ** 20, 1));
const doubles = () => Array(2 ** 17).fill(0.5);
const hog = (mib: number) => ['-e', `const kept = Buffer.alloc(${mib} * 2 ** 20, 1); setTimeout(() => kept, 20_000)`];

function spin(ms: number, step = () => {}) {
  for (const end = Date.now() + ms; Date.now() < end; ) step();
}

const USES = {
  buffers: (mib: number) => sleep(600, buffers(mib)),
  heap: (mib: number) => sleep(600, Array.from({ length: mib }, doubles)),
  'buffers, for good': (mib: number) => sleep(20_000, buffers(mib)),
  'heap, in a loop that never yields': (mib: number) => {
    const kept = Array.from({ length: mib }, doubles);
    spin(20_000, () => void kept.at(0));
  },
  'a subprocess': (mib: number) => promisify(execFile)(process.execPath, hog(mib)),
  'a grandchild, while it blocks': (mib: number) =>
    execFileSync('sh', ['-c', '"$0" "$@"; true', process.execPath, ...hog(mib)]),
  garbage: (mib: number) => {
    const kept: unknown[] = [];
    let at = 0;
    spin(1500, () => {
      kept[at++ % mib] = at % 2 ? doubles() : Buffer.alloc(2 ** 20, 1);
    });
  },
};

export type Use = keyof typeof USES;

export class Uses extends GridTask {
  split(jobs: [Use, number][]) {
    return jobs;
  }
  async execute([use, mib]: [Use, number], job: JobContext) {
    await USES[use](mib);
    return job.attempt;
  }
}

@GridTaskOptions({ resources: (_, attempt) => ({ memory: 100 * 4 ** (attempt - 1) }) })
export class Grows extends Uses {}

export class LoadsModel extends Uses {
  model: unknown;
  setup() {
    this.model = buffers(200);
  }
}

export interface Visit {
  trail: string;
  /** Computes for this long. Without it, it waits until the gate opens. */
  spinMs?: number;
}

export class Visits extends GridTask {
  split({ count, ...visit }: Visit & { count: number }) {
    return Array<Visit>(count).fill(visit);
  }
  async execute({ trail, spinMs }: Visit, job: JobContext) {
    mark(trail, job, 'start', spinMs ? 'computes' : 'waits');
    if (spinMs) spin(spinMs);
    else await gate(trail, 'gate', job.signal);
    mark(trail, job, 'end');
  }
}

export class Waits extends GridTask {
  split(count: number) {
    return Array(count).fill(50);
  }
  execute(ms: number) {
    return sleep(ms);
  }
}

@GridTaskDurable()
@GridTaskOptions({ resources: { gpu: 4 } })
export class NeedsFourGpus extends Waits {}

export class Computes extends Waits {
  override async execute(ms: number) {
    spin(ms);
  }
}

export class Shells extends Waits {
  override async execute() {
    await promisify(execFile)('sleep', ['5']);
  }
}
