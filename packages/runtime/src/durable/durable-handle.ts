import {
  GridError,
  hasCode,
  type InterpreterOptions,
  type Job,
  type JobFailure,
  messageOf,
  TaskActor,
  type TaskHost,
  type TaskProgress,
} from '@rekindle/core';
import { sealThrown, unseal, unsealThrown } from '@rekindle/protocol';
import type { Origin } from '../origin/origin.js';
import type { StreamedResult } from '../origin/result-stream.js';
import type { TaskKind } from '../origin/task-kind.js';
import { type SubmittedTask, TaskOutlet } from '../origin/task-outlet.js';
import type { TaskRun } from '../origin/task-run.js';
import { Alarm, type Deferred, deferred, ignore } from '../support/waiting.js';
import { claim, type Outbid } from './claim.js';
import { Ownership } from './ownership.js';
import type { EndRecord, Outcome, SpecRecord, TaskIdentityRecord } from './records.js';
import { StoredTask } from './stored-task.js';

const PROGRESS_INTERVAL = 50;
const NO_PROGRESS: TaskProgress = { created: 0, completed: 0, dropped: 0, moves: 0, total: undefined };

export function unknownTask(id: string): GridError {
  const fix = 'Check the id and the grid name. A result is kept only for the retention period.';
  return new GridError('UNKNOWN_TASK', `No durable task has the id "${id}". ${fix}`);
}

/** Follows a durable task to its end, whoever owns it. At times that is this process. */
export class DurableHandle implements SubmittedTask, TaskHost {
  readonly id: string;
  readonly name: string;
  readonly actor: TaskActor;
  readonly outlet: TaskOutlet;
  readonly topologyWait = Number.POSITIVE_INFINITY;
  readonly stored: StoredTask;
  ownership: Ownership | undefined;
  progress = NO_PROGRESS;
  failures: readonly JobFailure[] = [];

  readonly #origin: Origin;
  readonly #identity: TaskIdentityRecord;
  readonly #storing: () => Promise<void>;
  readonly #accepted = deferred();
  readonly #progressPause: Alarm;
  /** Kept after the ownership is over, since its checkpoints may still be on their way to the store. */
  #ownRun: TaskRun | undefined;
  #isAccepted = false;
  /** Set once the store is known to hold the task's end. */
  #concluded = false;
  #checking: Promise<void> | undefined;
  #awaitedStream: Deferred<AsyncIterable<StreamedResult>> | undefined;

