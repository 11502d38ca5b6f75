import type { Clock, GridNode } from '@rekindle/core';
import { Fifo, Fingerprint, sizeOf, unseal } from '@rekindle/protocol';
import { MOST_BUFFERED_BYTES } from '../origin/feed.js';
import type { ArgFilter, JobSource, JobSupply, SealedJob } from '../origin/job-source.js';
import type { JobColumns } from './records.js';

/** After this long, a synchronous `split` lets heartbeats, cancels and the first jobs through. */
const TIME_SLICE = 50;
const PULLS_PER_CLOCK_READING = 16;
/** How far a long asynchronous `split` is read ahead, since each pull takes a turn of the event loop. */
const READ_AHEAD = 256;

export interface ListListener {
  /** More jobs are ready, or `split` has ended. It is not in the middle of a step. */
  pulled(): void;
  failed(error: unknown): void;
}

export function toColumns(jobs: readonly SealedJob[]): JobColumns {
  return {
    args: jobs.map(({ arg }) => arg),
    nodes: jobs.some(({ node }) => node) ? jobs.map(({ node }) => node) : undefined,
  };
}

export function fromColumns({ args, nodes }: JobColumns, indexAt: (position: number) => number): SealedJob[] {
  return args.map((arg, at) => ({ index: indexAt(at), arg, node: nodes?.[at] }));
}

/**
 * A durable run's jobs. It first *lists* them: it reads `split` to its end, ahead of need, for the journal to store.
 * A `split` that turns out longer than the window is pulled only as jobs are needed, and just its fingerprint is kept.
 */
export class JobList implements JobSupply {
  readonly isSync = true;
  /** Covers the shared data and each argument pulled. */
  readonly print = new Fingerprint();
  pulled = 0;
  splitEnded = false;
  /** Whether every job so far is stored, or is about to be. */
  isListing = true;
  mapNodes: readonly GridNode[] | undefined;

  readonly #window: number;
  readonly #clock: Pick<Clock, 'now' | 'defer'>;
  readonly #listener: ListListener;
  /** Pulled, and not yet given to the run. */
  readonly #ready = new Fifo<SealedJob>();
  #unstored: SealedJob[] = [];
  #source: JobSource | undefined;
  #isNeeded: (index: number) => boolean = () => true;
  #listedBytes = 0;
  #readyBytes = 0;
  #isReading = false;
  #isClosed = false;

  constructor(window: number, clock: Pick<Clock, 'now' | 'defer'>, listener: ListListener) {
    this.#window = window;
    this.#clock = clock;
    this.#listener = listener;
  }

  get ended(): boolean {
    return this.splitEnded && this.#ready.size === 0;
  }

  get closed(): boolean {
    return this.#isClosed;
  }

  get length(): number | undefined {
    return this.splitEnded ? this.pulled : this.#source?.length;
  }

  get isOpen(): boolean {
    return this.#source !== undefined || this.splitEnded;
  }

  /** Whether the user's code is in the middle of yielding a job. */
  get isBusy(): boolean {
    return this.#source?.busy ?? false;
  }

  get hasUnstored(): boolean {
    return this.#unstored.length > 0;
  }

  /** The jobs that have been pulled, and not yet given to the run. */
  ready(): SealedJob[] {
    return Array.from({ length: this.#ready.size }, (_, at) => this.#ready.at(at) as SealedJob);
  }

  peek(): SealedJob | undefined {
    return this.#ready.at(0);
  }

  takeUnstored(): SealedJob[] {
    const jobs = this.#unstored;
    this.#unstored = [];
    return jobs;
  }

  open(call: (filter: ArgFilter) => JobSource, mapNodes: readonly GridNode[] | undefined): void {
    this.mapNodes = mapNodes;
    this.#source = call((arg, index) => {
      this.print.add(arg);
      return this.#isNeeded(index);
    });
  }

