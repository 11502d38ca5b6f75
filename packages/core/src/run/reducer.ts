import type { JobFailure } from '../job-result.js';
import { SerialMap } from '../serial-map.js';
import type { TaskCode } from './ports.js';

/** A value that waits for those before it. A job that gave none has no `value`. */
interface Waiting {
  readonly value?: unknown;
  readonly bytes: number;
}

/** All that a reducer with `fold` has built up. Journals store it. */
export interface ReducerState {
  readonly accumulator: unknown;
  readonly consumed: number;
  readonly waiting: ReadonlyMap<number, Waiting>;
  readonly failures: readonly JobFailure[];
  readonly completed: number;
  readonly dropped: number;
}

type ReducerCode = Pick<TaskCode, 'folds' | 'keepsGaps' | 'initial' | 'fold' | 'isEnough'>;

const NO_VALUE: Waiting = { bytes: 0 };

/** Puts a run's values in order, and folds or collects them. */
export class Reducer {
  failures: JobFailure[] = [];
  completed = 0;
  dropped = 0;
  /** How many jobs' outcomes have been passed on, in order. */
  consumed = 0;
  waitingBytes = 0;
  /** `isEnough()` held. */
  hasEnough = false;

  readonly #code: ReducerCode;
  readonly #inSplitOrder: boolean;
  /** Without `fold`: the values so far, and the index of each. */
  readonly #values: unknown[] = [];
  readonly #indexes: number[] = [];
  #waiting: SerialMap<Waiting> | undefined = undefined;
  #accumulator: unknown;
  #isOutOfOrder = false;

  constructor(code: ReducerCode, order: 'split' | 'arrival') {
    this.#code = code;
    this.#inSplitOrder = order === 'split';
    this.#accumulator = code.folds ? code.initial() : undefined;
  }

  accept(index: number, value: unknown, bytes: number): void {
    this.completed++;
    if (!this.#inSplitOrder || index === this.consumed) {
      this.#take(index, value);
      this.#advance();
    } else if (index > this.consumed) {
      this.#hold(index, { value, bytes });
    } else {
      // A retried job, whose turn has passed.
      this.#take(index, value);
      this.#isOutOfOrder = true;
    }
  }

  drop(index: number, failure?: JobFailure): void {
    this.dropped++;
    if (failure) this.failures.push(failure);
    if (!this.#inSplitOrder || index === this.consumed) this.#advance();
    else if (index > this.consumed) this.#hold(index, NO_VALUE);
  }

  /** Awaits the jobs that had failed for good once more, and gives them. */
  reopen(): JobFailure[] {
    const reopened = this.failures;
    this.failures = [];
    this.dropped -= reopened.length;
    if (!this.#inSplitOrder) this.consumed -= reopened.length;
    for (const { index } of reopened) this.#waiting?.take(index);
    return reopened;
  }

  /** The values that are still held, or `undefined` once `fold` has consumed any. */
  retained(): { index: number; value: unknown }[] | undefined {
    const waiting = this.#waitingValues();
    if (this.#code.folds) return waiting.length === this.completed ? waiting : undefined;
    return [...this.#indexes.map((index, at) => ({ index, value: this.#values[at] })), ...waiting];
  }

  /** Takes the values that wait for jobs which will never finish. Gives the accumulator, or without `fold` the values. */
  close(): unknown {
    if (this.#waiting?.size) {
      for (const { index, value } of this.#waitingValues()) this.#take(index, value);
      this.#waiting.clear();
    }
    this.failures.sort((a, b) => a.index - b.index);
    if (this.#code.folds) return this.#accumulator;
    if (this.#code.keepsGaps && (this.dropped > 0 || this.#values.length > this.consumed)) return this.#byIndex();
    if (!this.#isOutOfOrder) return this.#values.slice();
    return (this.retained() ?? []).sort((a, b) => a.index - b.index).map(({ value }) => value);
  }

  snapshot(): ReducerState {
    const { consumed, failures, completed, dropped } = this;
    const waiting = new Map(this.#waiting?.entries());
    return { accumulator: this.#accumulator, consumed, waiting, failures, completed, dropped };
  }

  restore({ accumulator, consumed, waiting, failures, completed, dropped }: ReducerState): void {
    this.#accumulator = accumulator;
    this.#waiting = undefined;
    this.waitingBytes = 0;
    for (const [index, entry] of waiting) this.#hold(index, entry);
    Object.assign(this, { consumed, failures: [...failures], completed, dropped });
  }

  #byIndex(): unknown[] {
    const length = this.#indexes.reduce((most, index) => Math.max(most, index + 1), this.consumed);
    const values = new Array<unknown>(length).fill(undefined);
    for (const [at, index] of this.#indexes.entries()) values[index] = this.#values[at];
    return values;
  }

  #hold(index: number, entry: Waiting): void {
    this.#waiting ??= new SerialMap();
    this.#waiting.add(index, entry);
    this.waitingBytes += entry.bytes;
  }

  #waitingValues(): { index: number; value: unknown }[] {
    const withValues = (this.#waiting?.entries() ?? []).filter(([, entry]) => 'value' in entry);
    return withValues.map(([index, { value }]) => ({ index, value }));
  }

  #advance(): void {
    this.consumed++;
    while (this.#waiting?.size) {
      const next = this.#waiting.take(this.consumed);
      if (!next) return;
      this.waitingBytes -= next.bytes;
      if ('value' in next) this.#take(this.consumed, next.value);
      this.consumed++;
    }
  }

  #take(index: number, value: unknown): void {
    if (!this.#code.folds) {
      this.#values.push(value);
      this.#indexes.push(index);
    } else if (!this.hasEnough) {
      this.#accumulator = this.#code.fold(this.#accumulator, value);
      this.hasEnough = this.#code.isEnough(this.#accumulator);
    }
  }
}
