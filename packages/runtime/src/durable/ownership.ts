import {
  Chart,
  GridError,
  hasCode,
  type InterpreterOptions,
  messageOf,
  ownershipMachine,
  type TaskProgress,
  userCodeError,
  VirtualActor,
} from '@rekindle/core';
import { type OpenState, seal, sealThrown, unseal, unsealThrown } from '@rekindle/protocol';
import type { StateValueFrom } from 'xstate';
import type { Origin } from '../origin/origin.js';
import { NEVER } from '../origin/spi-registry.js';
import type { TaskKind } from '../origin/task-kind.js';
import type { EventSink } from '../origin/task-outlet.js';
import type { TaskRun } from '../origin/task-run.js';
import { Alarm, deferred, ignore } from '../support/waiting.js';
import { type Claim, claimTask, type History, ownersAfter } from './claim.js';
import type { Draft } from './draft.js';
import { announceEnd, cancelSubtasks, endRecordOf, keepWork, NO_PROGRESS } from './ending.js';
import { Journal } from './journal.js';
import type { EndRecord, Outcome, SpecRecord, StatusRecord, SubtaskRecord } from './records.js';
import { elapsedOf } from './status.js';
import { StatusWriter } from './status-writer.js';
import type { StoredTask } from './stored-task.js';
import { TaskQueue, waitingLane } from './task-queue.js';

type OwnershipState = StateValueFrom<typeof ownershipMachine>;

/** `contested`: the owner that was taken for dead still writes. */
export type ClaimOutcome = 'adopted' | 'owned' | 'ended' | 'contested' | 'failed';

export interface OwnershipListener {
  progressed(state: OpenState, progress: TaskProgress, retries: number): void;
  /** This process is no longer the owner. With `end`, the task is over. */
  left(end: EndRecord | undefined): void;
  /** The store refuses its writes. The task stays stored. */
  failed(error: unknown): void;
}

export interface OwnershipPlan {
  readonly stored: StoredTask;
  /** With its input. */
  readonly spec: SpecRecord;
  readonly kind: TaskKind;
  readonly host: string;
  /** Its entry in this host's lane of the queue. */
  readonly entry: { readonly revision?: number; remove(): Promise<void> };
  readonly draft?: Draft | undefined;
  readonly deadHost?: string | undefined;
  /** Hears its jobs' events. */
  readonly events: EventSink;
  readonly listener: OwnershipListener;
}

const chart = new Chart(ownershipMachine);

/** One process's time as a durable task's owner. It performs what `ownershipMachine` decides. */
export class Ownership extends VirtualActor<typeof ownershipMachine> {
  run: TaskRun | undefined;
  readonly #origin: Origin;
  readonly #plan: OwnershipPlan;
  readonly #claimed = deferred<ClaimOutcome>();
  readonly #over = deferred();
  readonly #claiming: Promise<void>;
  #journal: Journal | undefined;
  #status: StatusWriter | undefined;
  #outcome: Outcome | undefined;
  #end: EndRecord | undefined;
  /** Those that the journal named when the task was found ended. */
  #subtasks: readonly SubtaskRecord[] = [];
  #retry: Alarm | undefined;

  constructor(origin: Origin, plan: OwnershipPlan) {
    super(chart);
    this.#origin = origin;
    this.#plan = plan;
    this.#claiming = this.#claim().catch((error) => this.#storeFailed(error));
  }

  get claimed(): Promise<ClaimOutcome> {
    return this.#claimed.promise;
  }

  /** Resolves when this process is no longer the owner. */
  get over(): Promise<void> {
    return this.#over.promise;
  }

  release(): Promise<void> {
    this.send({ type: 'RELEASE' });
    return this.over;
  }

  /** Resolves once other processes can find the task by its id. */
  async file(): Promise<void> {
    await this.#plan.draft?.file();
  }