  constructor(
    origin: Origin,
    id: string,
    { name, version, inputPrint }: TaskIdentityRecord,
    storing: () => Promise<void>,
  ) {
    this.#storing = storing;
    this.id = id;
    this.name = name;
    this.#origin = origin;
    this.actor = new TaskActor(name, this);
    this.outlet = new TaskOutlet(id, this.actor, origin.events);
    this.stored = new StoredTask(origin, id);
    this.#identity = { name, version, inputPrint };
    this.#progressPause = new Alarm(this.#origin.world.clock);
    this.#accepted.promise.catch(ignore);
    this.outlet.atEnd(origin.peer.listen(this.#origin.world.subjects.task(id)));
  }

  get accepted(): Promise<void> {
    return this.#accepted.promise;
  }

  /** The store holds the task, or held it. Refuses one that only shares our id. */
  accept(stored: TaskIdentityRecord): void {
    const conflict = this.#conflictWith(stored);
    if (conflict) throw conflict;
    this.#isAccepted = true;
    this.#accepted.resolve();
    if (this.actor.hasEnded) {
      this.#storeCancellation();
      return;
    }
    this.actor.send({ type: 'START' });
    this.outlet.emit({ type: 'task.started' });
  }

  /** Tries to become the owner. Says who is, if that fails. */
  async own(kind: TaskKind, spec: SpecRecord, host: string, deadHost?: string): Promise<Outbid | undefined> {
    const won = await claim(this.stored, { origin: this.#origin.peer.id, host }, deadHost);
    if (!('log' in won)) return won;
    const end = await this.stored.readEnd();
    if (end) await this.#tidy(kind).then(() => this.finishWith(end));
    if (this.actor.hasEnded) return undefined;
    const ownership = new Ownership(this.#origin, this, kind, spec, won);
    this.ownership = ownership;
    this.#ownRun = ownership.run;
    this.#awaitedStream?.resolve(ownership.run.results());
    void ownership.over.then(() => {
      this.ownership = undefined;
    });
    return undefined;
  }

  journalled(progress: TaskProgress): void {
    this.hear(progress);
    if (!this.#progressPause.isSet && !this.actor.hasEnded)
      this.#progressPause.set(PROGRESS_INTERVAL, () => this.publishProgress());
  }

  publishProgress(): void {
    this.#origin.peer.notify(this.#origin.world.subjects.task(this.id), {
      type: 'task-progress',
      id: this.id,
      progress: this.progress,
    });
  }

  hear(progress: TaskProgress): void {
    if (this.actor.hasEnded || progress.completed < this.progress.completed) return;
    this.progress = progress;
    this.outlet.reportProgress(this);
  }

  /** Ends the task for everyone, unless someone already has. */
  async conclude(outcome: Outcome): Promise<void> {
    const end = await this.stored.end({ ...this.#identity, ...outcome, progress: this.progress });
    await this.#tidy();
    this.#origin.peer.notify(this.#origin.world.subjects.task(this.id), { type: 'task-ended', id: this.id });
    this.finishWith(end);
  }

  /** Looks in the store for the task's end. */
  check(): Promise<void> {
    if (!this.#isAccepted || this.actor.hasEnded) return Promise.resolve();
    this.#checking ??= this.#readEnd()
      .catch((error) => this.actor.fail(error))
      .then(() => {
        this.#checking = undefined;
      });
    return this.#checking;
  }

  finishWith(end: EndRecord): void {
    const { output, error, failures, progress } = end;
    const conflict = this.#conflictWith(end);
    if (conflict) this.actor.fail(conflict);
    this.#concluded = true;
    this.hear(progress);
    this.failures = (unseal(failures) as JobFailure[] | undefined) ?? [];
    if (this.actor.hasEnded) return;
    if (error === undefined) {
      this.actor.send({ type: 'FINISH', output: unseal(output) });
      return;
    }
    const thrown = unsealThrown(error);
    if (hasCode(thrown, 'TASK_CANCELLED')) this.outlet.cancel(thrown.cause);
    else this.actor.fail(thrown);
  }

  explainNoNodes(): string {
    return `No node can run task "${this.name}".`;
  }

  job(index: number): Job | undefined {
    return this.ownership?.run.job(index);
  }

  /** Values pass through the owner only. */
  results(): AsyncIterable<StreamedResult> {
    if (this.ownership) return this.ownership.run.results();
    const stream = deferred<AsyncIterable<StreamedResult>>();
    this.#awaitedStream = stream;
    const elsewhere = `Task "${this.name}" is run by another process, so its values cannot be streamed here. Await its result.`;
    void this.#storing().then(() => stream.reject(this.actor.error ?? new GridError('RESULTS_UNAVAILABLE', elsewhere)));
    stream.promise.catch(ignore);
    return (async function* () {
      yield* await stream.promise;
    })();
  }

  interpreterOptions(): InterpreterOptions {
    return this.#origin.interpreterOptions(this.id);
  }

  taskEntered(): void {
    if (!this.actor.hasEnded) return;
    this.#progressPause.clear();
    if (!this.#isAccepted && this.actor.state !== 'cancelled') this.#accepted.reject(this.actor.error);
    const run = this.ownership?.run;
    if (this.actor.state === 'cancelled') run?.outlet.cancel(this.actor.error?.cause);
    else this.ownership?.abandon();
    if (this.#isAccepted) this.#storeCancellation();
    // Whoever ended it could not see this run's checkpoint SPI, or its last saves.
    if (this.#concluded && this.#ownRun) this.#origin.finishBeforeStop(this.#ownRun.clearCheckpoints());
    this.outlet.settle();
  }

  /** A submission that failed after it was cancelled. */
  refuse(error: unknown): void {
    this.#accepted.reject(error);
    this.actor.fail(error);
  }

  async #readEnd(): Promise<void> {
    // In this order, since the end is written before the spec is removed.
    const isOpen = this.ownership !== undefined || (await this.stored.hasSpec());
    const end = await this.stored.readEnd();
    if (end) this.finishWith(end);
    else if (!isOpen) throw unknownTask(this.id);
  }

  #conflictWith({ name, version, inputPrint }: TaskIdentityRecord): GridError | undefined {
    const own = this.#identity;
    if (name === own.name && version === own.version && inputPrint === own.inputPrint) return undefined;
    const other =
      name !== own.name ? `the task "${name}"` : version !== own.version ? 'another version' : 'another input';
    return new GridError(
      'TASK_ID_CONFLICT',
      `The id "${this.id}" is taken by ${other}. Choose another id, or attach to that one.`,
    );
  }

  #storeCancellation(): void {
    if (this.actor.state !== 'cancelled' || this.#concluded) return;
    const stored = this.conclude({ error: sealThrown(this.actor.error) }).catch((error) =>
      this.#warn('could not store a cancellation', error),
    );
    this.#origin.finishBeforeStop(stored);
  }

  /** The outcome is already safe, and nodes finish a cleaning that fails here. */
  async #tidy(kind?: TaskKind): Promise<void> {
    try {
      await kind?.spis.checkpoints.spi.clear({ id: this.id, durable: true, term: 0 });
      await this.#ownRun?.clearCheckpoints();
      await this.stored.cleanUp();
    } catch (error) {
      this.#warn('could not remove an ended task from the store', error);
    }
  }

  #warn(message: string, error: unknown): void {
    this.#origin.world.log.warn({ taskId: this.id, taskName: this.name, reason: messageOf(error) }, message);
  }
}
