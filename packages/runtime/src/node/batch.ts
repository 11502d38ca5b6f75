import { ALONE, type Clock, NOT_ISOLATED, narrowed } from '@rekindle/core';
import { type MessageOf, type Sealed, sealThrown } from '@rekindle/protocol';
import type { FromExecutor, StartCall, SubtaskCall } from '../ipc/executor-messages.js';
import { decodeOutcomes } from '../ipc/outcome-log.js';
import type { StartGate } from '../ipc/start-gates.js';
import { NO_BATCH } from '../ipc/watchdog-messages.js';
import { answerOf } from '../support/calls.js';
import { Alarm } from '../support/waiting.js';
import { BatchJobs, type Outcomes } from './batch-jobs.js';
import type { BatchSizes } from './batch-sizes.js';
import { weightOf } from './executor-kind.js';
import type { Holding } from './holding.js';
import type { BatchHost, BatchMessage, HostedBatch } from './hosted-batch.js';
import type { JobReports } from './job-reports.js';
import { JobTimer } from './job-timer.js';
import type { Delivery, JobRunner, NodeJob, StopOrder } from './node-job.js';
import type { NodeResources } from './node-resources.js';
import {
  heldBackByLimit,
  heldUpTooLong,
  jobTimedOut,
  lateCall,
  needsOwnExecutor,
  setupTimedOut,
} from './stop-orders.js';
import { type SubtaskRunner, Subtasks } from './subtasks.js';
import { type Block, STALLED_AFTER } from './thread-monitor.js';

/** A batch should take a few ms. One that is still running after this has met a long job. */
const RECALL_AFTER = 25;
const DEFAULT_SETUP_TIMEOUT = 60_000;

/** What a batch needs of its node. */
export interface BatchSurroundings {
  readonly clock: Clock;
  readonly abortGrace: number;
  readonly reports: JobReports;
  readonly sizes: Pick<BatchSizes, 'observe' | 'doubt' | 'expectedMs'>;
  readonly subtasks: SubtaskRunner;
  readonly resources: Pick<NodeResources, 'plainJobsChanged' | 'holdingFor'>;
  /** Takes jobs that an executor was sent and did not start. */
  putBack(jobs: readonly NodeJob[]): void;
}

/**
 * Jobs that an executor runs in a row, in one slot. A job with needs is a batch by itself.
 *
 * While the batch is `open`, the node does not know which of them is running. To time or stop a job
 * it first recalls those that have not started; once `closed`, the last one left is the one that
 * runs. A batch is `abandoned` if its jobs were reported while one still ran, and `withdrawn` if all
 * were taken back. Either way it holds no slot, and only waits for the executor's last message.
 */
export class Batch implements HostedBatch, JobRunner {
  readonly id: number;
  readonly #node: BatchSurroundings;
  readonly #executor: BatchHost;
  readonly #jobs: BatchJobs;
  /** That of its first job. The others' are alike. */
  readonly #task: Delivery;
  readonly #size: number;
  readonly #gate: StartGate | undefined;
  readonly #reportsEach: boolean;
  readonly #startedAt: number;
  readonly #holding: Holding | undefined;
  /** Times the recall, `setup()` or the abort's grace. */
  readonly #alarm: Alarm;
  #timer: JobTimer | undefined;
  #phase: 'open' | 'recalling' | 'closed' | 'aborting' | 'abandoned' | 'withdrawn' | 'ended';
  /** Set while it waits for `setup()`. */
  #setupStartedAt: number | undefined;
  #holdsSlot = false;
  /** Set while its job asks its origin whether it may start. Answers the executor. */
  #answerStart: ((window: number) => void) | undefined;
  #subtasks: Subtasks | undefined;

