import { basename, dirname } from 'node:path';
import { setTimeout } from 'node:timers/promises';
import { GridTask, GridTaskDurable, type JobContext } from 'rekindle';
import { gate as passGate } from '../support/trail.js';

/** The jobs with ids from `first`. Ids are unique in a soak, so a value that strays into another task shows. */
export interface Lot {
  readonly first: number;
  readonly count: number;
  /** The last job is held back until this file exists. */
  readonly gate?: string;
}

export type Receipt = readonly [id: number, digest: number];

interface JobArg {
  readonly id: number;
  readonly gate?: string;
}

/** A few jobs take time, so that faults also meet jobs that are running. */
const SLOW_EVERY = 500;
const SLOW_MS = 100;

export function digestOf(id: number): number {
  return Math.imul(id + 1, 0x9e3779b1) >>> 0;
}

/** Its output lists every value that `fold` was given, and it checks nothing itself. */
export class Receipts extends GridTask {
  *split({ first, count, gate }: Lot): Generator<JobArg> {
    const last = first + count - 1;
    for (let id = first; id <= last; id++) yield id === last ? { id, gate } : { id };
  }
  execute({ id, gate }: JobArg, { signal }: JobContext): Receipt | Promise<Receipt> {
    const receipt = [id, digestOf(id)] as const;
    if (gate) return passGate(dirname(gate), basename(gate), signal).then(() => receipt);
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
