import { GridError, messageOf, type TaskDefinition, type TaskEvent, type TaskStatus } from '@rekindle/core';
import { sizeOf } from '@rekindle/protocol';
import type { Origin } from '../origin/origin.js';
import type { RunPlan } from '../origin/run-plan.js';
import type { TaskKind } from '../origin/task-kind.js';
import type { EventSink } from '../origin/task-outlet.js';
import { ignore } from '../support/waiting.js';
import { type Delegation, runDelegated } from './delegated-drafts.js';
import { Delegations } from './delegations.js';
import { LARGEST_DRAFT } from './draft.js';
import { conflictBetween, DurableHandle, type HandleServices } from './durable-handle.js';
import { cancelStored } from './ending.js';
import { Enqueuer } from './enqueuer.js';
import { Owners, type OwningListener } from './owners.js';
import type { ClaimOutcome, Ownership, OwnershipListener, OwnershipPlan } from './ownership.js';
import type { SpecRecord } from './records.js';
import { deployedVersion, reopen } from './retry.js';
import { type LocalSpis, type Submission, specFor } from './spec.js';
import { readTask, statusOf, unknownTask } from './status.js';
import { StoredTask } from './stored-task.js';
import { type TaskWatch, TaskWatches } from './task-watch.js';

export interface DurableOptions {
  /** The peer that answers for this origin's tasks, if it runs in a node's coordinator. */
  readonly host?: string;
  readonly onOwning?: OwningListener;
  readonly localSpis?: LocalSpis;
  /** On the embedded grid the submitter outlives every node, so it runs its own retries, with its own SPIs. */
  readonly isEmbedded?: boolean;
  /** The grid's, if it was given one. */
  readonly retention?: number | undefined;
}

/** In ms. The record that decides a delegation expires, and must outlast any pause of the two who write it. */
const RETENTION_TO_DELEGATE = 3_600_000;

const jobEventsOf = (sink: EventSink): EventSink => ({
  wants: (type) => type.startsWith('job.') && sink.wants(type),
  emit: (event: TaskEvent) => event.type.startsWith('job.') && sink.emit(event),
});

/** An origin's durable tasks: it submits, follows, adopts and retries them. */
export class DurableTasks {
  readonly #origin: Origin;
  readonly #options: DurableOptions;
  readonly #owners: Owners;
  readonly #watches: TaskWatches;
  readonly #enqueuer: Enqueuer;
  readonly #delegations: Delegations;
  readonly #forHandles: HandleServices;
  /** By id, unless the caller chose that, since such an id may be submitted twice. */
  readonly #submissions = new Map<string | DurableHandle, Promise<void>>();
  /** The cancels that handles have reported, and that are not stored yet. */
  readonly #cancels = new Map<string, Promise<void>>();
  /** On the embedded grid, the kinds of task that have been submitted and not detached, by name. */
  readonly #submittedKinds = new Map<string, TaskKind>();

  constructor(origin: Origin, options: DurableOptions) {
    this.#origin = origin;
    this.#options = options;
    this.#owners = new Owners(origin, options.host, options.onOwning);
    this.#enqueuer = new Enqueuer(origin);
    this.#delegations = new Delegations(origin, this.#enqueuer);
    this.#watches = new TaskWatches(origin, (id) => this.#file(id));
    this.#forHandles = {
      events: origin.events,
      interpreterOptions: (id) => origin.interpreterOptions(id),
      runOf: (id) => this.#owners.get(id)?.run,
      cancel: (id, reason) => origin.finishBeforeStop(this.#cancelInBackground(id, reason)),
    };
  }

