import type { GridNode, JobFailure, JobResult } from '@rekindle/core';
import { tagOf } from '../ipc/coordinator-messages.js';
import type { ArgFilter, JobSource } from '../origin/job-source.js';
import type { RunPlan } from '../origin/run-plan.js';
import { UserCode } from '../origin/user-code.js';

/** Marks every call of a task's methods as that task's work, so that the node can tell who blocks or ends a coordinator. */
export class TracedCode extends UserCode {
  readonly #within: <TValue>(body: () => TValue) => TValue;

  constructor({ id, kind, input, options }: RunPlan, within: <TValue>(tag: number, body: () => TValue) => TValue) {
    const { definition } = kind;
    const tag = tagOf(id);
    super({ ...definition, create: () => within(tag, () => definition.create()) }, input, options.shortcut);
    this.#within = (body) => within(tag, body);
  }

  override shared(): Promise<unknown> {
    return this.#within(() => super.shared());
  }

  /** A generator's body runs when it is pulled. */
  override jobs(nodes: readonly GridNode[], filter?: ArgFilter): JobSource {
    const source = this.#within(() => super.jobs(nodes, filter));
    const [pull, pullSync] = [source.pull.bind(source), source.pullSync.bind(source)];
    return Object.assign(source, { pull: () => this.#within(pull), pullSync: () => this.#within(pullSync) });
  }

  override result(result: JobResult, received: readonly JobResult[]): unknown {
    return this.#within(() => super.result(result, received));
  }

  override initial(): unknown {
    return this.#within(() => super.initial());
  }

  override fold(accumulator: unknown, value: unknown): unknown {
    return this.#within(() => super.fold(accumulator, value));
  }

  override isEnough(accumulator: unknown): boolean {
    return this.#within(() => super.isEnough(accumulator));
  }

  override output(gathered: unknown, failures: readonly JobFailure[]): unknown {
    return this.#within(() => super.output(gathered, failures));
  }
}
