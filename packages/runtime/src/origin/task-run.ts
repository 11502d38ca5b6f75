import type { Span } from '@opentelemetry/api';
import {
  type FailoverSpi,
  GridError,
  type JobFailure,
  type TaskEvent,
  type TaskHappening,
  type TaskOptions,
  type TaskProgress,
  userCodeError,
} from '@rekindle/core';
import { type JobRules, seal } from '@rekindle/protocol';
import type { Logger } from 'pino';
import type { Journal } from '../durable/journal.js';
import { SerialMap } from '../support/serial-map.js';
import { isThenable } from '../support/waiting.js';
import { backUpStragglers } from './backups.js';
import { CheckpointDesk } from './checkpoint-desk.js';
import { Feed } from './feed.js';
import type { Job } from './job.js';
import { jobRulesFor } from './job-rules.js';
import { withdraw } from './member.js';
import { MoveLog } from './move-log.js';
import type { Origin } from './origin.js';
import { Placer } from './placer.js';
import { ResultStream, type StreamedResult } from './result-stream.js';
import type { Named } from './spi-registry.js';
import { Tally } from './tally.js';
import { TaskActor, type TaskState } from './task-actor.js';
import type { TaskKind } from './task-kind.js';
import { endSpan, startTaskSpan } from './tracing.js';

export interface RunPlan {
  readonly id: string;
  readonly kind: TaskKind;
  readonly input: unknown;
  readonly options: TaskOptions;
  readonly policy: Named<FailoverSpi>;
  /** One job on each node, with `input` as its argument. */
  readonly everyNode?: boolean;
  /** A durable run has a journal, and a handle that outlasts it and speaks for it. */
  readonly journal?: Journal;
  readonly spokesman?: TaskActor;
  /** When an earlier owner started it. */
  readonly startedAt?: number;
}

/** One run of a task, on the origin that drives it. It performs what the task's chart decides. */
export class TaskRun extends TaskActor {
  /** Counts the origin's runs. */
  readonly serial: number;
  readonly kind: TaskKind;
  readonly input: unknown;
  readonly options: TaskOptions;
  readonly policy: Named<FailoverSpi>;
  readonly everyNode: boolean;
  readonly journal: Journal | undefined;
  readonly rules: JobRules;
  readonly neverMoves: boolean;
  readonly placesItself: boolean;
  readonly startedAt: number;
  readonly span: Span | undefined;

  /** The unfinished jobs, by index. */
  readonly jobs = new SerialMap<Job>();
  /** Those that have failed while there was no node to move to. */
  readonly stranded: Job[] = [];
  readonly tally: Tally;
  readonly feed: Feed;
  readonly placer: Placer;
  readonly moves = new MoveLog();
  stream: ResultStream | undefined;
  backupCopies = 0;
  /** The scheduler's marks. */
  awaitsReview = false;
  awaitsTurn = false;

  readonly #spokesman: TaskActor | undefined;
  #checkpoints: CheckpointDesk | undefined;
  #prepared = false;

  constructor(origin: Origin, serial: number, plan: RunPlan) {
    super(origin, plan.id, plan.kind.definition.name);
    this.serial = serial;
    this.kind = plan.kind;
    this.input = plan.input;
    this.options = plan.options;
    this.policy = plan.policy;
    this.everyNode = plan.everyNode ?? false;
    this.journal = plan.journal;
    this.#spokesman = plan.spokesman;
    this.neverMoves = plan.policy.spi.traits?.neverMoves ?? false;
    this.tally = new Tally(plan.kind.definition.create(), this.name, plan);
    this.rules = jobRulesFor(plan, origin.depth);
    this.placesItself = this.everyNode || this.tally.task.map !== undefined;
    this.feed = new Feed(this);
    this.placer = new Placer(this);
    this.startedAt = plan.startedAt ?? this.world.clock.now();
    this.span = startTaskSpan(this.id, this.name);
    if (plan.options.timeout !== undefined) this.#limitTime(plan.options.timeout);
  }

  get log(): Logger {
    return this.world.log.child({ taskId: this.id, taskName: this.name });
  }

  get progress(): TaskProgress {
    const { feed, tally, moves } = this;
    return {
      created: feed.created,
      completed: tally.completed,
      dropped: tally.dropped,
      moves: moves.count,
      total: feed.total,
    };
  }

  get failures(): readonly JobFailure[] {
    return this.tally.failures;
  }

  /** Attempts that run, wait on a node or are failing over. */
  get underWay(): number {
    return this.jobs.size - this.placer.pending.size + this.backupCopies;
  }

  get isUnderCap(): boolean {
    return this.options.maxConcurrentJobs === undefined || this.underWay < this.options.maxConcurrentJobs;
  }

