import type { InterpreterOptions } from '../charts/virtual-actor.js';
import { isUnsendableValue, messageOf } from '../errors.js';
import type { TaskProgress } from '../events.js';
import { tooManyFailures } from '../job-errors.js';
import type { GridNode, JobFailure, JobResult, RemoteError } from '../job-result.js';
import { SerialMap } from '../serial-map.js';
import { Job, type JobHost, type JobState } from './job.js';
import type { Encoded, ValueEvent, Verdict } from './job-events.js';
import { MoveLog } from './move-log.js';
import type { GridView, RunCommands, RunSettings, TaskCode } from './ports.js';
import { Reducer } from './reducer.js';
import { TaskActor, type TaskHost, type TaskState } from './task-actor.js';
import { notRepeatable, verdictOf } from './verdicts.js';

const REASON_LENGTH = 200;

/**
 * One run of a task, with no I/O: its chart, its unfinished jobs and its reducer. Events go to `task` and to
 * `job(index)`, and commands come out. Until the task is sent `START` it places nothing and asks no policy, so a
 * journal is replayed by sending it the same events as a live run gets.
 */
export class Run implements TaskHost, JobHost {
  readonly settings: RunSettings;
  readonly code: TaskCode;
  readonly grid: GridView;
  readonly commands: RunCommands;
  readonly task: TaskActor;
  readonly reducer: Reducer;
  readonly moves = new MoveLog();
  /** How many jobs `split` has yielded. */
  created = 0;
  splitEnded = false;
  /** The arguments of the unfinished jobs. */
  argBytes = 0;
  retries = 0;
  hasStarted = false;
  /** Whether its outcome is decided, or only `reduce` is left. */
  isOver = false;
  /** The latest job to fail for good. If it ended the task, the reducer does not list it. */
  lastFailed: Job | undefined = undefined;

  readonly #jobs = new SerialMap<Job>();
  readonly #received: JobResult[] = [];
  /** The jobs in `awaitingNodes`. */
  #stranded: Set<Job> | undefined = undefined;
  /** The jobs in `oversized` and `outgrown`. */
  #tooLarge: Set<Job> | undefined = undefined;
  /** The jobs in `pending` and `oversized`. */
  #pending = 0;
  #racing = 0;
  #expected: number | undefined = undefined;
  #resultSaidFinish = false;

  constructor(settings: RunSettings, code: TaskCode, grid: GridView, commands: RunCommands) {
    this.settings = settings;
    this.code = code;
    this.grid = grid;
    this.commands = commands;
    this.reducer = new Reducer(code, settings.options.order ?? 'split');
    this.task = new TaskActor(settings.name, this);
  }

  get progress(): TaskProgress {
    const { created, reducer, moves } = this;
    const total = this.splitEnded ? created : this.#expected;
    return { created, completed: reducer.completed, dropped: reducer.dropped, moves: moves.count, total };
  }

  get unfinished(): number {
    return this.#jobs.size;
  }

  /** Whether `maxConcurrentJobs` allows one more. A job keeps its place while it fails over. */
  get isUnderCap(): boolean {
    const cap = this.settings.options.maxConcurrentJobs;
    return cap === undefined || this.#jobs.size - this.#pending + this.#racing < cap;
  }

  /** How many jobs need more than any node has. */
  get oversized(): number {
    return this.#tooLarge?.size ?? 0;
  }

  /** What the first of them needs. */
  get unmetNeed(): string | undefined {
    const [job] = this.#tooLarge ?? [];
    return job && `Job ${job.index} needs ${job.explainUnmet()}`;
  }

