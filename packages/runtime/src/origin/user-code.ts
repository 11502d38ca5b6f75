import {
  GridError,
  type GridNode,
  hasOwnResult,
  type JobFailure,
  type JobResult,
  type TaskCode,
  type TaskDefinition,
  type TaskInstance,
  userCodeError,
} from '@rekindle/core';
import { type Sealed, unseal } from '@rekindle/protocol';
import { ignore, isThenable } from '../support/waiting.js';
import { type ArgFilter, JobSource } from './job-source.js';
import { OUTLINES, type Outline, type Shortcut } from './shortcuts.js';

/** One run's instance of a task. Every call of its methods on the origin is made here, so that an error names the method. */
export class UserCode implements TaskCode {
  readonly instance: TaskInstance;
  readonly judges: boolean;
  readonly folds: boolean;
  readonly taskName: string;
  readonly #input: unknown;
  readonly #outline: Outline;

  constructor(definition: TaskDefinition, input: unknown, shortcut?: Shortcut) {
    this.instance = definition.create();
    this.#outline = shortcut ? OUTLINES[shortcut] : this.instance;
    this.judges = hasOwnResult(this.instance);
    this.folds = this.#outline.fold !== undefined;
    this.taskName = definition.name;
    this.#input = input;
  }

  get maps(): boolean {
    return this.#outline.map !== undefined;
  }

  get keepsGaps(): boolean {
    return this.#outline === OUTLINES.map;
  }

  get shares(): boolean {
    return this.instance.shared !== undefined;
  }

  /** Names the method that yields the jobs. */
  get source(): string {
    if (this.#outline !== this.instance) return `The iterable given to ${this.#named('map')}`;
    return this.#named(this.maps ? 'map' : 'split');
  }

  async shared(): Promise<unknown> {
    try {
      return await this.instance.shared?.(this.#outline === this.instance ? this.#input : undefined);
    } catch (error) {
      throw userCodeError(this.#named('shared'), error);
    }
  }

  /** Calls `map` or `split`. */
  jobs(nodes: readonly GridNode[], filter?: ArgFilter): JobSource {
    const instance = this.#outline;
    try {
      const items = instance.map ? instance.map(this.#input, [...nodes]) : instance.split?.(this.#input);
      return new JobSource(items, this, this.maps, filter);
    } catch (error) {
      throw userCodeError(this.source, error);
    }
  }

  result(result: JobResult, received: readonly JobResult[]): unknown {
    return this.#callSync('result', this.instance.result, result, received);
  }

  initial(): unknown {
    return this.#callSync('initial', this.instance.initial, this.#input);
  }

  fold(accumulator: unknown, value: unknown): unknown {
    return this.#callSync('fold', this.instance.fold, accumulator, value);
  }

  isEnough(accumulator: unknown): boolean {
    const { isEnough } = this.instance;
    return isEnough !== undefined && Boolean(this.#callSync('isEnough', isEnough, accumulator));
  }

  /** Whether the output takes a call of the user's code. */
  get reduces(): boolean {
    return this.#outline === this.instance && this.instance[this.folds ? 'finish' : 'reduce'] !== undefined;
  }

  /** The task's output, or a promise of it. */
  output(gathered: unknown, failures: readonly JobFailure[]): unknown {
    const method = this.folds ? 'finish' : 'reduce';
    const refuse = (error: unknown): never => {
      throw userCodeError(this.#named(method), error);
    };
    try {
      const output = this.#outline[method] ? this.#outline[method](gathered as unknown[], failures) : gathered;
      return isThenable(output) ? Promise.resolve(output).catch(refuse) : output;
    } catch (error) {
      return refuse(error);
    }
  }

  decode(encoded: Sealed): unknown {
    return unseal(encoded);
  }

  #callSync(name: string, method: unknown, first: unknown, second?: unknown): unknown {
    let answer: unknown;
    try {
      answer = (method as (first: unknown, second: unknown) => unknown).call(this.instance, first, second);
    } catch (error) {
      throw userCodeError(this.#named(name), error);
    }
    if (!isThenable(answer)) return answer;
    answer.then(ignore, ignore);
    throw new GridError('INVALID_TASK', `${this.#named(name)} returned a promise. Make it synchronous.`);
  }

  #named(method: string): string {
    return `${method}() of task "${this.taskName}"`;
  }
}
