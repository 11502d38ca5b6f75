import { GridError, type GridNode, type TaskInstance } from '@rekindle/core';
import { type MessageOf, type Sealed, seal, sealThrown, unseal } from '@rekindle/protocol';
import type { FromExecutor, JobGroup, ToExecutor } from '../ipc/executor-messages.js';
import { pass } from '../ipc/start-gates.js';
import { inTrace } from '../support/trace-context.js';
import { isThenable } from '../support/waiting.js';
import { runActor } from './actor-job.js';
import type { WorkerHost } from './program.js';
import { type JobOwner, type JobServices, RunningJob } from './running-job.js';
import { startWhenAllowed } from './start-permission.js';
import { Setup, type TaskInstances } from './task-instances.js';

type Order = MessageOf<ToExecutor, 'run'>;

/** What a batch needs of its executor. */
export interface BatchServices extends JobServices {
  readonly node: GridNode;
  readonly host: WorkerHost;
  readonly instances: Pick<TaskInstances, 'get'>;
  /** Calls `report` after the current run of synchronous jobs, and before another batch starts. */
  reportSoon(report: () => void): void;
  ended(batch: number): void;
}

/** Runs a batch's jobs one after another, and reports their outcomes together. */
export class RunningBatch implements JobOwner {
  readonly services: BatchServices;
  readonly id: number;
  /** How many outcomes the node has been sent. */
  reported = 0;
  readonly #order: Order;
  #task: TaskInstance | Setup | undefined;
  #current: RunningJob | undefined;
  #halted = false;
  #runsActors = false;
  /** What the meter has been told that its job declared. */
  #metered = 0;
  /** Whether each outcome leaves the process before the next job starts. */
  #reportsEach: boolean;

  #values: Sealed[] = [];
  #threw: number[] | undefined;
  #timedFrom: number;
  #timedTo: number | undefined;
  #end: MessageOf<FromExecutor, 'outcomes'>['end'];
  #reportIsDue = false;
  #onReported: (() => void) | undefined;

  constructor(services: BatchServices, order: Order) {
    this.services = services;
    this.id = order.batch;
    this.#order = order;
    this.#reportsEach = order.reportsEach;
    this.#timedFrom = services.host.clock.now();
  }

