import { GridError } from '@rekindle/core';
import { type MessageOf, type Sealed, sealThrown, sizeOf } from '@rekindle/protocol';
import type { FromExecutor, JobGroup, SubtaskCall } from '../executor/messages.js';
import type { Turnstile } from '../executor/turnstiles.js';
import { answerOf } from '../support/calls.js';
import { Alarm } from '../support/waiting.js';
import type { Dispatcher } from './dispatcher.js';
import type { NodeJob, StopOrder } from './node-job.js';
import type { Death, PooledExecutor } from './pooled-executor.js';

/** A batch should take a few ms. One that is still running after this has met a long job. */
const RECALL_AFTER = 25;

type Outcomes = MessageOf<FromExecutor, 'outcomes'>;

function groupsOf(jobs: readonly NodeJob[], executor: PooledExecutor): JobGroup[] {
  const groups: JobGroup[] = [];
  let previous: NodeJob['task'] | undefined;
  for (const { task, index, arg } of jobs) {
    if (task !== previous) {
      const { id: taskId, attempt, shared, rules, trace } = task;
      if (shared) executor.share(shared);
      groups.push({
        taskId,
        attempt,
        sharedKey: shared?.key,
        checkpointStates: rules.checkpointStates,
        trace,
        indexes: [],
        args: [],
      });
      previous = task;
    }
    const group = groups[groups.length - 1] as JobGroup;
    group.indexes.push(index);
    group.args.push(arg);
  }
  return groups;
}

/**
 * Jobs from one origin that an executor runs in a row, in one slot.
 *
 * While the batch is open, the node does not know which of them is running. To time or stop a job
 * it first recalls those that have not started; the last one left is then the one that runs.
 */
export class Batch {
  readonly id: number;
  readonly #dispatcher: Dispatcher;
  readonly #executor: PooledExecutor;
  readonly #jobs: NodeJob[];
  readonly #size: number;
  readonly #turnstile: Turnstile | undefined;
  readonly #alarm: Alarm;
  #phase: 'open' | 'recalling' | 'closed' | 'aborting' | 'ended';
  #reported = 0;
  #inSetup = false;
  #subtasks: Set<AbortController> | undefined;

  constructor(id: number, dispatcher: Dispatcher, executor: PooledExecutor, jobs: NodeJob[]) {
    const { task } = jobs[0] as NodeJob;
    this.id = id;
    this.#dispatcher = dispatcher;
    this.#executor = executor;
    this.#jobs = jobs;
    this.#size = jobs.length;
    this.#alarm = new Alarm(dispatcher.world.clock);
    this.#turnstile = jobs.length > 1 ? executor.takeTurnstile() : undefined;
    this.#phase = this.#turnstile ? 'open' : 'closed';
    executor.batches.add(id, this);
    executor.isReserved = task.alone;
    executor.jobsLeft -= jobs.length;
    this.#occupySlot(1);
    executor.worker.send({
      type: 'run',
      batch: id,
      name: task.name,
      turnstile: this.#turnstile,
      groups: groupsOf(jobs, executor),
    });
    if (this.#turnstile) this.#alarm.set(RECALL_AFTER, () => this.recall());
    else this.#watchRunningJob();
    if (executor.jobsLeft <= 0) executor.retire();
  }

  get unreported(): NodeJob[] {
    return this.#jobs.slice(this.#reported);
  }

  /** Takes back the jobs that have not started. */
  recall(): void {
    if (this.#phase !== 'open' || !this.#turnstile) return;
    this.#phase = 'recalling';
    this.#alarm.clear();
    this.#executor.worker.recall(this.#turnstile, this.#size, (started) => {
      if (this.#phase === 'recalling') this.#close(started);
    });
  }

  stop(isMeant: (job: NodeJob) => boolean, order: StopOrder): void {
    const meant = this.unreported.filter(isMeant);
    for (const job of meant) if (!job.stop || order.cause === 'cancelled') job.stop = order;
    if (meant.length === 0) return;
    this.recall();
    if (this.#jobs.at(-1)?.stop) this.#watchRunningJob();
  }

  received(message: Extract<FromExecutor, { batch: number }>): void {
    if (message.type === 'outcomes') this.#takeOutcomes(message);
    else if (message.type === 'call') this.#answerCall(message);
    else if (message.type === 'cut-short') this.#close(message.started);
    else if (message.type === 'setup') {
      this.#inSetup = message.underWay;
      this.#watchRunningJob();
    } else {
      const job = this.#unfinishedAt(message.position);
      if (!job || job.task.session.link.congested) return;
      job.task.session.link.send({ type: 'progress', ticket: job.ticket, data: message.data }, sizeOf(message.data));
    }
  }

  executorDied({ deliberate, solitary, serial, how, cause }: Death): void {
    const crashed = solitary && !deliberate;
    const { unreported } = this;
    const during = serial
      ? `during one of jobs ${unreported[0]?.index} to ${unreported.at(-1)?.index}`
      : 'with other jobs in it';
    const interruption = deliberate
      ? 'Its executor was killed to stop another job.'
      : `Its executor ${how}, ${during}.`;
    const error = sealThrown(
      crashed
        ? new GridError('JOB_CRASHED', `Its executor ${how}.`, { cause })
        : new GridError('JOB_INTERRUPTED', interruption),
    );
    // The job that was being stopped goes first, so that a task which fails names it.
    for (const job of unreported) if (job.stop) this.#dispatcher.reportStopped(job, job.stop);
    const details = { suspect: !deliberate, bystander: serial && !crashed };
    for (const job of unreported) {
      if (!job.stop) this.#dispatcher.reportFailure(job, crashed ? 'crashed' : 'interrupted', error, details);
    }
    this.#end();
  }

  #close(started: number): void {
    this.#phase = 'closed';
    this.#dispatcher.putBack(this.#jobs.splice(started));
    this.#watchRunningJob();
  }

  #watchRunningJob(): void {
    if (this.#phase !== 'closed') return;
    this.#alarm.clear();
    const job = this.#jobs.at(-1);
    if (!job) return;
    const { jobTimeout } = job.task.rules;
    if (job.stop) {
      this.#phase = 'aborting';
      this.#executor.worker.send({ type: 'abort', batch: this.id, reason: sealThrown(job.stop.error) });
      for (const subtask of this.#subtasks ?? []) subtask.abort();
      this.#alarm.set(this.#dispatcher.world.timing.abortGrace, () => this.#executor.kill());
    } else if (jobTimeout !== undefined && !this.#inSetup) {
      this.#alarm.set(jobTimeout, () => {
        const error = new GridError('JOB_TIMEOUT', `It ran past its jobTimeout of ${jobTimeout} ms.`);
        this.stop((other) => other === job, { cause: 'timeout', error });
      });
    }
  }