  get checkpoints(): CheckpointDesk {
    const durable = this.journal !== undefined;
    // A caller may reuse an ordinary task's id, and the new run must not find the old one's checkpoints.
    this.#checkpoints ??= new CheckpointDesk(this, {
      id: durable ? this.id : this.origin.newId(),
      durable,
      term: this.rules.term,
    });
    return this.#checkpoints;
  }

  explainNoNodes(): string {
    return this.kind.explainNoNodes();
  }

  job(index: number): Job | undefined {
    return this.jobs.get(index);
  }

  results(): AsyncIterable<StreamedResult> {
    const earlier = this.tally.retained();
    if (this.stream || !earlier) {
      const why = this.stream ? 'Its results already have a reader.' : 'fold() has consumed some of its results.';
      const fix = 'Call results() once, right after submit().';
      throw new GridError('RESULTS_UNAVAILABLE', `Cannot stream task "${this.name}". ${why} ${fix}`);
    }
    this.stream = new ResultStream(() => this.needsReview());
    for (const { index, value } of earlier) this.stream.push(index, value, 0);
    if (this.hasEnded) this.stream.end(this.error);
    return this.stream.read();
  }

  override wants(type: TaskEvent['type']): boolean {
    return this.#spokesman ? this.#spokesman.wants(type) : super.wants(type);
  }

  override emit(happening: TaskHappening): void {
    if (!this.#spokesman) super.emit(happening);
    else if (happening.type.startsWith('job.')) this.#spokesman.emit(happening);
  }

  /** Runs a step that calls the user's code, and fails the task if that throws. */
  guard(step: () => void): void {
    try {
      if (!this.isOver) step();
    } catch (error) {
      this.fail(error);
    }
  }

  needsReview(): void {
    if (!this.isOver) this.origin.scheduler.review(this);
  }

  /** Takes stock: pulls a job if one is wanted, and tells the chart how things stand. */
  review(): void {
    this.guard(() => {
      if (!this.#prepared) this.#prepare();
      if (this.state === 'starting' || this.isOver) return;
      const { nodes } = this.kind.topology;
      if (!this.feed.source && (nodes.length > 0 || !this.placesItself)) this.feed.open();
      this.feed.topUp();
      if (this.reduceIfComplete()) return;
      if (this.placer.wantsTurn) this.origin.scheduler.enqueue(this);
      this.journal?.flush();
      this.reportProgress();
      const hasWork = this.jobs.size > 0 || !this.feed.source;
      const isStuck = nodes.length === 0 && hasWork && this.underWay === this.stranded.length;
      if (isStuck !== (this.state === 'waitingForNodes')) this.send({ type: isStuck ? 'NO_NODES' : 'NODES' });
    });
  }

  /** Says whether it got anywhere. */
  takeTurn(deadline: number): boolean {
    let advanced = false;
    this.guard(() => {
      advanced = this.placer.placeSome(deadline);
      if (advanced) this.reportProgress();
    });
    return advanced;
  }

  nodesChanged(): void {
    this.placer.nodesChanged();
    if (this.kind.topology.nodes.length > 0)
      for (const job of this.stranded.splice(0)) job.send({ type: 'NODES_CHANGED' });
    this.needsReview();
  }

  accept(index: number, value: unknown, bytes: number): void {
    this.stream?.push(index, value, bytes);
    this.tally.accept(index, value, bytes);
  }

  reduceIfComplete(): boolean {
    if (!this.tally.finishedEarly && (this.jobs.size > 0 || !this.feed.ended)) return false;
    this.reportProgress();
    this.send({ type: 'REDUCE' });
    return true;
  }

  protected override entered(state: TaskState): void {
    super.entered(state);
    if (state !== 'reducing') return;
    this.#abandonJobs();
    // An owner that is lost in a long reduce() must not take finished jobs with it.
    if (this.journal) void this.journal.confirmOwnership().then(() => this.hasEnded || this.#reduce());
    else this.#reduce();
  }

  protected ended(): void {
    this.#abandonJobs();
    this.stream?.end(this.error);
    if (this.span) endSpan(this.span, this.error?.code, this.error);
    if (this.#checkpoints && !this.journal) this.origin.finishBeforeStop(this.#checkpoints.clear());
    this.origin.runEnded(this);
  }

  #limitTime(ms: number): void {
    const { clock } = this.world;
    const timer = clock.setTimeout(
      () => this.send({ type: 'TIMEOUT', ms }),
      Math.max(0, this.startedAt + ms - clock.now()),
    );
    this.atEnd(() => clock.clearTimeout(timer));
  }

  #prepare(): void {
    this.#prepared = true;
    if (this.options.backupAfter !== undefined) this.atEnd(backUpStragglers(this, this.options.backupAfter));
    this.emit({ type: 'task.started' });
    if (!this.tally.task.shared && !this.journal) this.send({ type: 'START' });
    else this.#shareAndReplay().catch((error) => this.fail(error));
  }

  async #shareAndReplay(): Promise<void> {
    let shared: unknown;
    try {
      shared = await this.tally.task.shared?.(this.input);
    } catch (error) {
      throw userCodeError(`shared() of task "${this.name}"`, error);
    }
    if (this.isOver) return;
    if (shared !== undefined) this.placer.share(seal(shared, 'shared'));
    await this.journal?.resume(this, shared);
    this.send({ type: 'START' });
    this.needsReview();
  }

  #reduce(): void {
    const failed = (error: unknown): void =>
      this.fail(userCodeError(`${this.tally.folds ? 'finish' : 'reduce'}() of task "${this.name}"`, error));
    const done = (output: unknown): void => {
      this.output = output;
      if (!this.hasEnded) this.send({ type: 'DONE' });
    };
    try {
      const output = this.tally.output();
      const cleared = this.journal ? undefined : this.#checkpoints?.clear();
      if (isThenable(output) || cleared) Promise.all([output, cleared]).then(([value]) => done(value), failed);
      else done(output);
    } catch (error) {
      failed(error);
    }
  }

  #abandonJobs(): void {
    if (this.jobs.size > 0) {
      const jobs = this.jobs.values();
      this.jobs.clear();
      withdraw(jobs.flatMap(({ placement, straggler }) => [placement ?? [], straggler ?? []].flat()));
      for (const job of jobs) job.send({ type: 'CANCEL' });
      this.origin.scheduler.request();
    }
    this.feed.source?.close();
    this.placer.close();
  }
}
