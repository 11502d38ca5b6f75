import type { Run } from '@rekindle/core';
import type { JobSupply, SealedJob } from './job-source.js';

export const DEFAULT_WINDOW = 65_536;
/** The arguments of unfinished jobs and the values that wait their turn, together. One job may exceed it. */
export const MOST_BUFFERED_BYTES = 256 * 2 ** 20;

/** What a feed needs of its run. */
export interface FedRun {
  readonly core: Pick<
    Run,
    | 'settings'
    | 'code'
    | 'reducer'
    | 'created'
    | 'unfinished'
    | 'argBytes'
    | 'expect'
    | 'splitEnded'
    | 'endSplit'
    | 'fail'
  >;
  /** How many jobs wait for a node to be chosen. */
  readonly unassigned: number;
  /** How many jobs are worth having ready when each pull takes a turn of the event loop. */
  readonly readAhead: number;
  /** The outcomes that a journal has yet to store or a reader to take, and their size. */
  readonly backlog: number;
  readonly backlogBytes: number;
  addJob(job: SealedJob): void;
  changed(): void;
}

/** Turns what `split` or `map` yields into jobs, no faster than they are used. */
export class Feed {
  readonly #run: FedRun;
  #supply: JobSupply | undefined = undefined;
  #isPulling = false;

  constructor(run: FedRun) {
    this.#run = run;
  }

  get isOpen(): boolean {
    return this.#supply !== undefined;
  }

  open(supply: JobSupply): void {
    this.#supply = supply;
    this.#run.core.expect(supply.length);
  }

  /** Keeps `count` jobs ready for the next node with room. That is also how the end of `split` is seen. */
  topUp(count = 1): void {
    const supply = this.#supply;
    if (!supply || this.#isPulling || !this.#wantsMore(count)) return;
    if (!supply.isSync) {
      void this.#pullAsync(supply);
      return;
    }
    let missing = count - this.#run.unassigned;
    for (let job = supply.pullSync(); job; job = supply.pullSync()) {
      this.#run.addJob(job);
      if (--missing <= 0 || !supply.isSync || !this.#wantsMore(Number.POSITIVE_INFINITY)) return;
    }
    this.#noteEnd(supply);
  }

  close(): void {
    this.#supply?.close();
  }

  #noteEnd(supply: JobSupply): void {
    if (!supply.ended) return;
    this.#run.core.endSplit();
    this.#run.changed();
  }

  #wantsMore(ready: number): boolean {
    const run = this.#run;
    if (this.#supply?.closed || run.core.splitEnded || run.unassigned >= ready) return false;
    const { core } = run;
    const { reducer, code } = core;
    // Without fold every value is kept anyway, so only unfinished jobs count.
    const unconsumed = code.folds ? core.created - reducer.consumed : core.unfinished;
    const bytes = core.argBytes + (code.folds ? reducer.waitingBytes : 0) + run.backlogBytes;
    return unconsumed + run.backlog < (core.settings.options.window ?? DEFAULT_WINDOW) && bytes < MOST_BUFFERED_BYTES;
  }

  async #pullAsync(supply: JobSupply): Promise<void> {
    const run = this.#run;
    this.#isPulling = true;
    try {
      while (!supply.isSync && this.#wantsMore(run.readAhead)) {
        const job = await supply.pull();
        if (job) run.addJob(job);
        run.core.expect(supply.length);
        run.changed();
      }
    } catch (error) {
      run.core.fail(error);
    }
    this.#isPulling = false;
    this.#noteEnd(supply);
    run.changed();
  }
}