  #takeOutcomes({ values, threw, ms, end }: Outcomes): void {
    const dispatcher = this.#dispatcher;
    const errors = threw && new Set(threw);
    const tickets: number[] = [];
    const accepted: Sealed[] = [];
    let job: NodeJob | undefined;
    for (let at = 0; at < values.length; at++) {
      job = this.#jobs[this.#reported++] as NodeJob;
      const wasAborted = end !== undefined && end !== 'finished' && at === values.length - 1;
      // A job that a drain would have interrupted may have finished first.
      if (job.stop && (job.stop.cause !== 'interrupted' || wasAborted)) dispatcher.reportStopped(job, job.stop);
      else if (errors?.has(at)) dispatcher.reportFailure(job, 'exception', values[at]);
      else {
        tickets.push(job.ticket);
        accepted.push(values[at]);
      }
    }
    if (job) dispatcher.reportDone(job.task, tickets, accepted, ms);
    if (!end) return;
    dispatcher.putBack(this.#jobs.splice(this.#reported));
    this.#end();
    // Ending the executor ends whatever the aborted job left running in it.
    if (end === 'messy') this.#executor.retire(dispatcher.world.timing.abortGrace);
    else if (this.#executor.retiring) this.#executor.retire();
  }

  #end(): void {
    const executor = this.#executor;
    if (!this.#subtasks?.size) this.#occupySlot(-1);
    this.#phase = 'ended';
    this.#alarm.clear();
    for (const subtask of this.#subtasks ?? []) subtask.abort();
    if (this.#turnstile) executor.returnTurnstile(this.#turnstile, this.#size);
    executor.batches.take(this.id);
    executor.isReserved = false;
    this.#dispatcher.batchEnded(this);
  }

  #unfinishedAt(position: number): NodeJob | undefined {
    const job = position >= this.#reported ? this.#jobs[position] : undefined;
    return job?.stop?.cause === 'cancelled' ? undefined : job;
  }

  #answerCall({ request, position, call }: MessageOf<FromExecutor, 'call'>): void {
    const job = this.#unfinishedAt(position);
    if (!job) {
      this.#executor.refuseLateCall(request);
      return;
    }
    const { link, checkpointCalls } = job.task.session;
    const work =
      call.type === 'subtask'
        ? this.#runSubtask(job, call)
        : checkpointCalls.make((relayed) =>
            link.send({ ...call, request: relayed, ticket: job.ticket }, sizeOf(call.value)),
          );
    void answerOf(work).then((answer) => this.#executor.worker.send({ type: 'answer', request, ...answer }));
  }

  /** The slot is free while the job waits, or a subtask could wait for ever for the slot that its parent holds. */
  async #runSubtask(job: NodeJob, call: SubtaskCall): Promise<Sealed> {
    if (job.stop) throw job.stop.error;
    const controller = new AbortController();
    this.#subtasks ??= new Set();
    if (this.#subtasks.add(controller).size === 1) this.#occupySlot(-1);
    this.recall();
    this.#dispatcher.requestPass();
    try {
      return await this.#dispatcher.coordinator.runSubtask(call, job.task.rules.depth + 1, controller.signal);
    } finally {
      this.#subtasks.delete(controller);
      if (this.#subtasks.size === 0 && this.#phase !== 'ended') this.#occupySlot(1);
    }
  }

  #occupySlot(change: 1 | -1): void {
    this.#executor.busySlots += change;
    this.#dispatcher.running += change;
  }
}
