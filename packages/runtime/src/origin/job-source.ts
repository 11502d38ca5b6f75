import { GridError, type GridNode, type MappedJob, userCodeError } from '@rekindle/core';
import { type Sealed, seal } from '@rekindle/protocol';
import { ignore, isThenable } from '../support/waiting.js';

export interface SealedJob {
  readonly index: number;
  readonly arg: Sealed;
  /** Where `map` put it. */
  readonly node: GridNode | undefined;
}

/** Where a run's jobs come from. A pull gives `undefined` at the end, or if no job is ready yet. */
export interface JobSupply {
  /** It has given its last job. */
  readonly ended: boolean;
  /** No more will be pulled, whether or not it has ended. */
  readonly closed: boolean;
  /** How many jobs it has in all, once that is known. */
  readonly length: number | undefined;
  /** Whether `pullSync` may be called. */
  readonly isSync: boolean;
  pullSync(): SealedJob | undefined;
  pull(): Promise<SealedJob | undefined>;
  close(): void;
}

export interface SourceFacts {
  readonly taskName: string;
  /** Names the method that yields the jobs. */
  readonly source: string;
}

/** Sees each argument as it is yielded, and says whether its job is needed. */
export type ArgFilter = (arg: unknown, index: number) => boolean;

/** Pulls jobs from what `split` or `map` returned: an iterable, an async iterable, or a promise of either. */
export class JobSource implements JobSupply {
  ended = false;
  closed = false;
  /** Known from the start for an array or a set. */
  length: number | undefined = undefined;
  pulled = 0;
  /** Whether the user's code is in the middle of a step. */
  busy = false;

  readonly #facts: SourceFacts;
  readonly #isMapped: boolean;
  readonly #filter: ArgFilter | undefined;
  #sync: Iterator<unknown> | undefined = undefined;
  #async: AsyncIterator<unknown> | undefined = undefined;
  #promised: PromiseLike<unknown> | undefined = undefined;

  /** With `isMapped`, the items are `{ arg, node }`. */
  constructor(returned: unknown, facts: SourceFacts, isMapped: boolean, filter?: ArgFilter) {
    this.#facts = facts;
    this.#isMapped = isMapped;
    this.#filter = filter;
    if (isThenable(returned)) this.#promised = returned;
    else this.#open(returned);
  }

  get isSync(): boolean {
    return this.#sync !== undefined;
  }

  pullSync(): SealedJob | undefined {
    try {
      return this.#jobOf((this.#sync as Iterator<unknown>).next());
    } catch (error) {
      throw userCodeError(this.#facts.source, error);
    }
  }

  async pull(): Promise<SealedJob | undefined> {
    this.busy = true;
    try {
      if (this.#promised) this.#open(await this.#promised);
      this.#promised = undefined;
      return this.#jobOf(this.#sync?.next() ?? (await (this.#async as AsyncIterator<unknown>).next()));
    } catch (error) {
      throw userCodeError(this.#facts.source, error);
    } finally {
      this.busy = false;
    }
  }

  /** Lets a generator run its `finally` blocks. The task's outcome is already decided, so their errors are ignored. */
  close(): void {
    if (this.closed) return;
    this.closed = true;
    this.#promised?.then(ignore, ignore);
    Promise.resolve()
      .then(() => (this.#sync ?? this.#async)?.return?.())
      .catch(ignore);
  }

  #jobOf(step: IteratorResult<unknown>): SealedJob | undefined {
    if (this.closed) return undefined;
    if (step.done) {
      this.closed = this.ended = true;
      return undefined;
    }
    const index = this.pulled++;
    const mapped = this.#isMapped ? (step.value as Partial<MappedJob<unknown>> | undefined) : undefined;
    if (this.#isMapped && typeof mapped?.node?.id !== 'string') {
      const message = `${this.#facts.source} gave job ${index} no node. Yield { arg, node } for each job.`;
      throw new GridError('INVALID_TASK', message);
    }
    const arg = mapped ? mapped.arg : step.value;
    if (this.#filter && !this.#filter(arg, index)) return undefined;
    return { index, arg: this.#seal(arg, index), node: mapped?.node };
  }

  #seal(arg: unknown, index: number): Sealed {
    try {
      return seal(arg, 'arg');
    } catch (error) {
      if (!(error instanceof GridError)) throw error;
      const message = `Job ${index} of task "${this.#facts.taskName}": ${error.message}`;
      throw new GridError(error.code, message, { sending: error.sending });
    }
  }

  #open(items: unknown): void {
    const iterable: Partial<Iterable<unknown> & AsyncIterable<unknown>> = Object(items);
    this.#async = iterable[Symbol.asyncIterator]?.();
    this.#sync = this.#async ? undefined : iterable[Symbol.iterator]?.();
    if (Array.isArray(items)) this.length = items.length;
    if (items instanceof Set) this.length = items.size;
    if (this.#sync ?? this.#async) return;
    throw new GridError(
      'INVALID_TASK',
      `${this.#facts.source} returned a value of type ${typeof items}. Return an array or another iterable, or make it a generator.`,
    );
  }
}
