import {
  type Attempt,
  type FailureEvent,
  type GridError,
  type GridNode,
  type InterpreterOptions,
  type Job,
  type JobAttempt,
  type JobFailure,
  type JobMove,
  type JobToPlace,
  messageOf,
  Run,
  type RunCommands,
  type TaskHappening,
  type TaskProgress,
  type ValueEvent,
  type Verdict,
} from '@rekindle/core';
import { type JobRules, sizeOf } from '@rekindle/protocol';
import type { RunPermits } from '../limits/run-permits.js';
import { Balancer } from '../placement/balancer.js';
import type { Capacity } from '../placement/capacity.js';
import { SLOT_COST } from '../placement/job-cost.js';
import { LaneQueues } from '../placement/lane-queues.js';
import { type JobQueues, RunQueue } from '../placement/run-queue.js';
import { Alarm } from '../support/waiting.js';
import { AttemptListener, type ListeningRun } from './attempt-listener.js';
import { type DispatchedRun, Dispatcher } from './dispatcher.js';
import { type FedRun, Feed } from './feed.js';
import { RunGridView } from './grid-view.js';
import { jobRulesFor, refuseContradictions } from './job-rules.js';
import type { SealedJob } from './job-source.js';
import { logMove } from './move-logging.js';
import { type ResultStream, type StreamedResult, streamResults } from './result-stream.js';
import { RunCheckpoints } from './run-checkpoints.js';
import { finishRun } from './run-finish.js';
import type { RunHost } from './run-host.js';
import { needsFor } from './run-needs.js';
import type { JournalledRun, RunJournal, RunPlan } from './run-plan.js';
import { jobSupplyFor, startRun } from './run-start.js';
import { limitTime, watchForOverdueJobs } from './run-timers.js';
import type { TaskKind } from './task-kind.js';
import { type SubmittedTask, TaskOutlet } from './task-outlet.js';
import { RunTrace } from './tracing.js';
import type { UserCode } from './user-code.js';

/** How often jobs that wait here for their policy's node are checked against idle nodes. */
const RECONSIDER_INTERVAL = 100;
const ALREADY_ACCEPTED = Promise.resolve();

/** The shell around one run's core. It builds the run's parts, and hands each command to the one that performs it. */
export class TaskRun implements RunCommands, SubmittedTask, DispatchedRun, ListeningRun, FedRun, JournalledRun {
  /** Counts the origin's runs. */
  readonly serial: number;
  readonly kind: TaskKind;
  readonly rules: JobRules;
  readonly everyNode: boolean;
  readonly startedAt: number;
  readonly journal: RunJournal | undefined;
  readonly lineage: RunPlan['lineage'];
  readonly code: UserCode;
  readonly core: Run;
  readonly outlet: TaskOutlet;
  readonly balancer: Balancer;
  readonly queue: JobQueues;
  readonly dispatcher: Dispatcher;
  readonly attemptListener: AttemptListener;
  readonly feed: Feed;
  readonly trace: RunTrace | undefined;
  readonly permits: RunPermits | undefined;

  readonly #host: RunHost<TaskRun>;
  readonly #view: RunGridView;
  readonly #broadcastArg: unknown;
  #checkpoints: RunCheckpoints | undefined = undefined;
  #stream: ResultStream | undefined = undefined;
  #reconsidering: Alarm | undefined = undefined;
  #uniqueId: string | undefined = undefined;
  #awaitsReview = false;
  #isPrepared = false;