  /** Reads in the background, as far as it should. */
  readAhead(): void {
    if (this.#isReading || !this.#wantsMore()) return;
    this.#isReading = true;
    this.#read(
      () => this.#wantsMore(),
      (job) => job && this.#add(job),
      true,
    ).catch((error) => this.#listener.failed(error));
  }

  pullSync(): SealedJob | undefined {
    const source = this.#source;
    if (this.#ready.size === 0 && source?.isSync && !this.isListing && !this.#isReading && !source.closed) {
      const job = source.pullSync();
      if (job) this.#add(job);
      this.splitEnded = source.ended;
    }
    const job = this.takeReady();
    this.readAhead();
    return job;
  }

  takeReady(): SealedJob | undefined {
    const job = this.#ready.shift();
    if (job) this.#readyBytes -= sizeOf(job.arg);
    return job;
  }

  async pull(): Promise<SealedJob | undefined> {
    return this.pullSync();
  }

  close(): void {
    this.#isClosed = true;
    this.#source?.close();
  }

  /* For a replay. */

  /** Takes stored jobs in place of `split`, which yielded `total`. */
  load(jobs: readonly SealedJob[], total: number): void {
    for (const job of jobs) this.#offer(job);
    this.pulled = total;
    this.splitEnded = true;
  }

  stopListing(): void {
    this.isListing = false;
    this.#unstored = [];
  }

  /** Pulls until `steps` are taken, of which the end is one. It keeps only the jobs that are needed. */
  async readUpTo(steps: number, isNeeded: (index: number) => boolean): Promise<void> {
    const source = this.#source as JobSource;
    this.#isNeeded = isNeeded;
    await this.#read(
      () => source.pulled < steps,
      (job) => job && this.#offer(job),
      false,
    );
    this.#isNeeded = () => true;
    this.pulled = source.pulled;
  }

  /**
   * Goes on with a listing that an earlier owner did not finish. `split` must yield the `stored` jobs again, in any order,
   * and whatever else it yields comes after them. Says whether it did.
   */
  async continueAfter(stored: readonly SealedJob[]): Promise<boolean> {
    const source = this.#source as JobSource;
    const keyOf = ({ arg }: SealedJob): string => Fingerprint.of(unseal(arg));
    const keys = stored.map(keyOf);
    const unseen = new Map<string, number>();
    for (const key of keys) unseen.set(key, (unseen.get(key) ?? 0) + 1);
    const added: SealedJob[] = [];
    const match = (job: SealedJob | undefined): void => {
      if (!job) return;
      const key = keyOf(job);
      const count = unseen.get(key) ?? 0;
      // Indexes no longer follow `split`, so no later run of it may pass for this one.
      if (key !== keys[job.index]) this.print.add('reordered');
      if (count === 0) added.push(job);
      else if (count === 1) unseen.delete(key);
      else unseen.set(key, count - 1);
    };
    await this.#read(() => unseen.size > 0 && source.pulled <= (source.length ?? this.#window), match, false);
    for (const job of stored) this.#offer(job);
    this.#listedBytes = this.#readyBytes;
    this.pulled = stored.length;
    for (const job of added) this.#add({ ...job, index: this.pulled });
    return unseen.size === 0;
  }

  #wantsMore(): boolean {
    if (!this.#source || this.#source.closed) return false;
    if (this.isListing) return true;
    const isShort = this.#ready.size < Math.min(READ_AHEAD, this.#window) && this.#readyBytes < MOST_BUFFERED_BYTES / 4;
    return isShort && !this.#source.isSync;
  }

  async #read(goesOn: () => boolean, take: (job: SealedJob | undefined) => void, tells: boolean): Promise<void> {
    const source = this.#source as JobSource;
    let sliceEnd = this.#clock.now() + TIME_SLICE;
    for (let pulls = 1; !source.closed && goesOn(); pulls++) {
      const wasSync = source.isSync;
      take(wasSync ? source.pullSync() : await source.pull());
      this.splitEnded = source.ended;
      const isSliceOver = pulls % PULLS_PER_CLOCK_READING === 0 && this.#clock.now() > sliceEnd;
      if (tells && (isSliceOver || !wasSync)) this.#listener.pulled();
      if (!isSliceOver) continue;
      await new Promise<void>((resume) => this.#clock.defer(resume));
      sliceEnd = this.#clock.now() + TIME_SLICE;
    }
    this.#isReading = false;
    if (tells) this.#listener.pulled();
  }

  #add(job: SealedJob): void {
    this.pulled++;
    this.#offer(job);
    if (!this.isListing) return;
    this.#unstored.push(job);
    this.#listedBytes += sizeOf(job.arg);
    const isTooLong = this.#source?.length === undefined && this.pulled > this.#window;
    if (isTooLong || this.#listedBytes > MOST_BUFFERED_BYTES) this.stopListing();
  }

  #offer(job: SealedJob): void {
    this.#ready.push(job);
    this.#readyBytes += sizeOf(job.arg);
  }
}
