import { GridError, type TaskInstance } from '@rekindle/core';
import { type MessageOf, type Sealed, seal, sealThrown, unseal } from '@rekindle/protocol';
import type { FromExecutor, JobGroup, ToExecutor } from '../ipc/executor-messages.js';
import { pass } from '../ipc/turnstiles.js';
import { inTrace } from '../support/trace-context.js';
import { isThenable } from '../support/waiting.js';
import { runActor } from './actor-job.js';
import type { Executor } from './executor.js';
import { RunningJob } from './running-job.js';

type Order = MessageOf<ToExecutor, 'run'>;

/** Runs a batch's jobs one after another, and reports their outcomes together. */
export class RunningBatch {
  readonly executor: Executor;
  readonly id: number;
  /** How many outcomes the node has been sent. */
  reported = 0;
  readonly #order: Order;
  readonly #onEnd: () => void;
  #current: RunningJob | undefined;
  #halted = false;
  #runsActors = false;

  #values: Sealed[] = [];
  #threw: number[] | undefined;
  #timedFrom: number;
  #timedTo: number | undefined;
  #end: MessageOf<FromExecutor, 'outcomes'>['end'];
  #reportIsDue = false;

  constructor(executor: Executor, order: Order, onEnd: () => void) {
    this.executor = executor;
    this.id = order.batch;
    this.#order = order;
    this.#onEnd = onEnd;
    this.#timedFrom = executor.host.clock.now();
  }

  async run(): Promise<void> {
    const { turnstile, groups } = this.#order;
    const { turnstiles, clock } = this.executor.host;
    let position = 0;
    jobs: for (const group of groups) {
      for (let at = 0; at < group.args.length; at++, position++) {
        if (this.#halted || (turnstile && !pass(turnstiles, turnstile, position))) break jobs;
        const job = new RunningJob(this, group, group.indexes[at] as number, position);
        this.#current = job;
        let outcome: Sealed;
        let threw = false;
        try {
          const value = this.#start(job, group, group.args[at]);
          outcome = seal(isThenable(value) ? await value : value, 'value');
        } catch (error) {
          outcome = sealThrown(error);
          threw = true;
        }
        // An aborted job has not ended while its subprocesses run. If they go on, the node kills them and us.
        if (job.wasAborted) await this.executor.host.subprocessesEnded(job);
        job.finish();
        this.#add(outcome, threw);
      }
    }
    this.#timedTo = clock.now();
    this.#end = this.#howItEnded();
    this.#reportSoon();
  }

  /** The node has shut the turnstile first, so the current job is the batch's last. */
  abort(reason: Error): void {
    if (!this.#end) this.#current?.abort(reason);
  }

  /** Reports what has finished and what has started, so that the job which ends the process is known. */
  cutShort(): void {
    const started = this.reported + this.#values.length + 1;
    this.#report();
    if (!this.#end) this.executor.host.send({ type: 'cut-short', batch: this.id, started });
  }

  halt(): void {
    this.#halted = true;
    this.abort(new GridError('JOB_INTERRUPTED', 'Its executor was stopped.'));
  }

  #start(job: RunningJob, group: JobGroup, arg: Sealed): unknown {
    const task = this.executor.instanceOf(this.#order.name);
    if (task instanceof Promise) return this.#awaitSetup(task, job).then(() => this.#start(job, group, arg));
    if (group.trace) return inTrace(group.trace, () => this.#callBody(task, job, group, arg));
    return this.#callBody(task, job, group, arg);
  }

  #callBody(task: TaskInstance, job: RunningJob, group: JobGroup, arg: Sealed): unknown {
    const { host } = this.executor;
    const { actor } = task;
    if (!actor) return host.within(job, () => task.execute?.(unseal(arg), job));
    this.#runsActors = true;
    return host.within(job, () => runActor(actor, { arg: unseal(arg), job }, host.clock, group.checkpointStates));
  }

  /** Set-up counts neither against `jobTimeout` nor as the job's duration. */
  async #awaitSetup(setup: Promise<unknown>, job: RunningJob): Promise<void> {
    const { host } = this.executor;
    host.send({ type: 'setup', batch: this.id, underWay: true });
    try {
      await setup;
    } finally {
      host.send({ type: 'setup', batch: this.id, underWay: false });
      this.#timedFrom = host.clock.now();
    }
    if (job.wasAborted) throw job.signal.reason;
  }

  #howItEnded(): 'finished' | 'aborted' | 'messy' {
    if (!this.#current?.wasAborted) return 'finished';
    // A stopped actor cannot say whether the promises that it invoked have ended.
    return this.#runsActors ? 'messy' : 'aborted';
  }

  #add(outcome: Sealed, threw: boolean): void {
    if (threw) {
      this.#threw ??= [];
      this.#threw.push(this.#values.length);
    }
    this.#values.push(outcome);
    this.#reportSoon();
  }

  #reportSoon(): void {
    if (this.#reportIsDue) return;
    this.#reportIsDue = true;
    this.executor.host.soon(this.#report);
  }

  readonly #report = (): void => {
    const { host } = this.executor;
    const now = this.#timedTo ?? host.clock.now();
    const values = this.#values;
    const ms = (now - this.#timedFrom) / Math.max(1, values.length);
    host.send({ type: 'outcomes', batch: this.id, values, threw: this.#threw, ms, end: this.#end });
    this.reported += values.length;
    this.#values = [];
    this.#threw = undefined;
    this.#timedFrom = now;
    this.#reportIsDue = false;
    if (this.#end) this.#onEnd();
  };
}
