import { setTimeout } from 'node:timers/promises';
import { GridTask, type JobContext, JobFailoverError } from 'rekindle';
import { gate, mark } from '../support/trail.js';

export const MARKUP = '<img src=x onerror="document.title=1"></script><b>bold';

/** Two quick jobs, then six that wait for the gate. */
export class Held extends GridTask {
  split(trail: string) {
    return Array.from({ length: 8 }, () => trail);
  }
  async execute(trail: string, job: JobContext) {
    if (job.index < 2) return;
    mark(trail, job);
    await gate(trail, 'gate', job.signal);
  }
}

export class Stubborn extends GridTask {
  split() {
    return [1];
  }
  execute() {
    throw new JobFailoverError(MARKUP);
  }
}

export class Naps extends GridTask {
  map(count: number, nodes: any[]) {
    return Array.from({ length: count }, () => ({ arg: 100, node: nodes[0] }));
  }
  execute(ms: number) {
    return setTimeout(ms);
  }
}

/** Its last job waits for the gate, so that the task is sure to be seen running. */
export class Million extends GridTask {
  *split(trail: string) {
    for (let index = 1; index < 1_000_000; index++) yield 0;
    yield trail;
  }
  execute(trail: string | number) {
    return typeof trail === 'string' ? gate(trail) : undefined;
  }
  initial() {
    return 0;
  }
  fold(count: number) {
    return count + 1;
  }
}