  constructor(node: BatchSurroundings, executor: BatchHost, jobs: NodeJob[]) {
    const { task } = jobs[0] as NodeJob;
    this.id = executor.nextBatchId();
    this.#node = node;
    this.#executor = executor;
    this.#jobs = new BatchJobs(jobs, node.reports);
    this.#task = task;
    this.#size = jobs.length;
    this.#reportsEach = !task.rules.repeatable || task.isolation !== NOT_ISOLATED;
    this.#holding = node.resources.holdingFor(task);
    this.#startedAt = node.clock.now();
    this.#alarm = new Alarm(node.clock);
    this.#gate = jobs.length > 1 ? executor.takeGate() : undefined;
    this.#phase = this.#gate ? 'open' : 'closed';
    for (const job of jobs) job.runner = this;
    this.#holdSlot(true);
    executor.run(this, jobs, this.#gate, this.#reportsEach);
    if (this.#gate) this.#alarm.set(RECALL_AFTER, () => this.recall());
    else this.#watchRunningJob();
  }

  get isSuspended(): boolean {
    return !this.#holdsSlot || this.#holding?.resumed !== undefined;
  }

  get isAbandoned(): boolean {
    return this.#phase === 'abandoned';
  }

  get isInSetup(): boolean {
    return this.#setupStartedAt !== undefined && this.#isAwaited;
  }

  unreportedAt(position?: number): NodeJob | undefined {
    return this.#jobs.unreportedAt(position);
  }

  recall(): void {
    if (this.#phase !== 'open' || !this.#gate) return;
    this.#phase = 'recalling';
    this.#alarm.clear();
    this.#executor.shut(this.#gate, this.#size, ({ started, outcomes }) => {
      if (this.#phase !== 'recalling') return;
      const ms = this.#node.sizes.expectedMs(this.#task) ?? 0;
      this.#jobs.report({ from: 0, ...decodeOutcomes(outcomes), ms, end: undefined });
      if (started < this.#size) this.#node.sizes.doubt(this.#task);
      this.#close(started);
    });
  }

  withdrawn(): void {
    if (!this.#isAwaited) return;
    this.#putBackFrom(0);
    this.#release('withdrawn');
  }

  stop(job: NodeJob, order: StopOrder): void {
    if (!job.stop || order.cause === 'cancelled') job.stop = order;
    this.recall();
    if (this.#answerStart) this.#answerStart(0);
    else if (job === this.unreportedAt()) this.#watchRunningJob();
  }

  activityOf(job: NodeJob): ReturnType<JobRunner['activityOf']> {
    if (job !== this.unreportedAt(this.#phase === 'open' ? this.#jobs.reported : undefined)) return undefined;
    const state = this.isInSetup ? 'setup' : this.#holdsSlot ? 'running' : 'subtasks';
    return { state, since: this.#startedAt };
  }

  received(message: BatchMessage): void {
    if (message.type === 'outcomes') this.#takeOutcomes(message);
    else if (message.type === 'call') this.#answerCall(message);
    else if (message.type === 'declined') this.#end(0);
    else if (message.type === 'cut-short') this.#putBackFrom(message.started);
    else if (message.type === 'setup') {
      this.#setupStartedAt = message.elapsed === undefined ? undefined : this.#node.clock.now() - message.elapsed;
      this.#watchRunningJob();
    } else {
      const job = this.#wantedAt(message.type === 'started' ? 0 : message.position);
      if (job && message.type === 'started') this.#node.reports.started(job);
      if (job && message.type === 'progress') this.#node.reports.progress(job, message.data);
      if (job && message.type === 'needs-own-executor') this.stop(job, needsOwnExecutor(message.what));
    }
  }

  heldUp({ holder, ms }: Block, suspects: number): void {
    const job = this.unreportedAt();
    // A job that waits for a subtask or for `setup()` is not held up yet.
    if (!job || !this.#holdsSlot || this.#phase === 'aborting' || this.isInSetup || this.#answerStart) return;
    const { rules, isolation } = job.task;
    const isUnknown = holder === NO_BATCH;
    // Moving a job loses what it has done, so it first waits for as long as it had run.
    const ran = this.#node.clock.now() - this.#startedAt - ms;
    const isWorthMoving = rules.repeatable && (suspects > 1 || !isUnknown) && ms >= Math.max(STALLED_AFTER, ran);
    // It may be the culprit itself, in which case nothing else would end the block.
    const mayHaveTimedOut = isUnknown && ms >= (rules.jobTimeout ?? Infinity) + this.#node.abortGrace;
    if (!isWorthMoving && !mayHaveTimedOut) return;
    const order = heldUpTooLong(ms, narrowed({ suspects, isolation }));
    for (const unreported of this.#jobs.unreported) unreported.stop ??= order;
    this.#abort(order);
    this.#abandon();
  }

  executorDied(): NodeJob[] {
    // Such a batch starts a job only once the outcome of the one before is on its way here.
    if (this.#reportsEach) this.#putBackFrom(this.#jobs.reported + 1);
    const lost = this.#jobs.unreported;
    this.#end(this.#size);
    return lost;
  }

  get #isAwaited(): boolean {
    return this.#phase !== 'abandoned' && this.#phase !== 'withdrawn' && this.#phase !== 'ended';
  }

  #close(started: number): void {
    this.#phase = 'closed';
    if (started === 0) this.withdrawn();
    else this.#putBackFrom(started);
    this.#watchRunningJob();
  }

  #putBackFrom(position: number): void {
    const unstarted = this.#jobs.takeFrom(position);
    if (unstarted.length === 0) return;
    for (const job of unstarted) job.runner = undefined;
    this.#node.putBack(unstarted);
  }

  /** Once it is known which job runs, either stops that job or times it. */
  #watchRunningJob(): void {
    const job = this.unreportedAt();
    if (this.#phase !== 'closed' || !job) return;
    const { clock } = this.#node;
    const { jobTimeout, setupTimeout = DEFAULT_SETUP_TIMEOUT } = job.task.rules;
    this.#stopTiming();
    if (job.stop) {
      this.#abort(job.stop);
    } else if (this.#setupStartedAt !== undefined) {
      this.#alarm.set(Math.max(0, this.#setupStartedAt + setupTimeout - clock.now()), () => {
        this.stop(job, setupTimedOut(setupTimeout));
        this.#executor.taint();
      });
    } else if (jobTimeout !== undefined) {
      const ranOut = () => this.stop(job, jobTimedOut(jobTimeout));
      this.#timer = new JobTimer(clock, this.#executor.thread, this.id, jobTimeout, ranOut);
    }
  }

  #stopTiming(): void {
    this.#alarm.clear();
    this.#timer?.stop();
  }

  #abort({ cause, error }: StopOrder): void {
    this.#phase = 'aborting';
    this.#holding?.stop();
    this.#stopTiming();
    this.#executor.send({ type: 'abort', batch: this.id, reason: sealThrown(error) });
    this.#subtasks?.abort(cause === 'interrupted' ? 'leave' : 'cancel');
    this.#alarm.set(this.#node.abortGrace, () => this.#executor.killIfOnly() || this.#abandon());
  }

  /** Reports its stopped jobs without waiting for them to end, which spares the other jobs in the executor. */
  #abandon(): void {
    const isBlocking = this.#executor.thread.block?.holder === this.id;
    this.#jobs.reportStopped((job) => {
      // Only the last job was aborted. The outcome of any before it is stuck behind the block.
      const order = job.stop ?? heldUpTooLong(this.#node.abortGrace, job.task.isolation);
      return isBlocking && job.stop ? { ...order, isolation: ALONE } : order;
    });
    this.#executor.send({ type: 'kill-subprocesses', batch: this.id });
    this.#executor.taint();
    this.#release('abandoned');
  }

  #release(phase: 'abandoned' | 'withdrawn'): void {
    this.#leave(phase);
    this.#executor.released(this);
  }

  #takeOutcomes(outcomes: Outcomes): void {
    if (outcomes.values.length > 0 && this.#phase !== 'withdrawn')
      this.#node.sizes.observe(this.#task, outcomes.ms, outcomes.values[0]);
    this.#jobs.report(outcomes);
    // A stopped actor may have left promises running, which only the end of the executor ends.
    if (outcomes.end === 'messy') this.#executor.taint();
    if (outcomes.end === 'messy' && this.#phase !== 'withdrawn') this.#release('abandoned');
    else if (outcomes.end) this.#end(this.#jobs.reported);
  }

  #end(started: number): void {
    this.#putBackFrom(started);
    this.#leave('ended');
    this.#executor.ended(this, this.#gate, this.#size);
  }

  #leave(phase: 'abandoned' | 'withdrawn' | 'ended'): void {
    this.#phase = phase;
    this.#holdSlot(false);
    this.#stopTiming();
    this.#subtasks?.close();
  }