  /** Whether no job is needed any more. */
  get isComplete(): boolean {
    return (this.#jobs.size === 0 && this.splitEnded) || this.#resultSaidFinish || this.reducer.hasEnough;
  }

  job(index: number): Job | undefined {
    return this.#jobs.get(index);
  }

  /** The unfinished jobs, in order. */
  jobs(): Job[] {
    return this.#jobs.values();
  }

  /* What `split` does. */

  expect(total: number | undefined): void {
    this.#expected = total;
  }

  addJob(encodedArg: Encoded, bytes: number, mappedTo?: GridNode): Job {
    return this.#add(new Job(this, this.created++, encodedArg, bytes, mappedTo));
  }

  /** Counts a job whose outcome is already part of a restored reducer. */
  addFinishedJob(): void {
    this.created++;
  }

  endSplit(): void {
    this.splitEnded = true;
  }

  /* What a journal does. */

  /** Makes a job that had failed for good unfinished again. `reducer.reopen()` gives those. */
  reopenJob(index: number, encodedArg: Encoded, bytes: number): Job {
    return this.#add(new Job(this, index, encodedArg, bytes, undefined));
  }

  /** Gives every unfinished job fresh allowances. */
  retry(retries: number): void {
    this.retries = retries;
    for (const job of this.jobs()) job.send({ type: 'RETRY' });
  }

  /* What the grid does. */

  nodesChanged(): void {
    if (!this.#stranded && !this.#tooLarge) return;
    for (const job of [...(this.#stranded ?? []), ...(this.#tooLarge ?? [])]) job.send({ type: 'NODES_CHANGED' });
  }

  /** Tells the task's chart how things stand. `awaitsNodes` says that `map` cannot be called for want of nodes. */
  review(awaitsNodes: boolean): void {
    if (!this.hasStarted || this.#endIfDecided()) return;
    const isIdle = this.#jobs.size === this.#pending + (this.#stranded?.size ?? 0);
    // With a limit on the wait, each job that is too large fails by itself.
    const isAllTooLarge =
      this.oversized > 0 && this.oversized === this.#jobs.size && !Number.isFinite(this.topologyWait);
    const isStuck = isAllTooLarge || (this.grid.nodes.length === 0 && isIdle && (this.#jobs.size > 0 || awaitsNodes));
    if (isStuck !== (this.task.state === 'waitingForNodes')) this.task.send({ type: isStuck ? 'NO_NODES' : 'NODES' });
  }

  fail(error: unknown): void {
    this.task.fail(error);
  }

  /* For the task's chart. */

  get topologyWait(): number {
    return this.settings.topologyWait;
  }

  explainNoNodes(): string {
    return this.grid.explainNoNodes();
  }

  interpreterOptions(): InterpreterOptions {
    return this.commands.interpreterOptions(this.settings.id);
  }

  taskEntered(state: TaskState): void {
    if (state === 'waitingForNodes') return;
    if (state === 'running') {
      if (!this.hasStarted) this.#start();
      return;
    }
    this.isOver = true;
    if (this.#jobs.size > 0) for (const job of this.jobs()) job.send({ type: 'CANCEL' });
    if (state !== 'reducing') {
      this.commands.ended();
      return;
    }
    try {
      this.commands.reduce(this.reducer.close(), this.reducer.failures);
    } catch (error) {
      this.fail(error);
    }
  }

  /* For the jobs' charts. */

  judge(result: JobResult, event: Pick<ValueEvent, 'recorded' | 'isBinding'>): Verdict {
    const verdict = this.#verdictOn(result, event);
    if (!this.code.folds && !result.cause && (verdict === 'accept' || verdict === 'finish'))
      this.#received.push(result);
    this.#resultSaidFinish ||= verdict === 'finish';
    return verdict;
  }

  accept(index: number, value: unknown, bytes: number): void {
    this.commands.valueAccepted(index, value, bytes);
    try {
      this.reducer.accept(index, value, bytes);
    } catch (error) {
      this.fail(error);
    }
  }

  jobEntered(job: Job, state: JobState, previous: JobState): void {
    if (previous === 'oversized' || previous === 'outgrown') this.#tooLarge?.delete(job);
    if (previous === 'pending' || previous === 'oversized') this.#pending--;
    else if (previous === 'racing') this.#racing--;
    else if (previous === 'awaitingNodes') this.#stranded?.delete(job);
    if (state === 'dispatched' && previous !== 'racing') return;
    try {
      this.#perform(job, state);
    } catch (error) {
      this.fail(error);
    }
    this.commands.changed();
  }

  #perform(job: Job, state: JobState): void {
    if (state === 'done' || state === 'skipped' || state === 'cancelled' || state === 'failed') {
      this.#jobs.take(job.index);
      this.argBytes -= job.argBytes;
      if (this.isOver) return;
      if (state === 'failed') this.#giveUp(job);
      else if (state !== 'done') this.reducer.drop(job.index);
      if (this.hasStarted) this.#endIfDecided();
    } else if (state === 'pending') {
      this.#pending++;
      if (this.hasStarted) this.commands.place(job);
    } else if (state === 'rerouted') {
      this.#recordMove(job, job.destination as GridNode);
      if (!this.isOver) this.commands.place(job);
    } else if (state === 'racing') {
      this.#racing++;
    } else if (state === 'awaitingNodes') {
      this.#stranded ??= new Set();
      this.#stranded.add(job);
    } else if (state === 'oversized' || state === 'outgrown') {
      this.#tooLarge ??= new Set();
      this.#tooLarge.add(job);
      if (state === 'oversized') this.#pending++;
    }
  }

  #add(job: Job): Job {
    this.#jobs.add(job.index, job);
    this.argBytes += job.argBytes;
    this.#pending++;
    if (this.hasStarted) this.commands.place(job);
    return job;
  }

  #verdictOn(result: JobResult, { recorded, isBinding }: Pick<ValueEvent, 'recorded' | 'isBinding'>): Verdict {
    let verdict: Verdict | undefined;
    try {
      // It is asked even about a binding verdict, since it may keep count in the task's fields.
      verdict = verdictOf(this.code, this.settings.name, result, this.#received, (error) =>
        this.#retries(error, recorded),
      );
    } catch (error) {
      if (!isBinding) throw error;
    }
    if (!recorded || isBinding || recorded === verdict) return (recorded ?? verdict) as Verdict;
    throw notRepeatable(
      this.settings.name,
      `result() judged attempt ${result.attempt} of job ${result.index} differently`,
    );
  }

  #start(): void {
    this.hasStarted = true;
    if (this.#jobs.size === 0 || this.isComplete) return;
    for (const job of this.jobs()) if (job.needsNode) this.commands.place(job);
    this.nodesChanged();
  }

  /** Not called during a replay, where a later retry may still undo the failures. */
  #endIfDecided(): boolean {
    const { name, options } = this.settings;
    const { failures } = this.reducer;
    if (!this.isOver && failures.length > (options.maxFailedJobs ?? Number.POSITIVE_INFINITY)) {
      this.fail(tooManyFailures(name, options.maxFailedJobs as number, failures.at(-1) as JobFailure));
    }
    if (!this.isOver && this.isComplete) this.task.send({ type: 'REDUCE' });
    return this.isOver;
  }

  /** Under `partialResults` the task goes on without the job, unless the fault is in the program. */
  #giveUp(job: Job): void {
    const { index, error, attempts } = job;
    this.lastFailed = job;
    const wasRefused = error.code === 'FAILOVER_REFUSED' && this.hasStarted;
    if (wasRefused) this.#recordMove(job, null);
    const isJobsFailure = error.jobId !== undefined && error.code !== 'POLICY_FAILED';
    if (!this.settings.options.partialResults || !isJobsFailure || isUnsendableValue(error.cause)) throw error;
    if (wasRefused) this.commands.recordDrop(index, error);
    this.reducer.drop(index, { index, arg: job.arg, error, attempts });
  }

  /** A replay does not ask the policy again. A value that cannot be sent would fail alike each time. */
  #retries(error: RemoteError, recorded: Verdict | undefined): boolean {
    if (recorded) return recorded === 'failover';
    return !isUnsendableValue(error) && Boolean(this.settings.policy.spi.traits?.retries?.(error));
  }

  #recordMove(job: Job, answer: GridNode | null): void {
    const { index, attempt, cause, error, node: from } = job.jobResult;
    // The policy may have answered with its own copy of the node.
    const to = answer && (this.grid.nodes.find(({ id }) => id === answer.id) ?? answer);
    if (job.reasonToMove === 'handed-back' && to?.id === from.id) return;
    const reason = error && messageOf(error).slice(0, REASON_LENGTH);
    const stolen = job.reasonToMove === 'stolen';
    const move = { index, attempt, cause, stolen, reason, policy: job.policyName, from, to, at: this.grid.now() };
    this.moves.add(move);
    this.commands.moved(move, job.jobResult);
    if (to && this.commands.wants('job.moved')) this.commands.emit({ type: 'job.moved', ...move, to });
  }
}