  async run(): Promise<void> {
    const { gate, groups, size } = this.#order;
    const { host } = this.services;
    if (gate) host.outcomeLog?.clear(gate.cell);
    // This takes the pipe's frames off the stack. Every error that a job throws would have to capture and print them.
    await undefined;
    let position = 0;
    jobs: for (const group of groups) {
      for (let at = 0, task = -1, taskEnd = 0; at < group.args.length; at++) {
        if (at === taskEnd) taskEnd += group.sizes[++task] as number;
        if (this.#halted || (gate && !pass(host.gates, gate, position))) break jobs;
        const job = new RunningJob(this, group, group.taskIds[task] as string, group.indexes[at] as number, position);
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
        if (job.wasAborted) await this.#endSubprocesses(job);
        job.finish();
        this.#add(outcome, threw);
        // An aborted job's outcome goes with the batch's end, which is how the node knows of the abort.
        if (++position < size && !this.#halted && !this.#logged(outcome, threw)) await this.#nextReport();
      }
    }
    this.#timedTo = host.clock.now();
    if (this.#metered) host.meter?.jobEnded(this.#metered);
    this.#end = this.#howItEnded();
    this.#reportSoon();
  }

  /** Aborts the current job, and starts no other. */
  abort(reason: Error): void {
    this.#halted = true;
    if (!this.#end) this.#current?.abort(reason);
  }

  killSubprocesses(): void {
    if (this.#current) this.services.host.subprocesses.kill(this.#current);
  }

  /** Reports what has finished and what has started, so that the job which ends the process is known. */
  cutShort(): void {
    const started = this.reported + this.#values.length + (this.#current?.isOver ? 0 : 1);
    this.#report();
    if (!this.#end) this.services.host.send({ type: 'cut-short', batch: this.id, started });
  }

  halt(): void {
    this.abort(new GridError('JOB_INTERRUPTED', 'Its executor was stopped.'));
  }

  #start(job: RunningJob, group: JobGroup, arg: Sealed): unknown {
    const { host, instances } = this.services;
    this.#task ??= instances.get(this.#order.name);
    const task = this.#task;
    if (task instanceof Setup) return this.#awaitSetup(task, job).then(() => this.#start(job, group, arg));
    const { actor } = task;
    this.#runsActors = actor !== undefined;
    const body = actor
      ? () => runActor(actor, { arg: unseal(arg), job }, host.clock, group.checkpointStates)
      : () => task.execute?.(unseal(arg), job);
    if (group.limits) return startWhenAllowed(job, host.clock, () => this.#beginLimited(job, group, body));
    // Each frame between here and the job's code is in the stack of every error that it throws.
    return group.trace || this.#order.memory ? this.#begin(job, group, body) : host.within(job, body);
  }

  #beginLimited(job: RunningJob, group: JobGroup, body: () => unknown): unknown {
    const { host } = this.services;
    this.#timedFrom = host.clock.now();
    const value = this.#begin(job, group, body);
    if (group.limits?.hasRate && isThenable(value)) host.send({ type: 'started', batch: this.id });
    return value;
  }

  #begin(job: RunningJob, { trace }: JobGroup, body: () => unknown): unknown {
    const { host } = this.services;
    if (this.#order.memory) {
      this.#metered = this.#order.memory;
      host.meter?.jobStarted(this.#metered);
    }
    return trace ? inTrace(trace, () => host.within(job, body)) : host.within(job, body);
  }

  /** Set-up counts neither against `jobTimeout` nor as the job's duration. An abort ends the wait, and not the set-up. */
  async #awaitSetup(setup: Setup, job: RunningJob): Promise<void> {
    const { host } = this.services;
    host.send({ type: 'setup', batch: this.id, elapsed: host.clock.now() - setup.startedAt });
    try {
      await setup.wait(job.signal);
    } finally {
      this.#task = undefined;
      host.send({ type: 'setup', batch: this.id, elapsed: undefined });
      this.#timedFrom = host.clock.now();
    }
    job.signal.throwIfAborted();
  }

  /** An aborted job has not ended while its subprocesses run. If they outlast its grace, the node has them killed. */
  async #endSubprocesses(job: RunningJob): Promise<void> {
    const { subprocesses } = this.services.host;
    await subprocesses.ended(job);
    // Their own children may have outlived them.
    subprocesses.kill(job);
  }

  #howItEnded(): 'finished' | 'aborted' | 'messy' {
    if (!this.#current?.wasAborted) return 'finished';
    // A stopped actor cannot say whether the promises that it invoked have ended.
    return this.#runsActors ? 'messy' : 'aborted';
  }

  /** Whether the outcome can reach the node even if the next job blocks the thread. */
  #logged(outcome: Sealed, threw: boolean): boolean {
    const { outcomeLog } = this.services.host;
    const { gate } = this.#order;
    if (outcomeLog && gate && !this.#reportsEach) this.#reportsEach = !outcomeLog.add(gate.cell, outcome, threw);
    return !this.#reportsEach;
  }

  #nextReport(): Promise<void> {
    return new Promise((resolve) => {
      this.#onReported = resolve;
    });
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
    this.services.reportSoon(this.#report);
  }

  readonly #report = (): void => {
    const { host } = this.services;
    const now = this.#timedTo ?? host.clock.now();
    const values = this.#values;
    const ms = (now - this.#timedFrom) / Math.max(1, values.length);
    host.send(
      { type: 'outcomes', batch: this.id, from: this.reported, values, threw: this.#threw, ms, end: this.#end },
      this.#onReported,
    );
    this.reported += values.length;
    this.#values = [];
    this.#threw = undefined;
    this.#timedFrom = now;
    this.#reportIsDue = false;
    this.#onReported = undefined;
    if (this.#end) this.services.ended(this.id);
  };
}
