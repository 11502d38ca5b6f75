import { existsSync } from 'node:fs';
import { basename, dirname } from 'node:path';
import { setTimeout } from 'node:timers/promises';
import { GridTask, GridTaskDurable, GridTaskOptions, type JobContext } from 'rekindle';
import { mark, gate as passGate } from '../support/trail.js';

/** The jobs with ids from `first`. Ids are unique in a soak, so a value that strays into another task shows. */
export interface Lot {
  readonly first: number;
  readonly count: number;
  /** The last job is held back until this file exists. */
  readonly gate?: string;
  /** Each job records its starts here. */
  readonly trail?: string;
}

export type Receipt = readonly [id: number, digest: number];

interface JobArg {
  readonly id: number;
  readonly gate?: string;
  readonly trail?: string;
}

/** A few jobs take time, so that faults also meet jobs that are running. */
const SLOW_EVERY = 500;
const SLOW_MS = 100;

export function digestOf(id: number): number {
  return Math.imul(id + 1, 0x9e3779b1) >>> 0;
}

/** Its output lists every value that `fold` was given, and it checks nothing itself. */
export class Receipts extends GridTask {
  *split({ first, count, gate, trail }: Lot): Generator<JobArg> {
    const last = first + count - 1;
    for (let id = first; id <= last; id++) yield { id, ...(trail && { trail }), ...(id === last && { gate }) };
  }
  execute({ id, gate, trail }: JobArg, job: JobContext): Receipt | Promise<Receipt> {
    if (trail) mark(trail, job, 'start', id);
    const receipt = [id, digestOf(id)] as const;
    if (gate) return passGate(dirname(gate), basename(gate), job.signal).then(() => receipt);
    return id % SLOW_EVERY === 0 ? setTimeout(SLOW_MS, receipt) : receipt;
  }
  initial(): Receipt[] {
    return [];
  }
  fold(receipts: Receipt[], receipt: Receipt): Receipt[] {
    receipts.push(receipt);
    return receipts;
  }
}

@GridTaskDurable()
export class DurableReceipts extends Receipts {}

const STAGES = 6;
const STAGE_PAUSE = 500;

interface PipelineInput extends Lot {
  /** One stage throws, after its subtask, until this file exists. */
  readonly mendedBy: string;
}

/** Each job has a share of the lot done by a subtask, and then lingers, so that faults meet it with that work finished. */
@GridTaskDurable()
@GridTaskOptions({ partialResults: true })
export class Pipeline extends GridTask {
  split({ first, count, ...rest }: PipelineInput): PipelineInput[] {
    const share = count / STAGES;
    return Array.from({ length: STAGES }, (_, at) => ({ ...rest, first: first + at * share, count: share }));
  }
  async execute({ mendedBy, ...lot }: PipelineInput, job: JobContext): Promise<Receipt[]> {
    const receipts = await job.execute(Receipts, lot);
    await setTimeout(STAGE_PAUSE, undefined, { signal: job.signal });
    if (job.index === 1 && !existsSync(mendedBy)) throw new Error('This stage is broken.');
    return receipts;
  }
}
