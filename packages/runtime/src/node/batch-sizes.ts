import { type Sealed, sizeOf } from '@rekindle/protocol';
import { LOG_BYTES_PER_BATCH } from '../ipc/outcome-log.js';
import type { Delivery, NodeJob } from './node-job.js';
import type { JobQueue } from './waiting-list.js';

/** Long enough to make the trip to the executor cheap, and short enough to keep results flowing. */
const BATCH_MS = 3;
/** Less work than this is not spread over more slots, since waking another executor would take longer. */
const SHORTEST_SHARE_MS = 0.2;
const MOST_JOBS = 2048;
const MOST_BYTES = 2 ** 20;
/** Values that overflow the executor's log have to be sent one at a time. */
const MOST_VALUE_BYTES = 0.75 * LOG_BYTES_PER_BATCH;

type Kind = Pick<Delivery, 'name' | 'attempt'>;
/** By task name. */
type Estimates = Map<string, { readonly ms: number; readonly valueBytes: number }>;

function mayFollow(first: Delivery, next: Delivery): boolean {
  if (first.session !== next.session || first.name !== next.name || next.rules.limits) return false;
  if (first.attempt > 1 !== next.attempt > 1) return false;
  return first.isolation === next.isolation && first.rules.repeatable === next.rules.repeatable;
}

/** Decides how many waiting jobs go to an executor together, from what their like have taken. */
export class BatchSizes {
  readonly #ofFirstAttempts: Estimates = new Map();
  readonly #ofRetries: Estimates = new Map();

  /** `ms` is what one job took on average, and `value` is what one of them gave. */
  observe(task: Kind, ms: number, value: Sealed): void {
    const estimate = { ms: Math.max(ms, (this.expectedMs(task) ?? 0) / 2), valueBytes: sizeOf(value) };
    this.#estimatesFor(task).set(task.name, estimate);
  }

  /** A batch has met a long job, so the estimate no longer holds. */
  doubt(task: Kind): void {
    this.#estimatesFor(task).delete(task.name);
  }

  /** `undefined` until one has finished here. */
  expectedMs(task: Kind): number | undefined {
    return this.#estimatesFor(task).get(task.name)?.ms;
  }

  /** How many jobs from the front of `waiting` make the next batch. */
  next(waiting: JobQueue, fairShare: number, limit: number): number {
    const { task, arg } = waiting.at(0) as NodeJob;
    // Each asks its origin before it starts.
    if (task.rules.limits) return 1;
    const { ms = BATCH_MS, valueBytes = 0 } = this.#estimatesFor(task).get(task.name) ?? {};
    const share = Math.max(fairShare, SHORTEST_SHARE_MS / ms);
    const most = Math.min(share, limit, MOST_JOBS, BATCH_MS / ms, MOST_VALUE_BYTES / valueBytes, waiting.length);
    let bytes = sizeOf(arg);
    let size = 1;
    for (; size + 1 <= most; size++) {
      const next = waiting.at(size) as NodeJob;
      bytes += sizeOf(next.arg);
      if (!next.isWaiting || bytes > MOST_BYTES || (next.task !== task && !mayFollow(task, next.task))) break;
    }
    return size;
  }

  /** A retry may find a checkpoint, a cache or a mended service, and so take far less than a first attempt. */
  #estimatesFor({ attempt }: Kind): Estimates {
    return attempt > 1 ? this.#ofRetries : this.#ofFirstAttempts;
  }
}
