import { type Clock, GridError, type GridNode, type MappedJob, type Run, userCodeError } from '@rekindle/core';
import { type Sealed, seal, sizeOf } from '@rekindle/protocol';
import { JobSource } from './job-source.js';
import type { UserCode } from './user-code.js';

const DEFAULT_WINDOW = 65_536;
/** The arguments of unfinished jobs and the values that wait their turn, together. One job may exceed it. */
const MOST_BUFFERED_BYTES = 256 * 2 ** 20;
/** Between these, a replay of millions of jobs lets heartbeats and cancels through. */
const PULLS_PER_TURN = 50_000;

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
    | 'addJob'
    | 'addFinishedJob'
    | 'endSplit'
    | 'fail'
  >;
  /** Whether items are `{ arg, node }`. */
  readonly placesItself: boolean;
  /** How many jobs wait for a node to be chosen. */
  readonly unassigned: number;
  /** How many jobs are worth having ready when each pull takes a turn of the event loop. */
  readonly readAhead: number;
  /** The outcomes that a journal has yet to store or a reader to take, and their size. */
  readonly backlog: number;
  readonly backlogBytes: number;
  /** Whether the node that `map` named still counts as its choice. */
  honours(node: GridNode): boolean;
  pulled(arg: unknown, index: number): void;
  changed(): void;
}

/** Turns what `split` or `map` yields into jobs, no faster than they are used. */
export class Feed {
  readonly #run: FedRun;
  readonly #code: Pick<UserCode, 'source'>;
  #source: JobSource | undefined = undefined;
  #isPulling = false;

  constructor(run: FedRun, code: Pick<UserCode, 'source'>) {
    this.#run = run;
    this.#code = code;
  }

  get isOpen(): boolean {
    return this.#source !== undefined;
  }

  /** Whether the user's code is in the middle of yielding a job. */
  get isBusy(): boolean {
    return this.#source?.busy ?? false;
  }

  open(items: unknown): void {
    this.#source = new JobSource(items, this.#code);
    this.#run.core.expect(this.#source.length);
  }

  /** Keeps a job ready for the next node with room. That is also how the end of `split` is seen. */
  topUp(): void {
    const source = this.#source;
    if (!source || this.#isPulling || !this.#wantsMore(1)) return;
    if (!source.isSync) {
      void this.#pullAsync(source);
      return;
    }
    try {
      source.pullSync(this.#take);
    } catch (error) {
      throw userCodeError(this.#code.source, error);
    }
    this.#noteEnd(source);
  }

  /** For a replay: pulls until `steps` are taken, of which the end is one. Only the jobs that `isUnfinished` are made. */
  async pullUpTo(steps: number, isUnfinished: (index: number) => boolean, clock: Pick<Clock, 'defer'>): Promise<void> {
    const { core } = this.#run;
    const source = this.#source as JobSource;
    const take = (item: unknown): void => {
      if (isUnfinished(core.created)) this.#take(item);
      else {
        core.addFinishedJob();
        this.#run.pulled(this.#argOf(item), core.created - 1);
      }
    };
    try {
      while (!source.closed && core.created < steps) {
        if (source.isSync) source.pullSync(take);
        else await source.pull(take);
        if ((core.created + 1) % PULLS_PER_TURN === 0) await new Promise<void>((resume) => clock.defer(resume));
      }
    } catch (error) {
      throw userCodeError(this.#code.source, error);
    }
    this.#noteEnd(source);
  }

  close(): void {
    this.#source?.close();
  }

  readonly #take = (item: unknown): void => {
    const { core, placesItself } = this.#run;
    const index = core.created;
    const node = placesItself ? (item as Partial<MappedJob<unknown>> | undefined)?.node : undefined;
    if (placesItself && typeof node?.id !== 'string') {
      throw new GridError(
        'INVALID_TASK',
        `${this.#code.source} gave job ${index} no node. Yield { arg, node } for each job.`,
      );
    }
    const arg = this.#argOf(item);
    const sealed = this.#seal(arg, index);
    core.addJob(sealed, sizeOf(sealed), node && this.#run.honours(node) ? node : undefined);
    this.#run.pulled(arg, index);
  };

  #argOf(item: unknown): unknown {
    return this.#run.placesItself ? (item as Partial<MappedJob<unknown>> | undefined)?.arg : item;
  }

  #seal(arg: unknown, index: number): Sealed {
    try {
      return seal(arg, 'arg');
    } catch (error) {
      if (!(error instanceof GridError)) throw error;
      const message = `Job ${index} of task "${this.#run.core.settings.name}": ${error.message}`;
      throw new GridError(error.code, message, { sending: error.sending });
    }
  }

  #noteEnd(source: JobSource): void {
    if (!source.ended) return;
    this.#run.core.endSplit();
    this.#run.changed();
  }

  #wantsMore(ready: number): boolean {
    const run = this.#run;
    if (this.#source?.closed || run.unassigned >= ready) return false;
    const { core } = run;
    const { reducer, code } = core;
    // Without fold every value is kept anyway, so only unfinished jobs count.
    const unconsumed = code.folds ? core.created - reducer.consumed : core.unfinished;
    const bytes = core.argBytes + (code.folds ? reducer.waitingBytes : 0) + run.backlogBytes;
    return unconsumed + run.backlog < (core.settings.options.window ?? DEFAULT_WINDOW) && bytes < MOST_BUFFERED_BYTES;
  }

  async #pullAsync(source: JobSource): Promise<void> {
    const run = this.#run;
    this.#isPulling = true;
    try {
      while (!source.isSync && this.#wantsMore(run.readAhead)) {
        await source.pull(this.#take);
        run.core.expect(source.length);
        run.changed();
      }
    } catch (error) {
      run.core.fail(userCodeError(this.#code.source, error));
    }
    this.#isPulling = false;
    this.#noteEnd(source);
    run.changed();
  }
}
