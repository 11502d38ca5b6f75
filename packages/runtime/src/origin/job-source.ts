import { GridError } from '@rekindle/core';
import { ignore, isThenable } from '../support/waiting.js';

/** Pulls from what `split` or `map` returned: an iterable, an async iterable, or a promise of either. */
export class JobSource {
  /** It has yielded its last item. */
  ended = false;
  /** No more will be pulled, whether or not it has ended. */
  closed = false;
  /** Known from the start for an array or a set. */
  length: number | undefined;
  /** Whether the user's code is in the middle of a step. */
  busy = false;

  readonly #code: { readonly source: string };
  #sync: Iterator<unknown> | undefined;
  #async: AsyncIterator<unknown> | undefined;
  #promised: PromiseLike<unknown> | undefined;

  constructor(returned: unknown, code: { readonly source: string }) {
    this.#code = code;
    if (isThenable(returned)) this.#promised = returned;
    else this.#open(returned);
  }

  get isSync(): boolean {
    return this.#sync !== undefined;
  }

  /** Only while `isSync`. Hands the next item to `take`, or sets `ended`. */
  pullSync(take: (item: unknown) => void): void {
    this.#handle((this.#sync as Iterator<unknown>).next(), take);
  }

  async pull(take: (item: unknown) => void): Promise<void> {
    this.busy = true;
    if (this.#promised) this.#open(await this.#promised);
    this.#promised = undefined;
    const step = this.#sync?.next() ?? (await (this.#async as AsyncIterator<unknown>).next());
    this.busy = false;
    this.#handle(step, take);
  }

  /** Lets a generator run its `finally` blocks. The task's outcome is already decided, so their errors are not. */
  close(): void {
    if (this.closed) return;
    this.closed = true;
    this.#promised?.then(ignore, ignore);
    Promise.resolve()
      .then(() => (this.#sync ?? this.#async)?.return?.())
      .catch(ignore);
  }

  #handle(step: IteratorResult<unknown>, take: (item: unknown) => void): void {
    if (this.closed) return;
    if (step.done) this.closed = this.ended = true;
    else take(step.value);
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
      `${this.#code.source} returned a value of type ${typeof items}. Return an array or another iterable, or make it a generator.`,
    );
  }
}
