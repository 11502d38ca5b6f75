import { sizeOf } from '@rekindle/protocol';
import type { Delivery, NodeJob } from './node-job.js';
import type { JobQueue } from './waiting-list.js';

/** Long enough to make the trip to the executor cheap, and short enough to keep results flowing. */
const BATCH_MS = 3;
const MOST_JOBS = 1024;
const MOST_BYTES = 2 ** 20;

function mayFollow(first: Delivery, next: Delivery): boolean {
  if (first.session !== next.session || first.name !== next.name) return false;
  return first.isolation === next.isolation && first.rules.repeatable === next.rules.repeatable;
}

/** Decides how many waiting jobs go to an executor together, from what their like have taken. */
export class BatchSizes {
  readonly #msByTask = new Map<string, number>();

  observe(name: string, ms: number): void {
    this.#msByTask.set(name, Math.max(ms, (this.#msByTask.get(name) ?? 0) / 2));
  }

  /** `undefined` until one has finished here. */
  expectedMs(name: string): number | undefined {
    return this.#msByTask.get(name);
  }

  /** How many jobs from the front of `waiting` make the next batch. */
  next(waiting: JobQueue, limit: number): number {
    const { task, arg } = waiting.at(0) as NodeJob;
    const most = Math.min(limit, MOST_JOBS, BATCH_MS / (this.expectedMs(task.name) ?? BATCH_MS), waiting.length);
    let bytes = sizeOf(arg);
    let size = 1;
    for (; size + 1 <= most; size++) {
      const next = waiting.at(size) as NodeJob;
      bytes += sizeOf(next.arg);
      if (!next.isWaiting || bytes > MOST_BYTES || (next.task !== task && !mayFollow(task, next.task))) break;
    }
    return size;
  }
}
