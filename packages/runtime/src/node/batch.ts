import { GridError } from '@rekindle/core';
import { type MessageOf, type Sealed, sealThrown, sizeOf } from '@rekindle/protocol';
import type { FromExecutor, SubtaskCall } from '../ipc/executor-messages.js';
import type { Turnstile } from '../ipc/turnstiles.js';
import { answerOf } from '../support/calls.js';
import { Alarm } from '../support/waiting.js';
import type { Dispatcher } from './dispatcher.js';
import type { NodeJob, StopOrder } from './node-job.js';
import type { Death, PooledExecutor } from './pooled-executor.js';
import { Subtasks } from './subtasks.js';

/** A batch should take a few ms. One that is still running after this has met a long job. */
const RECALL_AFTER = 25;

type Outcomes = MessageOf<FromExecutor, 'outcomes'>;

function timedOut(ms: number): StopOrder {
  return { cause: 'timeout', error: new GridError('JOB_TIMEOUT', `It ran past its jobTimeout of ${ms} ms.`) };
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
  #holdsSlot = false;
  #subtasks: Subtasks | undefined;

  constructor(id: number, dispatcher: Dispatcher, executor: PooledExecutor, jobs: NodeJob[]) {
    this.id = id;
    this.#dispatcher = dispatcher;
    this.#executor = executor;
    this.#jobs = jobs;
    this.#size = jobs.length;
    this.#alarm = new Alarm(dispatcher.world.clock);
    this.#turnstile = jobs.length > 1 ? executor.takeTurnstile() : undefined;
    this.#phase = this.#turnstile ? 'open' : 'closed';
    executor.batches.add(id, this);
    this.#holdSlot(true);
    executor.run(id, jobs, this.#turnstile);
    if (this.#turnstile) this.#alarm.set(RECALL_AFTER, () => this.recall());
    else this.#watchRunningJob();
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

  /** Once it is known which job runs, either stops that job or times it. */
  #watchRunningJob(): void {
    const job = this.#jobs.at(-1);
    if (this.#phase !== 'closed' || !job) return;
    const { jobTimeout } = job.task.rules;
    if (job.stop) this.#abort(job.stop);
    else if (jobTimeout === undefined || this.#inSetup) this.#alarm.clear();
    else this.#alarm.set(jobTimeout, () => this.stop((other) => other === job, timedOut(jobTimeout)));
  }

  #abort({ error }: StopOrder): void {
    this.#phase = 'aborting';
    this.#executor.worker.send({ type: 'abort', batch: this.id, reason: sealThrown(error) });
    this.#subtasks?.cancel();
    this.#alarm.set(this.#dispatcher.world.timing.abortGrace, () => this.#executor.kill());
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
    this.#holdSlot(false);
    this.#phase = 'ended';
    this.#alarm.clear();
    this.#subtasks?.cancel();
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
  #runSubtask(job: NodeJob, call: SubtaskCall): Promise<Sealed> {
    this.#subtasks ??= new Subtasks(this.#dispatcher.coordinator, (isWaiting) => {
      this.#holdSlot(!isWaiting && this.#phase !== 'ended');
      this.#dispatcher.requestPass();
    });
    this.recall();
    return this.#subtasks.run(job, call);
  }

  #holdSlot(holds: boolean): void {
    const change = Number(holds) - Number(this.#holdsSlot);
    this.#holdsSlot = holds;
    this.#executor.busySlots += change;
    this.#dispatcher.running += change;
  }
}
