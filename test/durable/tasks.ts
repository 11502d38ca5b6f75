import { GridTask, GridTaskDurable, GridTaskOptions, GridTaskSpis, type JobContext, JobFailoverError } from 'rekindle';
import { gate, mark } from '../support/trail.js';

export interface Plan {
  trail: string;
  count: number;
  /** The jobs from each of these indexes on wait for the gate of that name. */
  holds?: number[];
}

export interface Step {
  trail: string;
  /** From 1. */
  n: number;
  hold: number | undefined;
}

export function stepsOf({ trail, count, holds = [] }: Plan): Step[] {
  return Array.from({ length: count }, (_, at) => ({ trail, n: at + 1, hold: holds.findLast((from) => from <= at) }));
}

export async function takeStep({ trail, n, hold }: Step, job: JobContext): Promise<number> {
  mark(trail, job);
  if (hold !== undefined) await gate(trail, String(hold), job.signal);
  return n;
}

export const upTo = (count: number) => Array.from({ length: count }, (_, at) => at + 1);
export const sumTo = (count: number) => (count * (count + 1)) / 2;

/** Its output is `upTo(count)`, in which a lost, doubled or misplaced value shows. */
@GridTaskDurable()
export class Numbers extends GridTask {
  split(plan: Plan): Iterable<Step> | AsyncIterable<Step> {
    return stepsOf(plan);
  }

  execute(step: Step, job: JobContext): Promise<unknown> {
    return takeStep(step, job);
  }
}

@GridTaskSpis({ failoverSpi: 'never' })
export class NeverMoved extends Numbers {}

/** Selects a policy that only `config.ts` has, and needs it once, for its last job. */
@GridTaskSpis({ failoverSpi: 'witnessed' })
export class Witnessed extends Numbers {
  override async execute(step: Step, job: JobContext) {
    const n = await takeStep(step, job);
    if (step.hold !== undefined && job.attempt === 1) throw new JobFailoverError('Once more.');
    return n;
  }
}

export interface Padded {
  n: number;
  padding: string;
}

/** A base for `fold` tasks, whose values are so large that the journal is compacted every dozen jobs. */
@GridTaskDurable()
@GridTaskOptions({ window: 4 })
export class Bulky extends GridTask {
  split(plan: Plan) {
    return stepsOf(plan);
  }

  async execute(step: Step, job: JobContext): Promise<Padded> {
    return { n: await takeStep(step, job), padding: 'x'.repeat(24_000) };
  }
}

let valuesSeen = 0;

export class ModuleState extends Bulky {
  initial() {
    return 0;
  }

  fold() {
    return ++valuesSeen;
  }
}
