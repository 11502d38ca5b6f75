import {
  GridError,
  hasCode,
  type InterpreterOptions,
  type Job,
  type JobFailure,
  TaskActor,
  type TaskHost,
  type TaskProgress,
} from '@rekindle/core';
import { type Sealed, unseal, unsealThrown } from '@rekindle/protocol';
import type { StreamedResult } from '../origin/result-stream.js';
import { type EventSink, type SubmittedTask, TaskOutlet } from '../origin/task-outlet.js';
import type { TaskRun } from '../origin/task-run.js';
import { deferred, ignore } from '../support/waiting.js';
import { NO_PROGRESS } from './ending.js';
import type { EndRecord, TaskIdentityRecord } from './records.js';
import { failuresOf } from './status.js';
import type { TaskWatch } from './task-watch.js';

/** What a handle needs of its process. */
export interface HandleServices {
  readonly events: EventSink;
  interpreterOptions(actorId: string): InterpreterOptions;
  /** The task's run, if this process owns it. */
  runOf(id: string): TaskRun | undefined;
  /** Ends the task for everyone. */
  cancel(id: string, reason: unknown): void;
}

/** A task that other processes cannot find by its id yet. */
interface Unfiled {
  /** Whether it would outlive this process all the same. */
  readonly isStored: boolean;
  file(): Promise<unknown>;
}

/** Nothing refers to a handle that nobody observes. When its user lets go of it too, its watch can end. */
const forgottenHandles = new FinalizationRegistry<TaskWatch>((watch) => watch.drop());

/** A subtask keeps its id across a deploy that changes its version. */
export function conflictBetween(
  id: string,
  own: TaskIdentityRecord,
  stored: TaskIdentityRecord,
): GridError | undefined {
  const isOtherVersion = stored.version !== own.version && !own.parent;
  if (stored.name === own.name && !isOtherVersion && stored.inputPrint === own.inputPrint) return undefined;
  const other =
    stored.name !== own.name ? `the task "${stored.name}"` : isOtherVersion ? 'another version' : 'another input';
  return new GridError(
    'TASK_ID_CONFLICT',
    `The id "${id}" is taken by ${other}. Choose another id, or attach to that one.`,
  );
}

/** A durable task for its caller, whoever owns it. Its actor mirrors a `TaskWatch`. */
export class DurableHandle implements SubmittedTask, TaskHost {
  readonly id: string;
  readonly outlet: TaskOutlet;
  readonly topologyWait = Number.POSITIVE_INFINITY;

  readonly #services: HandleServices;
  readonly #identity: TaskIdentityRecord;
  readonly #actor: TaskActor;
  readonly #accepted = deferred();
  /** Resolves when the submission is over, by which time this process owns the task if it is going to. */
  readonly #submitted = deferred();
  #watch: TaskWatch | undefined;
  #progress = NO_PROGRESS;
  #failures: { readonly sealed: Sealed; readonly opened: readonly JobFailure[] } = { sealed: undefined, opened: [] };
  #stream: { resolve(stream: AsyncIterable<StreamedResult>): void } | undefined;
  #draft: Unfiled | undefined;
  #isAcceptanceAwaited = false;
  #holdsWatch = false;
  #isObserved = false;
  #isReleased = false;