  /** Looks in the store for news: another process may have ended or claimed the task. */
  async check(): Promise<void> {
    await this.#claiming;
    if (this.state !== 'running') return;
    try {
      const [end] = await Promise.all([this.#plan.stored.readEnd(), this.#journal?.confirmOwnership()]);
      if (!end || this.state !== 'running') return;
      this.#end = end;
      const error = unsealThrown(end.error);
      if (hasCode(error, 'TASK_CANCELLED')) this.run?.outlet.cancel(error.cause);
      else this.run?.core.fail(error);
    } catch (error) {
      this.#storeFailed(error);
    }
  }

  /** Its process is going, so no timer may stay set. */
  override halt(): void {
    this.#retry?.clear();
    void this.#status?.close();
    this.#journal?.handOver();
  }

  protected logic(): typeof ownershipMachine {
    return ownershipMachine;
  }

  protected initialContext(): object {
    return {};
  }

  protected interpreterOptions(): InterpreterOptions {
    return {};
  }

  protected entered(state: OwnershipState): void {
    if (state === 'concluding') this.#perform(this.#conclude());
    else if (state === 'tidying') this.#perform(this.#tidy());
    else if (state === 'releasing') this.#perform(this.#release());
    else if (state === 'requeueing') this.#requeueLater();
    else if (state !== 'running') void this.#leave(state);
  }

  #perform(step: Promise<boolean>): void {
    const { state } = this;
    step.then(
      (isStored) => isStored && this.state === state && this.send({ type: 'STORED' }),
      (error) => this.#storeFailed(error),
    );
  }

  #storeFailed(error: unknown): void {
    const { stored, spec, draft, listener } = this.#plan;
    const facts = { taskId: stored.id, taskName: spec.name, reason: messageOf(error) };
    if (!this.#origin.isStopping && draft?.isStored !== false)
      this.#origin.world.log.warn(facts, 'the store failed a durable task, which stays stored');
    if (this.state !== 'tidying' && !this.#origin.isStopping) listener.failed(error);
    this.#claimed.resolve('failed');
    this.send({ type: 'STORE_FAILED' });
  }

  async #claim(): Promise<void> {
    const { stored, spec, host, deadHost, draft } = this.#plan;
    const origin = this.#origin;
    const { peer } = origin;
    const claim: Claim = await (draft
      ? { outcome: 'adopted', history: [{ record: draft.claim, revision: 0 }] }
      : claimTask(origin, stored, { origin: peer.id, host, nonce: origin.newId(), deadHost }));
    if (claim.outcome !== 'adopted') {
      this.#end = claim.end;
      this.#subtasks = claim.subtasks ?? [];
      this.#claimed.resolve(claim.outcome);
      this.send({ type: claim.end ? 'FOUND_ENDED' : 'OUTBID' });
      return;
    }
    const { history, status } = claim;
    const elapsed = await elapsedOf(this.#origin, spec, status);
    this.#openJournal(history, status);
    this.#claimed.resolve('adopted');
    const previous = history.at(-2)?.record;
    if (previous && previous.type !== 'release')
      peer.tell(previous.owner.origin, { type: 'task-changed', id: stored.id });
    this.send({ type: 'CLAIMED' });
    if (this.state === 'running') this.#start(elapsed);
  }

  #openJournal(history: History, previous: StatusRecord | undefined): void {
    const { stored, spec, kind, draft, listener } = this.#plan;
    const origin = this.#origin;
    const { term, retries = 0 } = (history.at(-1) as History[number]).record.owner;
    const { version } = kind.definition;
    const write = async (record: StatusRecord) => ((await draft?.file()) ?? true) && stored.writeStatus(record);
    const status = new StatusWriter(origin.peer, stored.id, write, {
      term,
      retries,
      retriedAt: previous?.retriedAt,
      state: 'starting',
      waitsFor: undefined,
      progress: previous?.progress ?? NO_PROGRESS,
      failures: previous?.failures,
      subtasks: previous?.subtasks ?? [],
      version: version === spec.version ? undefined : { version },
      owners: ownersAfter(history, previous?.owners, origin.name, origin.world.clock.now()),
    });
    const publish = (change: Parameters<StatusWriter['update']>[0]): void => {
      status.update(change);
      listener.progressed(status.current.state, status.current.progress, retries);
    };
    this.#status = status;
    this.#journal = new Journal({
      peer: origin.peer,
      roster: origin.roster,
      stored,
      log: draft ?? stored.journal,
      spec,
      history,
      listener: {
        stored: (progress) => {
          status.listFailures(this.run?.failures ?? []);
          publish({ progress });
        },
        reviewed: () => {
          const state = this.run?.core.task.state as OpenState;
          const waitsFor = state === 'waitingForNodes' ? this.run?.waitsFor : undefined;
          if (state !== status.current.state || waitsFor !== status.current.waitsFor) publish({ state, waitsFor });
        },
        subtaskStarted: (subtask) => status.listSubtask(subtask),
        fenced: () => this.send({ type: 'FENCED' }),
        failed: (error) => this.#storeFailed(error),
      },
    });
  }

  #start(elapsed: number): void {
    const { stored, spec, kind, events } = this.#plan;
    const { failover } = kind.spis;
    // Format 1 does not name the policy, and this process's default may be another.
    const policy = spec.neverMoves && !spec.spis && !failover.spi.traits?.neverMoves ? NEVER : failover;
    const ended = (outcome: Outcome): void => {
      this.#outcome = outcome;
      this.send({ type: 'RUN_ENDED' });
    };
    const failed = (error: unknown): void =>
      ended({
        error: sealThrown(userCodeError(`Task "${spec.name}"`, error)),
        failures: this.#status?.current.failures,
      });
    try {
      const plan = { id: stored.id, kind, input: unseal(spec.input), options: spec.options, policy, events, elapsed };
      const { retries = 0, owners = [] } = this.#status?.current ?? {};
      const lineage = { parent: spec.parent?.taskId, retries, owners };
      const run = this.#origin.start({ journal: this.#journal, startedAt: spec.submittedAt, lineage, ...plan }, true);
      this.run = run;
      run.outlet.result
        .then((output) => ({
          output: seal(output, 'output'),
          failures: run.failures.length > 0 ? seal(run.failures, 'failures') : undefined,
        }))
        .then(ended, failed);
    } catch (error) {
      if (this.#origin.peer.closed) this.send({ type: 'RELEASE' });
      else failed(error);
    }
  }

  async #conclude(): Promise<boolean> {
    const { stored, spec, draft } = this.#plan;
    const journal = this.#journal as Journal;
    const status = this.#status as StatusWriter;
    const outcome = this.#outcome as Outcome;
    const keepsWork = outcome.error !== undefined || outcome.failures !== undefined;
    // An owner that has been replaced may have failed for that very reason, which must not end the new owner's run.
    if (keepsWork && !(await journal.confirmOwnership())) return false;
    if (keepsWork) await draft?.file();
    // An output makes the last outcomes needless, but what is being written must not come after the removal.
    if (!(await journal.settled)) return false;
    await status.close();
    const { retries, subtasks } = status.current;
    const progress = outcome.error === undefined ? (this.run as TaskRun).progress : status.current.progress;
    const endedAt = this.#origin.world.clock.now();
    this.#end ??= await stored.writeEnd(
      endRecordOf(spec, { progress, retries, subtasks, keepsWork, endedAt, ...outcome }),
    );
    if (!this.#end) this.send({ type: 'FENCED' });
    // A cancel or a timeout came first, so a retry will want the last outcomes after all.
    if (this.#end?.keepsWork && !keepsWork && !(await journal.confirmOwnership())) return false;
    return this.#end !== undefined;
  }

  async #tidy(): Promise<boolean> {
    const { stored, kind, draft } = this.#plan;
    const end = this.#end as EndRecord;
    const origin = this.#origin;
    this.#journal?.taskEnded();
    await draft?.ended();
    await cancelSubtasks(origin, stored.id, this.#journal?.openSubtasks ?? this.#subtasks);
    if (end.keepsWork) {
      await keepWork(origin, stored, end);
      return true;
    }
    if (!this.#journal) await stored.readAll();
    if (this.#journal?.usesCheckpoints ?? true) {
      await (this.run?.clearCheckpoints() ??
        kind.spis.checkpoints.spi.clear({ id: stored.id, durable: true, term: 0 }));
    }
    await stored.removeWork(this.#journal?.mayHaveHandovers ?? true);
    return true;
  }

  async #release(): Promise<boolean> {
    await this.#claiming;
    const journal = this.#journal;
    if (!journal) return true;
    journal.handOver();
    const released = journal.release();
    this.#stopRun();
    const isReleased = await released;
    await this.#status?.close(isReleased ? { state: 'starting', waitsFor: undefined } : undefined);
    return isReleased;
  }

  #requeueLater(): void {
    const { stored, spec, kind, host, draft } = this.#plan;
    const { clock, timing } = this.#origin.world;
    this.#stopRun();
    void this.#status?.close();
    if (draft?.isStored === false) this.send({ type: 'RELEASE' });
    if (this.#origin.peer.closed || draft?.isStored === false) return;
    this.#retry ??= new Alarm(clock);
    this.#retry.set(timing.failureDetectionTimeout, () => {
      const lane = waitingLane(spec, { version: kind.definition.version });
      this.file()
        .then(() => new TaskQueue(this.#origin.store).add(lane, { id: stored.id, from: host }))
        .then(
          () => this.send({ type: 'STORED' }),
          () => this.state === 'requeueing' && this.#requeueLater(),
        );
    });
  }

  /** Stops the run here, and says nothing of the task. */
  #stopRun(): void {
    if (!this.#journal?.handedOver) this.#journal?.handOver();
    const message = `Task "${this.#plan.spec.name}" is no longer run by this process.`;
    if (this.run && !this.run.core.task.hasEnded) this.run.core.fail(new GridError('RESULTS_UNAVAILABLE', message));
  }

  async #leave(state: OwnershipState): Promise<void> {
    const { stored, entry, draft, listener } = this.#plan;
    const { peer, world } = this.#origin;
    this.#retry?.clear();
    const isStatusWritten = this.#status?.close();
    if (state !== 'ended') this.#stopRun();
    if (state === 'deposed') world.log.warn({ taskId: stored.id }, 'another owner has taken the task; following it');
    const end = state === 'ended' ? this.#end : undefined;
    if (end && draft?.wasFiled !== false) announceEnd(peer, stored.id, end);
    listener.left(end);
    // If this fails, a node finds the entry stale once this host is idle or gone.
    if (state !== 'released') await entry.remove().catch(ignore);
    if (state === 'deposed') await isStatusWritten?.then(() => stored.removeIfStray()).catch(ignore);
    this.#over.resolve();
  }
}
