import type { NodeJob } from './node-job.js';

const JOBS_PER_SLOT = 4;
/** Only the front of the list is looked at, so that an arrival costs the same however long it is. */
const JOBS_LOOKED_AT = 128;

/** Jobs in the order in which they will start. */
export interface JobQueue {
  /** At least the number of jobs in it. */
  readonly length: number;
  /** The job this far from the front. It may be one that was removed, but never at the front. */
  at(position: number): NodeJob | undefined;
}

/**
 * The jobs that wait on a node. Taking from the front and removing from the middle cost the same
 * however long it is: a removed job is only marked, and is skipped or swept out later.
 */
export class WaitingList implements JobQueue {
  #jobs: (NodeJob | undefined)[] = [];
  #head = 0;
  #size = 0;
  #sentAhead = 0;
  #inOtherLanes = 0;
  #withNeeds = 0;

  get size(): number {
    return this.#size;
  }

  get length(): number {
    return this.#jobs.length - this.#head;
  }

  get hasJobsSentAhead(): boolean {
    return this.#sentAhead > 0;
  }

  /** Whether every job needs just one slot of an ordinary executor. */
  get hasOneLane(): boolean {
    return this.#inOtherLanes === 0;
  }

  get hasJobsWithNeeds(): boolean {
    return this.#withNeeds > 0;
  }

  /** The list itself, which a collision SPI may reorder. */
  ordered(): NodeJob[] {
    const jobs = this.#jobs.filter((job): job is NodeJob => job?.isWaiting === true);
    this.#jobs = jobs;
    this.#head = 0;
    return jobs;
  }

  all(): NodeJob[] {
    return [...this.ordered()];
  }

  append(jobs: readonly NodeJob[]): void {
    for (const job of jobs) this.#jobs.push(this.#mark(job, true));
  }

  /** `map` can put hundreds of one task's jobs here. A few jobs of another task go in after the first few of those. */
  insertFairly(jobs: readonly NodeJob[], slots: number): void {
    const few = Math.min(JOBS_PER_SLOT * slots, JOBS_LOOKED_AT / 2);
    const position = this.length > few && jobs.length <= few ? this.#endOfRun(jobs[0]?.task.id, few) : undefined;
    if (position === undefined) this.append(jobs);
    else this.#jobs.splice(this.#head + position, 0, ...jobs.map((job) => this.#mark(job, true)));
  }

  prepend(jobs: readonly NodeJob[]): void {
    if (this.#head < jobs.length) {
      // Spare room at the front makes this copy rare.
      const rest = this.#jobs.slice(this.#head);
      this.#head = jobs.length + (rest.length >> 2);
      this.#jobs = new Array<NodeJob | undefined>(this.#head).fill(undefined).concat(rest);
    }
    for (const job of jobs.toReversed()) this.#jobs[--this.#head] = this.#mark(job, true);
  }

  /** Gives those of `jobs` that were waiting. They must not be added again before a `sweep`. */
  remove(jobs: readonly NodeJob[]): NodeJob[] {
    const removed = jobs.filter((job) => job.isWaiting && this.#mark(job, false));
    if (this.length > 2 * this.#size) this.sweep();
    return removed;
  }

  sweep(): void {
    if (this.length > this.#size) this.ordered();
  }

  at(position: number): NodeJob | undefined {
    if (position === 0) while (this.#jobs[this.#head]?.isWaiting === false) this.#shift();
    return this.#jobs[this.#head + position];
  }

  take(count: number): NodeJob[] {
    const taken = new Array<NodeJob>(count);
    for (let at = 0; at < count; at++) taken[at] = this.#mark(this.#shift(), false);
    if (this.length === 0 || this.#head > JOBS_LOOKED_AT + this.length) {
      this.#jobs = this.#jobs.slice(this.#head);
      this.#head = 0;
    }
    return taken;
  }

  #shift(): NodeJob {
    const job = this.#jobs[this.#head] as NodeJob;
    this.#jobs[this.#head++] = undefined;
    return job;
  }

  #mark(job: NodeJob, isWaiting: boolean): NodeJob {
    const change = isWaiting ? 1 : -1;
    job.isWaiting = isWaiting;
    this.#size += change;
    if (job.task.ahead) this.#sentAhead += change;
    if (job.task.lane) {
      this.#inOtherLanes += change;
      if (job.task.needs) this.#withNeeds += change;
    }
    return job;
  }

  /** The first position, behind the task's own jobs, that follows `few` jobs in a row of one other task. */
  #endOfRun(taskId: string | undefined, few: number): number | undefined {
    const front = this.#jobs.slice(this.#head, this.#head + JOBS_LOOKED_AT).map((job) => job?.task.id);
    let inARow = 0;
    for (let position = front.lastIndexOf(taskId) + 1; position < front.length; position++) {
      inARow = inARow > 0 && front[position] === front[position - 1] ? inARow + 1 : 1;
      if (inARow > few) return position;
    }
    return undefined;
  }
}