  #wantedAt(position: number): NodeJob | undefined {
    const job = this.unreportedAt(position);
    return job?.stop?.cause === 'cancelled' ? undefined : job;
  }

  #answerCall({ request, position, call }: MessageOf<FromExecutor, 'call'>): void {
    const job = this.#wantedAt(position);
    if (!job) {
      this.#executor.send(lateCall(request));
      return;
    }
    if (call.type === 'may-start') {
      this.#askToStart(job, request, call);
      return;
    }
    const work = call.type === 'subtask' ? this.#runSubtask(job, call) : this.#node.reports.call(job, call);
    void answerOf(work).then((answer) => this.#executor.send({ type: 'answer', request, ...answer }));
  }

  /** The wait is no part of `jobTimeout`. A job that is refused or stopped meanwhile goes back, unstarted. */
  #askToStart(job: NodeJob, request: number, call: StartCall): void {
    const answer = (window: number): void => {
      if (this.#answerStart !== answer) return;
      this.#answerStart = undefined;
      const isWatched = this.#phase === 'closed';
      if (this.#phase !== 'ended') this.#executor.send({ type: 'answer', request, value: isWatched ? window : 0 });
      if (window > 0) this.#watchRunningJob();
      else if (isWatched) {
        job.stop ??= heldBackByLimit();
        this.withdrawn();
      }
    };
    this.#answerStart = answer;
    if (this.#phase !== 'closed') {
      answer(0);
      return;
    }
    this.#stopTiming();
    void answerOf(this.#node.reports.call(job, call)).then(({ value }) => answer(Number(value ?? 0)));
  }

  /** The slot is free while the job waits, or a subtask could wait for ever for the slot that its parent holds. */
  #runSubtask(job: NodeJob, call: SubtaskCall): Promise<Sealed> {
    this.#subtasks ??= new Subtasks(this.#node, (isWaiting) => this.#holdSlot(!isWaiting && this.#isAwaited));
    this.recall();
    return this.#subtasks.run(job, call).finally(() => this.#holding?.resumed);
  }

  #holdSlot(holds: boolean): void {
    const change = Number(holds) - Number(this.#holdsSlot);
    this.#holdsSlot = holds;
    this.#executor.slotsChanged(change * weightOf(this.#holding?.holder.needs));
    if (!this.#holding) this.#node.resources.plainJobsChanged(change);
    else if (this.#isAwaited) this.#holding.ask(holds ? 'running' : 'waiting');
    else this.#holding.ask(this.isAbandoned ? 'abandoned' : 'none');
  }
}
