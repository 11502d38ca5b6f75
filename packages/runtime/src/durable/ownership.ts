import { Chart, hasCode, type InterpreterOptions, messageOf, ownershipMachine, VirtualActor } from '@rekindle/core';
import { unsealThrown } from '@rekindle/protocol';
import type { StateValueFrom } from 'xstate';
import type { Origin } from '../origin/origin.js';
import type { TaskRun } from '../origin/task-run.js';
import { Alarm, deferred, ignore } from '../support/waiting.js';
import { type Claim, claimTask } from './claim.js';
import { announceEnd, cancelSubtasks, keepWork } from './ending.js';
import { OwnedRun, type OwnedRunListener, type OwnedTask } from './owned-run.js';
import type { EndRecord, SubtaskRecord } from './records.js';
import { elapsedOf } from './status.js';
import { TaskQueue, waitingLane } from './task-queue.js';

type OwnershipState = StateValueFrom<typeof ownershipMachine>;

/** `contested`: the owner that was taken for dead still writes. */
export type ClaimOutcome = 'adopted' | 'owned' | 'ended' | 'contested' | 'failed';

export interface OwnershipListener extends Pick<OwnedRunListener, 'progressed'> {
  /** The task has succeeded, and only its records are left to remove. `left` follows. */
  ended(end: EndRecord): void;
  /** This process is no longer the owner. With `end`, the task is over. */
  left(end: EndRecord | undefined): void;
  /** The store refuses its writes. The task stays stored. */
  failed(error: unknown): void;
}

export interface OwnershipPlan extends OwnedTask {
  readonly host: string;
  /** Its entry in this host's lane of the queue. */
  readonly entry: { readonly revision?: number; remove(): Promise<void> };
  readonly deadHost?: string | undefined;
  readonly listener: OwnershipListener;
}

const chart = new Chart(ownershipMachine);

/** One process's time as a durable task's owner. It performs what `ownershipMachine` decides. */
export class Ownership extends VirtualActor<typeof ownershipMachine> {
  readonly #origin: Origin;
  readonly #plan: OwnershipPlan;
  readonly #claimed = deferred<ClaimOutcome>();
  readonly #over = deferred();
  readonly #claiming: Promise<void>;
  /** Set once the claim has succeeded. */
  #owned: OwnedRun | undefined;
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

  get run(): TaskRun | undefined {
    return this.#owned?.run;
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
      const [end] = await Promise.all([this.#plan.stored.readEnd(), this.#owned?.journal.confirmOwnership()]);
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
    void this.#owned?.abandon();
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
    this.#owned = new OwnedRun(origin, this.#plan, history, status, {
      progressed: this.#plan.listener.progressed,
      ended: () => this.send({ type: 'RUN_ENDED' }),
      lookForEnd: () => this.check(),
      forgotten: () => this.send({ type: 'FORGOTTEN' }),
      fenced: () => this.send({ type: 'FENCED' }),
      failed: (error) => this.#storeFailed(error),
    });
    this.#claimed.resolve('adopted');
    const previous = history.at(-2)?.record;
    if (previous && previous.type !== 'release')
      peer.tell(previous.owner.origin, { type: 'task-changed', id: stored.id });
    this.send({ type: 'CLAIMED' });
    if (peer.closed) this.send({ type: 'RELEASE' });
    else if (this.state === 'running') this.#owned.start(elapsed);
  }

  async #conclude(): Promise<boolean> {
    const owned = this.#owned as OwnedRun;
    const proposed = await owned.conclude();
    if (!proposed) return false;
    this.#end ??= await this.#plan.stored.writeEnd(proposed);
    if (!this.#end) this.send({ type: 'FENCED' });
    // A cancel or a timeout came first, so a retry will want the last outcomes after all.
    if (this.#end?.keepsWork && !proposed.keepsWork) return owned.journal.confirmOwnership();
    return this.#end !== undefined;
  }

  async #tidy(): Promise<boolean> {
    const { stored, kind, draft } = this.#plan;
    const end = this.#end as EndRecord;
    const origin = this.#origin;
    const journal = this.#owned?.journal;
    const hasKeys = (await draft?.ended()) ?? true;
    if (draft && !hasKeys && !end.keepsWork && journal?.mayHaveHandovers === false) {
      draft.later(() => journal.taskEnded());
      return true;
    }
    journal?.taskEnded();
    await cancelSubtasks(origin, stored.id, journal?.openSubtasks ?? this.#subtasks);
    if (end.keepsWork) {
      await keepWork(origin, stored, end);
      return true;
    }
    if (!journal) await stored.readAll();
    if (journal?.usesCheckpoints ?? true) {
      await (this.run?.clearCheckpoints() ??
        kind.spis.checkpoints.spi.clear({ id: stored.id, durable: true, term: 0 }));
    }
    // The rest then removes only what this owner has seen, so its caller may go on, and even use the id again.
    if (journal?.mayHaveHandovers === false) this.#plan.listener.ended(end);
    // The owner before may have written a status since the claim.
    if (journal && journal.term > 1) await stored.readStatus();
    await stored.removeWork(journal?.mayHaveHandovers ?? true);
    return true;
  }

  async #release(): Promise<boolean> {
    await this.#claiming;
    return this.#owned?.release() ?? true;
  }

  #requeueLater(): void {
    const { stored, spec, kind, host, draft } = this.#plan;
    const { clock, timing } = this.#origin.world;
    void this.#owned?.abandon();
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

  async #leave(state: OwnershipState): Promise<void> {
    const { stored, entry, draft, listener } = this.#plan;
    const { peer, world } = this.#origin;
    this.#retry?.clear();
    const isSilent = state === 'ended' ? undefined : this.#owned?.abandon();
    if (state === 'deposed') world.log.warn({ taskId: stored.id }, 'another owner has taken the task; following it');
    const end = state === 'ended' ? this.#end : undefined;
    if (end && draft?.wasFiled !== false) announceEnd(peer, stored.id, end);
    listener.left(end);
    // If this fails, a node finds the entry stale once this host is idle or gone.
    if (state !== 'released') await entry.remove().catch(ignore);
    if (state === 'deposed' || state === 'requeued') await isSilent?.then(() => stored.removeIfStray()).catch(ignore);
    this.#over.resolve();
  }
}
