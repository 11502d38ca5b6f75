import { setTimeout } from 'node:timers/promises';
import { GridTask, GridTaskDurable, type JobContext } from 'rekindle';
import { gate, mark } from '../support/trail.js';

export interface Step {
  trail: string;
  tag: string;
  /** Without it, the job waits for the trail's gate. */
  ms?: number;
  padding?: Uint8Array;
}

/** Finer than a mark's own time, and the same in every process. */
const now = () => Number(process.hrtime.bigint()) / 1e6;

export class Steps extends GridTask {
  async execute({ trail, tag, ms }: Step, job: JobContext) {
    const from = now();
    mark(trail, job, 'start', { tag, from });
    try {
      await (ms === undefined ? gate(trail, 'gate', job.signal) : setTimeout(ms, undefined, { signal: job.signal }));
      return job.attempt;
    } finally {
      mark(trail, job, 'end', { tag, from, to: now() });
    }
  }
}

@GridTaskDurable()
export class StoredSteps extends Steps {}