  constructor(services: HandleServices, id: string, { name, version, inputPrint, parent }: TaskIdentityRecord) {
    this.id = id;
    this.#services = services;
    this.#identity = { name, version, inputPrint, parent };
    this.#actor = new TaskActor(name, this);
    this.outlet = new TaskOutlet(id, this.#actor, services.events);
    this.#accepted.promise.catch(ignore);
    this.outlet.result.catch(ignore);
  }

  get result(): Promise<unknown> {
    this.observe();
    return this.outlet.result;
  }

  get accepted(): Promise<void> {
    this.#isAcceptanceAwaited = true;
    this.#acceptDraft();
    return this.#accepted.promise;
  }

  get isAcceptanceAwaited(): boolean {
    return this.#isAcceptanceAwaited;
  }

  get progress(): TaskProgress {
    return this.#progress;
  }

  get failures(): readonly JobFailure[] {
    return this.#failures.opened;
  }

  job(index: number): Job | undefined {
    return this.#services.runOf(this.id)?.job(index);
  }

  /** Values pass through the owner only. */
  results(): AsyncIterable<StreamedResult> {
    const run = this.#services.runOf(this.id);
    if (run) return run.results();
    const stream = deferred<AsyncIterable<StreamedResult>>();
    this.#stream = stream;
    const elsewhere = `Task "${this.#actor.name}" is run by another process, so its values cannot be streamed here. Await its result.`;
    void this.#submitted.promise.then(() =>
      stream.reject(this.#actor.error ?? new GridError('RESULTS_UNAVAILABLE', elsewhere)),
    );
    stream.promise.catch(ignore);
    return (async function* () {
      yield* await stream.promise;
    })();
  }

  observe(): void {
    if (!this.#isObserved) this.#startObserving();
  }

  #startObserving(): void {
    this.#isObserved = true;
    if (this.#isFollowing) this.#watch?.observe(this.#update);
    this.#update();
  }

  catchUp(): void {
    if (this.#isObserved) return;
    if (this.#watch) this.#watch.wasPolled = true;
    this.#update();
  }

  readonly #update = (): void => {
    const watch = this.#watch;
    if (!watch || !this.#isFollowing) return;
    try {
      if (!watch.outcome) this.#mirror(watch);
      else if ('end' in watch.outcome) this.#mirrorEnd(watch.outcome.end);
      else this.#actor.fail(watch.outcome.error);
    } catch (error) {
      // A value holds a type that this process has not registered.
      this.#actor.fail(error);
    }
  };

  release(): void {
    if (!this.#isFollowing) return;
    this.#isReleased = true;
    this.#stopWatching();
    this.#actor.halt();
    const message = `This handle was released, but durable task "${this.#actor.name}" goes on. Follow it with grid.attach("${this.id}").`;
    this.outlet.abandon(new GridError('TASK_RELEASED', message));
  }

  /* For the submission. */

  /** The store holds the task, or it is a draft. `watch` is held for this handle. */
  follow(watch: TaskWatch, draft?: Unfiled): void {
    this.#watch = watch;
    this.#holdsWatch = true;
    // Being registered keeps an object alive for longer, so an observed handle is not.
    if (!this.#isObserved) forgottenHandles.register(this, watch, this);
    this.#draft = draft;
    if (!draft) this.#accepted.resolve();
    else if (this.#isAcceptanceAwaited) this.#acceptDraft();
    if (!this.#isFollowing) {
      this.#stopWatching();
      if (this.#actor.state === 'cancelled') this.#services.cancel(this.id, this.#actor.error?.cause);
      return;
    }
    this.#actor.send({ type: 'START' });
    this.outlet.emit({ type: 'task.started' });
    const { events } = this.#services;
    const gridListens = events.wants('task.progress') || events.wants('task.finished') || events.wants('task.failed');
    if (this.#isObserved || gridListens) this.#startObserving();
    else this.catchUp();
  }

  /** The store holds the task, and it had ended before. */
  endedEarlier(end: EndRecord): void {
    this.#accepted.resolve();
    if (!this.#isFollowing) return;
    const error = end.error === undefined ? undefined : (unsealThrown(end.error) as GridError);
    if (!error) {
      this.#actor.send({ type: 'START' });
      this.outlet.emit({ type: 'task.started' });
      this.#mirrorEnd(end);
      return;
    }
    const fix = end.keepsWork
      ? `Run what is left of it with grid.retry("${this.id}") or "rekindle retry", or choose`
      : 'Choose';
    const message = `This error is from an earlier run under the id "${this.id}". ${fix} another id.\n${error.message}`;
    const { cause, jobId, attempts } = error;
    this.#mirrorEnd(end, new GridError(error.code, message, { cause, ...(jobId && { jobId, attempts }) }));
  }

  refuse(error: unknown): void {
    this.#accepted.reject(error);
    this.#actor.fail(error);
  }

  submissionIsOver(): void {
    const run = this.#stream && this.#services.runOf(this.id);
    if (run) this.#stream?.resolve(run.results());
    this.#submitted.resolve();
  }

  /* For the chart. */

  explainNoNodes(): string {
    return `No node can run task "${this.#actor.name}".`;
  }

  interpreterOptions(): InterpreterOptions {
    return this.#services.interpreterOptions(this.id);
  }

  taskEntered(): void {
    if (!this.#actor.hasEnded) return;
    const isUsersCancel = this.#actor.state === 'cancelled' && this.#watch && !this.#watch.outcome;
    this.#stopWatching();
    if (isUsersCancel) this.#services.cancel(this.id, this.#actor.error?.cause);
    this.outlet.settle();
  }

  get #isFollowing(): boolean {
    return !this.#actor.hasEnded && !this.#isReleased;
  }

  /** Whoever awaits `accepted` may then pass the id to another process. */
  #acceptDraft(): void {
    const draft = this.#draft;
    const { resolve, reject } = this.#accepted;
    this.#draft = undefined;
    draft?.file().then(
      () => resolve(),
      (error) => (draft.isStored ? resolve() : reject(error)),
    );
  }

  #stopWatching(): void {
    if (!this.#holdsWatch) return;
    this.#holdsWatch = false;
    forgottenHandles.unregister(this);
    this.#watch?.unobserve(this.#update);
    this.#watch?.drop();
  }

  #mirror({ state, progress, failures }: TaskWatch): void {
    const actor = this.#actor;
    this.#report(progress, failures);
    if (state === 'reducing') actor.send({ type: 'REDUCE' });
    else if ((state === 'waitingForNodes') !== (actor.state === 'waitingForNodes')) {
      actor.send({ type: state === 'waitingForNodes' ? 'NO_NODES' : 'NODES' });
    }
  }

  #mirrorEnd(end: EndRecord, told?: GridError): void {
    const conflict = conflictBetween(this.id, this.#identity, end);
    if (conflict) throw conflict;
    this.#report(end.progress, end.failures);
    const error = told ?? (end.error === undefined ? undefined : unsealThrown(end.error));
    if (!error) this.#actor.send({ type: 'FINISH', output: unseal(end.output) });
    else if (hasCode(error, 'TASK_CANCELLED'))
      this.#actor.send({ type: 'CANCEL', reason: error.cause, error: error as GridError });
    else this.#actor.fail(error);
  }

  #report(progress: TaskProgress, failures: Sealed): void {
    this.#progress = progress;
    if (failures !== this.#failures.sealed) this.#failures = { sealed: failures, opened: failuresOf(failures) };
    this.outlet.reportProgress(this);
  }
}