  submit(plan: RunPlan, submission: Submission): DurableHandle {
    const { localSpis = [], isEmbedded } = this.#options;
    const staysHere = isEmbedded && !submission.detach;
    const spec = specFor(this.#origin, plan, submission, staysHere ? [] : localSpis);
    if (staysHere) this.#submittedKinds.set(spec.name, plan.kind);
    const handle = new DurableHandle(this.#forHandles, plan.id, spec);
    const key = submission.idWasChosen ? handle : plan.id;
    const stored = this.#store(handle, spec, plan.kind, submission)
      .catch((error) => handle.refuse(error))
      .then(() => {
        this.#submissions.delete(key);
        handle.submissionIsOver();
      });
    this.#submissions.set(key, stored);
    return handle;
  }

  async attach(id: string, isNewRun = false): Promise<DurableHandle> {
    const watch = this.#watches.hold(id, isNewRun);
    watch.listen();
    await watch.check();
    const { outcome, reading } = watch;
    if (outcome && 'error' in outcome) throw outcome.error;
    const handle = new DurableHandle(this.#forHandles, id, outcome?.end ?? (reading?.spec as SpecRecord));
    handle.outlet.actor.wake();
    handle.follow(watch);
    handle.submissionIsOver();
    return handle;
  }

  async status(id: string): Promise<TaskStatus> {
    const origin = this.#origin;
    await this.#file(id);
    const reading = await readTask(origin, new StoredTask(origin, id));
    if (!reading) throw unknownTask(id);
    return statusOf(origin, reading, origin.roster.live);
  }

  /** Runs what is left of a task: here if `kind` is given, and otherwise on a node. */
  retry(id: string, kind?: TaskKind): Promise<DurableHandle> {
    const retried = this.#retry(id, kind);
    this.#origin.finishBeforeStop(retried.catch(ignore));
    return retried;
  }

  /** Resolves once the end is stored. */
  async cancel(id: string, reason?: unknown): Promise<void> {
    await this.#delegations.file(id);
    const ownership = this.#owners.get(id);
    await ownership?.claimed;
    ownership?.run?.outlet.cancel(reason);
    await ownership?.over;
    if (ownership?.state !== 'ended') await cancelStored(this.#origin, id, reason);
  }

  /** Tries to become a stored task's owner. Throws `UNKNOWN_SPI` if this process lacks an SPI that the task needs. */
  async adopt(
    task: Pick<OwnershipPlan, 'stored' | 'spec' | 'deadHost'>,
    definition: TaskDefinition,
    handle?: DurableHandle,
  ): Promise<ClaimOutcome> {
    const origin = this.#origin;
    const kind = origin.kindOf(definition.taskClass, task.spec.spis);
    origin.assertRunning();
    const entry = await this.#owners.enter(task.stored.id, task.spec, definition.version);
    const ownership = await this.#own({ kind, entry, ...task }, handle);
    return (await ownership?.claimed) ?? 'owned';
  }

  /** Gives the ids of those that this origin still owns, under their own keys. Throws as `adopt` does. */
  runDelegated(delegation: Delegation, definition: TaskDefinition): Promise<string[]> {
    const origin = this.#origin;
    const kind = origin.kindOf(definition.taskClass, delegation.drafts[0]?.spec.spis);
    origin.assertRunning();
    return runDelegated(origin, this.#owners, delegation, kind);
  }

  /** Resolves once every task submitted so far is stored and claimed, or has failed. */
  async storing(): Promise<void> {
    await Promise.all(this.#submissions.values());
    await this.#delegations.fileAll();
  }

  async release(): Promise<void> {
    await this.storing();
    await this.#owners.release();
  }

  halt(): void {
    this.#owners.halt();
    this.#delegations.halt();
    this.#watches.halt(
      (id) =>
        new GridError(
          'GRID_STOPPED',
          `This grid was stopped, but the durable task goes on. Follow it with grid.attach("${id}").`,
        ),
    );
  }

  async #retry(id: string, kind: TaskKind | undefined): Promise<DurableHandle> {
    const origin = this.#origin;
    const kindFor = ({ name }: SpecRecord): TaskKind | undefined => kind ?? this.#submittedKinds.get(name);
    await this.#cancels.get(id);
    const reopened = await reopen(origin, id, (spec) => {
      const own = kindFor(spec)?.definition;
      return own ? { version: own.version } : deployedVersion(spec.name, origin.roster.live);
    });
    const handle = await this.attach(id, true);
    const here = reopened && kindFor(reopened.spec);
    const stored = new StoredTask(origin, id);
    const spec = here && (await stored.readSpecWithInput());
    if (spec && !origin.isStopping) await this.adopt({ stored, spec }, here.definition, handle);
    else if (reopened) await this.#enqueuer.add(id, reopened.spec, reopened.version);
    return handle;
  }

  async #store(
    handle: DurableHandle,
    given: SpecRecord,
    kind: TaskKind,
    { detach, idWasChosen }: Submission,
  ): Promise<void> {
    const origin = this.#origin;
    const { id } = handle;
    const stored = new StoredTask(origin, id);
    // The wait also lets the caller ask for `accepted` first.
    const submittedAt = await (given.options.timeout === undefined ? undefined : origin.store.now());
    const spec = submittedAt === undefined ? given : { ...given, submittedAt };
    const isPrivate = !idWasChosen && !handle.isAcceptanceAwaited && !origin.isStopping;
    const isDraft = isPrivate && sizeOf(spec.input) <= LARGEST_DRAFT;
    if (isDraft && detach && (this.#options.retention ?? RETENTION_TO_DELEGATE) >= RETENTION_TO_DELEGATE) {
      const watch = this.#watchNew(id, spec);
      return handle.follow(watch, { file: this.#delegations.add(id, spec, watch), isStored: false });
    }
    const draft = isDraft && !detach ? this.#owners.draft(stored, spec) : undefined;
    if (idWasChosen && !(await this.#createOrJoin(handle, stored, spec, kind))) return;
    if (!idWasChosen && !draft) await stored.create(spec);

    const watch = this.#watchNew(id, spec);
    try {
      if (!draft && (detach || origin.isStopping)) {
        watch.listen();
        await this.#enqueuer.add(id, spec);
        handle.follow(watch);
        return;
      }
      const entry = draft ?? (await this.#owners.enter(id, spec, spec.version));
      const ownership = await this.#own({ stored, spec, kind, entry, draft }, handle);
      if (!ownership) watch.listen();
      handle.follow(watch, draft);
      await ownership?.claimed;
    } catch (error) {
      watch.drop();
      // Its caller is told that it was refused, so no node may find it and run it.
      await stored.removeWork(false).catch(() => {});
      throw error;
    }
  }

  #watchNew(id: string, spec: SpecRecord): TaskWatch {
    const watch = this.#watches.hold(id, true);
    watch.submitted(spec);
    return watch;
  }

  /** A draft of this process is not in the store under its id until it is filed. */
  async #file(id: string): Promise<void> {
    await this.#submissions.get(id);
    await this.#delegations.file(id);
    await this.#owners.get(id)?.file();
  }

  /** Says whether the task is new. If it is not, the handle follows the one that has its id. */
  async #createOrJoin(handle: DurableHandle, stored: StoredTask, spec: SpecRecord, kind: TaskKind): Promise<boolean> {
    const origin = this.#origin;
    const { id } = handle;
    await this.#file(id);
    const earlier = await stored.readEnd();
    const standing = earlier ?? (await stored.create(spec));
    // An earlier task of this id may have ended, and been removed, between those two steps.
    const end = earlier ?? (await stored.readEnd());
    if (standing === spec && !end) return true;
    // Kept work has a spec, so such an end is this task's own: a node ran it while this process was stalled.
    if (standing === spec && !end?.keepsWork) await stored.removeWork(false);
    else if (!end && (await stored.readStatus())?.state === 'ended' && !(await readTask(origin, stored))) {
      // The work of a failed task, whose end has expired.
      await stored.readAll();
      await kind.spis.checkpoints.spi.clear({ id, durable: true, term: 0 });
      await stored.removeWork(true);
      return this.#createOrJoin(handle, stored, spec, kind);
    }
    const conflict = conflictBetween(id, spec, end ?? standing);
    if (conflict) throw conflict;
    if (end) {
      handle.endedEarlier(end);
      return false;
    }
    const watch = this.#watches.hold(id, false);
    watch.listen();
    await watch.check();
    handle.follow(watch);
    return false;
  }

  #own(
    plan: Omit<OwnershipPlan, 'host' | 'events' | 'listener'>,
    handle: DurableHandle | undefined,
  ): Promise<Ownership | undefined> {
    const watches = () => this.#watches.of(plan.stored.id);
    const listener: OwnershipListener = {
      progressed: (...news) => watches().forEach((watch) => void watch.progressed(...news)),
      ended: (end) => watches().forEach((watch) => void watch.ended(end)),
      left: (end) => {
        for (const watch of watches()) {
          if (end) watch.ended(end);
          if (watch.outcome || this.#origin.isStopping) continue;
          watch.listen();
          void watch.check();
        }
      },
      failed: (error) => watches().forEach((watch) => void watch.finish({ error })),
    };
    return this.#owners.own({ listener, events: jobEventsOf(handle?.outlet ?? this.#origin.events), ...plan });
  }

  async #cancelInBackground(id: string, reason: unknown): Promise<void> {
    const stored = this.cancel(id, reason).catch((error) =>
      this.#origin.world.log.warn({ taskId: id, reason: messageOf(error) }, 'could not store a cancellation'),
    );
    this.#cancels.set(id, stored);
    await stored;
    if (this.#cancels.get(id) === stored) this.#cancels.delete(id);
  }
}
