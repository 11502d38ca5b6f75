import { type Sealed, sealThrown, unsealThrown } from '@rekindle/protocol';
import { type Deferred, deferred } from './waiting.js';

/** The answer to a call across a process boundary. `error` is set if it failed. */
export interface Answer<TValue> {
  readonly value?: TValue | undefined;
  readonly error?: Sealed;
}

export function answerOf<TValue>(work: Promise<TValue>): Promise<Answer<TValue>> {
  return work.then(
    (value) => ({ value }),
    (error) => ({ error: sealThrown(error) }),
  );
}

/** Calls that await their answers, by request number. */
export class PendingCalls<TValue> {
  readonly #pending = new Map<number, Deferred<TValue>>();
  #lastRequest = 0;

  make(send: (request: number) => void): Promise<TValue> {
    const call = deferred<TValue>();
    this.#pending.set(++this.#lastRequest, call);
    send(this.#lastRequest);
    return call.promise;
  }

  answer(request: number, { value, error }: Answer<TValue>): void {
    const call = this.#pending.get(request);
    this.#pending.delete(request);
    if (error === undefined) call?.resolve(value as TValue);
    else call?.reject(unsealThrown(error));
  }

  failAll(error: Error): void {
    for (const call of this.#pending.values()) call.reject(error);
    this.#pending.clear();
  }
}
