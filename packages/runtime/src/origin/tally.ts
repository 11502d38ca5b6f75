import {
  failsOverByDefault,
  GridError,
  hasOwnResult,
  type JobFailure,
  type JobResult,
  JobResultPolicy,
  messageOf,
  quoted,
  type TaskInstance,
  type TaskOptions,
  userCodeError,
} from '@rekindle/core';
import { SerialMap } from '../support/serial-map.js';
import { ignore, isThenable } from '../support/waiting.js';

/** What becomes of an attempt. `finish` accepts a value, if there is one, and ends the task. Stored in journals. */
export type Verdict = 'accept' | 'finish' | 'failover' | 'skip' | 'fail';

/** A value that waits for those before it. A job that gave none has no `value`. */
interface Waiting {
  readonly value?: unknown;
  readonly bytes: number;
}

export interface TallyState {
  readonly accumulator: unknown;
  readonly consumed: number;
  readonly waiting: ReadonlyMap<number, Waiting>;
  readonly failures: readonly JobFailure[];
  readonly completed: number;
  readonly dropped: number;
}

const NO_VALUE: Waiting = { bytes: 0 };

/** Runs a task's `result`, `fold` and `reduce`. It does no I/O, so a journal can be replayed through it. */
export class Tally {
  readonly task: TaskInstance;
  /** Whether the task has a `result()` of its own. */
  readonly judges: boolean;
  readonly folds: boolean;
  failures: JobFailure[] = [];
  completed = 0;
  dropped = 0;
  /** How many jobs' outcomes have been passed on, in order. */
  consumed = 0;
  waitingBytes = 0;
  /** `result()` answered `'REDUCE'`, or `isEnough()` held. */
  finishedEarly = false;

  readonly #name: string;
  readonly #inSplitOrder: boolean;
  readonly #received: JobResult[] = [];
  /** Without `fold`: the values so far, and the index of each. */
  readonly #values: unknown[] = [];
  readonly #indexes: number[] = [];
  #waiting: SerialMap<Waiting> | undefined;
  #accumulator: unknown;
  #hasEnough = false;

  constructor(task: TaskInstance, name: string, { input, options }: { input: unknown; options: TaskOptions }) {
    this.task = task;
    this.judges = hasOwnResult(task);
    this.folds = task.fold !== undefined;
    this.#name = name;
    this.#inSplitOrder = options.order !== 'arrival';
    if (this.folds) this.#accumulator = this.#call('initial', () => task.initial?.(input));
  }

  judge(result: JobResult): Verdict {
    let answer: unknown;
    try {
      answer = this.#call('result', () => this.task.result(result, this.#received));
    } catch (error) {
      if (result.error && (error === result.error || (error as Error).cause === result.error)) return 'fail';
      throw error;
    }
    const verdict = this.#verdictFor(answer, result);
    if (!this.folds && !result.cause && (verdict === 'accept' || verdict === 'finish')) this.#received.push(result);
    if (verdict === 'finish') this.finishedEarly = true;
    return verdict;
  }

  accept(index: number, value: unknown, bytes: number): void {
    this.completed++;
    if (this.#inSplitOrder && index !== this.consumed) {
      this.#hold(index, { value, bytes });
      return;
    }
    this.#take(index, value);
    this.#advance();
  }

  drop(index: number, failure?: JobFailure): void {
    this.dropped++;
    if (failure) this.failures.push(failure);
    if (this.#inSplitOrder && index !== this.consumed) this.#hold(index, NO_VALUE);
    else this.#advance();
  }

  /** The values that are still held, or `undefined` once `fold` has consumed any. */
  retained(): { index: number; value: unknown }[] | undefined {
    const waiting = this.#waitingValues();
    if (this.folds) return waiting.length === this.completed ? waiting : undefined;
    return [...this.#indexes.map((index, at) => ({ index, value: this.#values[at] })), ...waiting];
  }

  /** The task's output, or a promise of it. */
  output(): unknown {
    const { task, failures } = this;
    if (this.#waiting?.size) {
      for (const { index, value } of this.#waitingValues()) this.#take(index, value);
      this.#waiting.clear();
    }
    failures.sort((a, b) => a.index - b.index);
    if (this.folds) return task.finish ? task.finish(this.#accumulator, failures) : this.#accumulator;
    return task.reduce ? task.reduce(this.#values.slice(), failures) : this.#values;
  }

  /** Only for a task that folds. */
  get state(): TallyState {
    const { consumed, failures, completed, dropped } = this;
    return {
      accumulator: this.#accumulator,
      consumed,
      waiting: new Map(this.#waiting?.entries()),
      failures,
      completed,
      dropped,
    };
  }

  set state({ accumulator, consumed, waiting, failures, completed, dropped }: TallyState) {
    this.#accumulator = accumulator;
    this.#waiting = undefined;
    this.waitingBytes = 0;
    for (const [index, entry] of waiting) this.#hold(index, entry);
    Object.assign(this, { consumed, failures: [...failures], completed, dropped });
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
    if (!this.folds) {
      this.#values.push(value);
      this.#indexes.push(index);
    } else if (!this.#hasEnough) {
      this.#accumulator = this.#call('fold', () => this.task.fold?.(this.#accumulator, value));
      if (this.task.isEnough && this.#call('isEnough', () => this.task.isEnough?.(this.#accumulator))) {
        this.#hasEnough = this.finishedEarly = true;
      }
    }
  }

  #verdictFor(answer: unknown, result: JobResult): Verdict {
    if (answer === 'FAILOVER') return 'failover';
    if (answer === 'SKIP') return 'skip';
    if (answer === 'REDUCE') return 'finish';
    if (answer !== 'WAIT' && answer !== undefined) {
      throw new GridError(
        'INVALID_TASK',
        `result() of task "${this.#name}" returned ${JSON.stringify(messageOf(answer))}. ` +
          `Return nothing, or one of ${quoted(Object.keys(JobResultPolicy))}.`,
      );
    }
    if (!result.cause) return 'accept';
    return failsOverByDefault(result) ? 'failover' : 'fail';
  }

  #call(method: string, call: () => unknown): unknown {
    let answer: unknown;
    try {
      answer = call();
    } catch (error) {
      throw userCodeError(`${method}() of task "${this.#name}"`, error);
    }
    if (!isThenable(answer)) return answer;
    answer.then(ignore, ignore);
    throw new GridError('INVALID_TASK', `${method}() of task "${this.#name}" returned a promise. Make it synchronous.`);
  }
}
