import type { Needs } from '@rekindle/core';
import { deferred } from '../support/waiting.js';

/**
 * Only a `running` job holds its slots. One that is `waiting` for a subtask keeps the rest, and so does one that is
 * `abandoned`, since its code may run on.
 */
export type Hold = 'running' | 'waiting' | 'abandoned' | 'none';

/** What the node's count needs to know of a job. */
export interface Holder {
  readonly needs: Needs;
  readonly lane: string;
  /** How many tasks its task is nested in. */
  readonly depth: number;
}

export interface HoldingBook {
  /** The jobs whose subtasks have ended, and that wait for their slots, oldest first. */
  readonly resuming: Set<Holding>;
  changed(holder: Holder, before: Hold, after: Hold): void;
}

/** What one started job with needs holds of its node. */
export class Holding {
  readonly holder: Holder;
  readonly #book: HoldingBook;
  #hold: Hold = 'none';
  #resumed: ReturnType<typeof deferred<void>> | undefined;
  #isStopping = false;

  constructor(book: HoldingBook, holder: Holder) {
    this.#book = book;
    this.holder = holder;
  }

  /** Set while the job must not go on yet. */
  get resumed(): Promise<void> | undefined {
    return this.#resumed?.promise;
  }

  /** Takes effect at once, except that a job which has waited must be let back in by `resume`. */
  ask(hold: Hold): void {
    if (hold !== 'running' || this.#hold !== 'waiting') {
      this.#enter(hold);
    } else if (!this.#isStopping) {
      this.#resumed ??= deferred();
      this.#book.resuming.add(this);
      this.#book.changed(this.holder, 'waiting', 'waiting');
    }
  }

  resume(): void {
    this.#enter('running');
  }

  /** A job that has been told to stop has only `abortGrace` to do so, and waits for nothing. */
  stop(): void {
    this.#isStopping = true;
    this.#enter(this.#hold);
  }

  #enter(hold: Hold): void {
    const before = this.#hold;
    this.#hold = hold;
    this.#book.resuming.delete(this);
    this.#resumed?.resolve();
    this.#resumed = undefined;
    this.#book.changed(this.holder, before, hold);
  }
}
