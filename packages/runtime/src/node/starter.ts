import type { ResourceSum } from '@rekindle/core';
import type { BatchSizes } from './batch-sizes.js';
import { ORDINARY } from './executor-kind.js';
import type { ExecutorPool } from './executor-pool.js';
import { type NodeJob, needsOf } from './node-job.js';
import type { NodeResources } from './node-resources.js';
import type { PooledExecutor } from './pooled-executor.js';
import type { JobQueue, WaitingList } from './waiting-list.js';

export interface StarterParts {
  readonly waiting: WaitingList;
  readonly resources: NodeResources;
  readonly pool: Pick<ExecutorPool, 'choose' | 'prepare' | 'standInForMonopolised' | 'endAbandonedJobs'>;
  readonly sizes: Pick<BatchSizes, 'next'>;
  /** Whether the collision SPI has put the list in the order that it wants. */
  readonly isOrdered: boolean;
  start(executor: PooledExecutor, jobs: NodeJob[]): void;
}

/** Some of the waiting jobs of one lane. */
class Row implements JobQueue {
  readonly first: NodeJob;
  readonly #jobs: NodeJob[] = [];
  #head = 0;

  constructor(first: NodeJob) {
    this.first = first;
  }

  get length(): number {
    return this.#jobs.length - this.#head;
  }

  at(position: number): NodeJob | undefined {
    return this.#jobs[this.#head + position];
  }

  push(job: NodeJob): void {
    this.#jobs.push(job);
  }

  take(count: number): NodeJob[] {
    this.#head += count;
    return this.#jobs.slice(this.#head - count, this.#head);
  }
}

/**
 * Decides which waiting jobs start. Jobs of about the same size form a *lane*, and start in its order. The lane that
 * holds the fewest slots goes first, so that tasks of different sizes run side by side.
 */
export class Starter {
  readonly #parts: StarterParts;
  /** They fit, and lack only an executor of their kind. */
  #awaitingExecutor: NodeJob[] = [];

  constructor(parts: StarterParts) {
    this.#parts = parts;
  }

  startAll(): void {
    const { waiting, resources } = this.#parts;
    if (this.#awaitingExecutor.length > 0) this.#awaitingExecutor = [];
    if (resources.slotsInUse >= resources.slots) return;
    if (waiting.hasOneLane && resources.resuming.size === 0) this.#startPlainJobs();
    else this.#startByLane();
  }

  /** The jobs that no limit on the list's length may reject, since they would be rejected again and again. */
  protectedJobs(): Set<NodeJob> {
    const { waiting, resources } = this.#parts;
    const hasNeeds = resources.hasHoldings || waiting.hasJobsWithNeeds;
    const firsts = hasNeeds && resources.slots > 0 ? this.#lanes().map(({ first }) => first) : [];
    return new Set([...this.#awaitingExecutor, ...firsts.filter(({ task }) => resources.slotsHeldBy(task) === 0)]);
  }

  #startPlainJobs(): void {
    const { waiting, resources, pool, start } = this.#parts;
    while (waiting.at(0) && resources.slotsInUse + 1 <= resources.slots) {
      const executor = pool.choose(ORDINARY);
      if (!executor) {
        pool.standInForMonopolised();
        return;
      }
      start(executor, waiting.take(this.#batchSize(waiting, executor, resources.slots - resources.slotsInUse)));
    }
  }

  #startByLane(): void {
    const { waiting, resources, pool, isOrdered } = this.#parts;
    const free = resources.free();
    resources.resumeJobs(free);
    if (resources.isResumingBlockedByAbandoned) pool.endAbandonedJobs();
    const held = ({ first }: Row): number => resources.slotsHeldBy(first.task);
    const rows = isOrdered ? this.#stretches() : this.#lanes().sort((a, b) => held(a) - held(b));
    const stopped = new Set<string>();
    for (const row of rows) {
      const { lane } = row.first.task;
      if (!stopped.has(lane)) this.#startFrom(row, free);
      if (row.length > 0) stopped.add(lane);
    }
    waiting.sweep();
  }

  #startFrom(row: Row, free: ResourceSum): void {
    const { waiting, resources, pool, start } = this.#parts;
    for (let job = row.at(0); job; job = row.at(0)) {
      const { task } = job;
      const shortage = resources.firstShortage(task, free);
      if (shortage >= 0) {
        const [name = ''] = needsOf(job).units[shortage] ?? [];
        if (task.rules.depth > 0 && resources.isUsedOnlyByAbandoned(name)) pool.endAbandonedJobs();
        // What it needs is kept from the jobs behind it, or they could starve it. That goes in a fixed order and stops
        // at the shortage, so a job that waits for a GPU leaves no slot idle.
        free.add({ units: needsOf(job).units.slice(0, shortage + 1) }, -1);
        return;
      }
      const executor = pool.choose(task.executorKind, task.needs);
      if (!executor) {
        if (task.executorKind === ORDINARY) pool.standInForMonopolised();
        else this.#awaitExecutors(row, free);
        return;
      }
      // The jobs of a batch share one slot, and that is all that they can share.
      const size = task.needs ? 1 : this.#batchSize(row, executor, free.amountOf('slots'));
      free.add(needsOf(job), -1);
      start(executor, waiting.remove(row.take(size)));
    }
  }

  /** Has the pool start executors for the jobs that fit, and keeps room for those that have one coming. */
  #awaitExecutors(row: Row, free: ResourceSum): void {
    const rest = free.minus();
    const fitting: NodeJob[] = [];
    for (
      let job = row.at(0);
      job && (fitting.length === 0 || rest.covers(needsOf(job)));
      job = row.at(fitting.length)
    ) {
      rest.add(needsOf(job), -1);
      fitting.push(job);
    }
    const { executorKind, needs } = row.first.task;
    const coming = this.#parts.pool.prepare(executorKind, needs, fitting.length);
    for (const job of fitting.slice(0, coming)) free.add(needsOf(job), -1);
    this.#awaitingExecutor = this.#awaitingExecutor.concat(fitting);
  }

  #batchSize(queue: JobQueue, executor: PooledExecutor, freeSlots: number): number {
    const fairShare = Math.ceil(queue.length / Math.floor(freeSlots));
    return this.#parts.sizes.next(queue, fairShare, executor.batchLimit);
  }

  /** A row for each lane, in the order of their first jobs. */
  #lanes(): Row[] {
    const rows = new Map<string, Row>();
    for (const job of this.#parts.waiting.ordered()) {
      const row = rows.get(job.task.lane) ?? new Row(job);
      if (row.length === 0) rows.set(job.task.lane, row);
      row.push(job);
    }
    return [...rows.values()];
  }

  /** The list in its own order, cut wherever the lane changes. */
  #stretches(): Row[] {
    const rows: Row[] = [];
    for (const job of this.#parts.waiting.ordered()) {
      if (rows.at(-1)?.first.task.lane !== job.task.lane) rows.push(new Row(job));
      rows.at(-1)?.push(job);
    }
    return rows;
  }
}