  constructor(host: RunHost<TaskRun>, serial: number, plan: RunPlan) {
    const { id, kind, options, policy } = plan;
    const { name } = kind.definition;
    const { clock, timing } = host.world;
    const { policyTimeout } = timing;
    const topologyWait = plan.journal ? Number.POSITIVE_INFINITY : timing.topologyWait;
    refuseContradictions(name, options, policy);
    this.#host = host;
    this.serial = serial;
    this.kind = kind;
    this.rules = jobRulesFor(plan, host.depth);
    this.everyNode = plan.everyNode ?? false;
    this.#broadcastArg = this.everyNode ? plan.input : undefined;
    this.startedAt = plan.startedAt ?? clock.now();
    this.journal = plan.journal;
    this.lineage = plan.lineage;
    this.code = host.codeFor(plan);
    this.balancer = new Balancer(kind, { id, name }, kind.firstTurns.next(serial, host.scheduler.slice));
    const needs = needsFor(plan);
    this.#view = new RunGridView(kind, host, this.balancer, typeof needs === 'function' ? undefined : needs);
    this.core = new Run({ id, name, options, policy, needs, policyTimeout, topologyWait }, this.code, this.#view, this);
    this.outlet = new TaskOutlet(id, this.core.task, plan.events ?? host.events);
    this.attemptListener = new AttemptListener(this, host);
    this.dispatcher = new Dispatcher(this, host, this.attemptListener);
    this.queue = needs
      ? new LaneQueues(this.dispatcher, kind.capacity, kind.lanes, (lane) => this.#queueFor(lane))
      : this.#queueFor(kind.capacity);
    this.feed = new Feed(this);
    this.permits = this.rules.limits && host.limits.permitsFor(this, options);
    this.trace = RunTrace.start(id, name);
    if (options.timeout !== undefined)
      this.outlet.atEnd(limitTime(clock, this.core, options.timeout, plan.elapsed ?? 0));
  }

  /* For the task's caller. */

  get result(): Promise<unknown> {
    return this.outlet.result;
  }

  get accepted(): Promise<void> {
    return ALREADY_ACCEPTED;
  }

  get progress(): TaskProgress {
    return this.core.progress;
  }

  get failures(): readonly JobFailure[] {
    return this.core.reducer.failures;
  }

  job(index: number): Job | undefined {
    return this.core.job(index);
  }

  results(): AsyncIterable<StreamedResult> {
    this.#stream = streamResults(this.core, this.#stream !== undefined, () => this.changed());
    return this.#stream.read();
  }

  /* For the origin. */

  /** What it, or one of its jobs, needs that no node offers. */
  get waitsFor(): string | undefined {
    const { unmetNeed, task } = this.core;
    return unmetNeed ?? (task.state === 'waitingForNodes' ? this.#view.explainLack() : this.permits?.waitsFor);
  }

  /** Takes stock, once in each turn in which something has changed. */
  review(): void {
    const { core, queue } = this;
    this.#awaitsReview = false;
    if (core.isOver) return;
    try {
      if (!this.#isPrepared) this.#prepare();
      if (!core.hasStarted || core.isOver) return;
      if (!this.feed.isOpen && !core.splitEnded) this.#openFeed();
      this.feed.topUp();
      core.review(!this.feed.isOpen);
      if (core.isOver) return;
      queue.placeRerouted();
      queue.requestTurn();
      if (queue.holdsRerouted) this.#reconsiderSoon();
      this.journal?.flush();
      this.outlet.reportProgress(core);
    } catch (error) {
      core.fail(error);
    }
  }

  nodesChanged(): void {
    try {
      this.queue.reconsider();
      this.core.nodesChanged();
    } catch (error) {
      this.core.fail(error);
    }
    this.changed();
  }

  /** Never rejects: the task's outcome does not depend on it. */
  clearCheckpoints(): Promise<void> {
    const { id: taskId, name: taskName } = this.core.settings;
    return this.checkpoints.clear().catch((error) => {
      this.#host.world.log.warn({ taskId, taskName, reason: messageOf(error) }, 'could not remove checkpoints');
    });
  }

  /* For the parts. */

  get unassigned(): number {
    return this.queue.unassigned;
  }

  get readAhead(): number {
    return Math.floor(SLOT_COST / this.kind.capacity.cost.of(0));
  }

  get backlog(): number {
    return (this.journal?.backlog ?? 0) + (this.#stream?.unread ?? 0);
  }

  get backlogBytes(): number {
    return (this.journal?.backlogBytes ?? 0) + (this.#stream?.unreadBytes ?? 0);
  }

  /** A caller may reuse an ordinary task's id, and the new run must not find the old one's checkpoints or subtasks. */
  get uniqueId(): string {
    this.#uniqueId ??= this.#host.newId();
    return this.#uniqueId;
  }

  get usesCheckpoints(): boolean {
    return this.#checkpoints !== undefined;
  }

  get checkpoints(): RunCheckpoints {
    const { journal, kind, core, rules } = this;
    this.#checkpoints ??= new RunCheckpoints(
      kind.spis.checkpoints.spi,
      { id: journal ? core.settings.id : this.uniqueId, durable: journal !== undefined, term: rules.term },
      journal && (() => journal.confirmCheckpoint()),
    );
    return this.#checkpoints;
  }

  addJob({ arg, node }: SealedJob): void {
    // A new owner has the nodes that the first one gave `map`. That some have gone since is no failure.
    const isStale = node && this.rules.term > 1 && !this.#view.eligible.mappable.has(node.id);
    const job = this.core.addJob(arg, sizeOf(arg), isStale ? undefined : node);
    if (this.#host.inspects) job.wake();
  }

  refill(count?: number): void {
    this.feed.topUp(count);
    if (this.core.task.isLive || this.wants('task.progress')) this.changed();
  }

  /* The core's commands. */

  place(job: JobToPlace): void {
    this.queue.add(job);
  }

  placeBackup(job: JobToPlace, avoided: readonly GridNode[]): void {
    this.queue.addBackup(job, avoided);
  }

  attemptEnded(attempt: Attempt, outcome?: 'value' | JobAttempt): void {
    this.dispatcher.attemptEnded(attempt, outcome);
  }

  recordOutcome(index: number, event: ValueEvent | FailureEvent, verdict: Verdict): void {
    this.journal?.recordOutcome(index, event, verdict);
  }

  recordDrop(index: number, error?: GridError): void {
    this.journal?.recordDrop(index, error);
  }

  valueAccepted(index: number, value: unknown, bytes: number): void {
    this.#stream?.push(index, value, bytes);
  }

  moved(move: JobMove, failure: JobAttempt): void {
    this.#host.counters.moved(this.core.settings.name, move);
    logMove(this.#host.world.log, this.core.settings, move, failure);
  }

  wants(type: TaskHappening['type']): boolean {
    return this.outlet.wants(type);
  }

  emit(happening: TaskHappening): void {
    this.outlet.emit(happening);
  }

  changed(): void {
    if (this.#awaitsReview || this.core.isOver) return;
    this.#awaitsReview = true;
    this.#host.scheduler.review(this);
  }

  reduce(gathered: unknown, failures: readonly JobFailure[]): void {
    this.#stopWork();
    this.journal?.flush();
    this.outlet.reportProgress(this.core);
    finishRun(this, gathered, failures);
  }

  ended(): void {
    const { error } = this.core.task;
    this.#stopWork();
    this.#stream?.end(error);
    this.trace?.end(error?.code, error);
    if (this.#checkpoints && !this.journal && error) this.#host.finishBeforeStop(this.clearCheckpoints());
    this.#host.runEnded(this);
    this.outlet.settle();
  }

  interpreterOptions(actorId: string): InterpreterOptions {
    return this.#host.interpreterOptions(actorId);
  }

  #queueFor(capacity: Capacity): RunQueue {
    return new RunQueue(this.dispatcher, capacity, this.balancer, this.#host.scheduler, this.rules.priority);
  }

  #prepare(): void {
    const { core } = this;
    const { backupAfter } = core.settings.options;
    this.#isPrepared = true;
    if (backupAfter !== undefined) this.outlet.atEnd(watchForOverdueJobs(this.#host.world.clock, core, backupAfter));
    this.emit({ type: 'task.started' });
    startRun(this);
  }

  #openFeed(): void {
    const supply = jobSupplyFor(this, this.#view.eligible, this.#broadcastArg);
    if (supply) this.feed.open(supply);
  }

  #reconsiderSoon(): void {
    this.#reconsidering ??= new Alarm(this.#host.world.clock);
    if (!this.#reconsidering.isSet) this.#reconsidering.set(RECONSIDER_INTERVAL, () => this.nodesChanged());
  }

  #stopWork(): void {
    this.feed.close();
    this.dispatcher.close();
    this.permits?.close();
    this.#reconsidering?.clear();
    // The room that its jobs held is free for others.
    this.#host.scheduler.request();
  }
}
