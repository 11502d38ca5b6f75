import { GridError, type Run } from '@rekindle/core';
import { Fifo } from '@rekindle/protocol';
import { type Deferred, deferred } from '../support/waiting.js';

export interface StreamedResult<TValue = unknown> {
  readonly index: number;
  readonly value: TValue;
}

/** Accepted values, as they arrive. What its reader has not taken holds `split` back. */
export class ResultStream {
  unreadBytes = 0;
  readonly #unread = new Fifo<StreamedResult & { readonly bytes: number }>();
  readonly #onRead: () => void;
  #arrival: Deferred<void> | undefined;
  #end: { readonly error: unknown } | undefined;
  #abandoned = false;

  constructor(onRead: () => void) {
    this.#onRead = onRead;
  }

  get unread(): number {
    return this.#abandoned ? 0 : this.#unread.size;
  }

  push(index: number, value: unknown, bytes: number): void {
    if (this.#abandoned) return;
    this.#unread.push({ index, value, bytes });
    this.unreadBytes += bytes;
    this.#arrival?.resolve();
  }

  /** The reader gets `error`, if there is one, after the values that came before it. */
  end(error?: unknown): void {
    this.#end ??= { error };
    this.#arrival?.resolve();
  }

  async *read(): AsyncGenerator<StreamedResult, void, undefined> {
    try {
      while (this.#unread.size > 0 || !this.#end) {
        const next = this.#unread.shift();
        if (next) {
          this.unreadBytes -= next.bytes;
          this.#onRead();
          yield { index: next.index, value: next.value };
        } else {
          this.#arrival = deferred();
          await this.#arrival.promise;
          this.#arrival = undefined;
        }
      }
      if (this.#end.error) throw this.#end.error;
    } finally {
      this.#abandoned = true;
      this.unreadBytes = 0;
      this.#onRead();
    }
  }
}

/** A stream that starts with the values that the run has accepted so far. */
export function streamResults(
  { reducer, task }: Pick<Run, 'reducer' | 'task'>,
  hasReader: boolean,
  onRead: () => void,
): ResultStream {
  const earlier = reducer.retained();
  if (hasReader || !earlier) {
    const why = hasReader ? 'Its results already have a reader.' : 'fold() has consumed some of its results.';
    const fix = 'Call results() once, right after submit().';
    throw new GridError('RESULTS_UNAVAILABLE', `Cannot stream task "${task.name}". ${why} ${fix}`);
  }
  const stream = new ResultStream(onRead);
  for (const { index, value } of earlier) stream.push(index, value, 0);
  if (task.hasEnded) stream.end(task.error);
  return stream;
}
