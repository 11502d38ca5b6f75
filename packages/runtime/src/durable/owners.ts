import type { Origin } from '../origin/origin.js';
import { ChurningMap } from '../support/churning-map.js';
import { visitInRotation } from '../support/rotation.js';
import { ignore } from '../support/waiting.js';
import { Draft } from './draft.js';
import { DraftEntries, type SharedEntries } from './draft-entries.js';
import { HostHeartbeat } from './host-heartbeat.js';
import { Ownership, type OwnershipPlan } from './ownership.js';
import { draftClaim } from './packed-drafts.js';
import type { ClaimRecord, SpecRecord } from './records.js';
import type { StoredTask } from './stored-task.js';
import { TakenDelegation } from './taken-delegation.js';
import { ownedLane, TaskQueue } from './task-queue.js';

/** Gets the task's entry in the queue when a claim begins, and `undefined` when the ownership is over. */
export type OwningListener = (id: string, entry: number | undefined) => void;

/** The durable tasks that one origin owns. */
export class Owners {
  /** The peer whose heartbeats answer for them. A coordinator's node does, so that a long `reduce` is not taken for death. */
  readonly host: string;
  readonly #origin: Origin;
  readonly #queue: TaskQueue;
  readonly #draftEntries: DraftEntries;
  /** The claim of every draft. */
  readonly #firstOwner: ClaimRecord;
  readonly #owned = new ChurningMap<string, Ownership>();
  readonly #onOwning: OwningListener | undefined;
  readonly #heartbeat: HostHeartbeat | undefined;
  #entering = 0;

  constructor(origin: Origin, host: string | undefined, onOwning: OwningListener | undefined) {
    const { peer } = origin;
    this.#origin = origin;
    this.#queue = new TaskQueue(origin.store);
    this.#draftEntries = new DraftEntries(peer, origin.world.clock, this.#queue);
    this.#onOwning = onOwning;
    this.host = host ?? peer.id;
    this.#firstOwner = { type: 'claim', origin: peer.id, host: this.host, term: 1, retries: 0, since: 1 };
    if (host === undefined) this.#heartbeat = new HostHeartbeat(peer, () => this.#owned.size + this.#entering > 0);
    peer.on('task-changed', ({ id }) => void this.#owned.get(id)?.check());
    // Word of a cancel or of a new owner may be lost.
    visitInRotation(
      peer.detector,
      () => this.#owned.values(),
      (ownership) => ownership.check(),
    );
  }

  get(id: string): Ownership | undefined {
    return this.#owned.get(id);
  }

  /** Adds a task to this host's lane, which must come before claiming it. */
  async enter(id: string, spec: SpecRecord, version: string | undefined): Promise<OwnershipPlan['entry']> {
    this.#heartbeat?.beat();
    this.#entering++;
    try {
      const revision = await this.#queue.add(ownedLane(spec, { version }, this.host), { id });
      return { revision, remove: () => this.#queue.remove(revision) };
    } finally {
      this.#entering--;
    }
  }

  /** For a new task, in place of storing its spec and calling `enter`. */
  draft(stored: StoredTask, spec: SpecRecord, entries: SharedEntries = this.#draftEntries, filed = ignore): Draft {
    this.#heartbeat?.beat();
    const claim = draftClaim(this.#firstOwner, spec.submission);
    const onFiled = (entry: number): void => {
      if (this.#owned.get(stored.id)) this.#onOwning?.(stored.id, entry);
      filed();
    };
    return new Draft({ stored, spec, claim, lane: this.#laneOf(spec), queue: this.#queue, entries, onFiled });
  }

  /** For drafts that are like `spec`. */
  takeDelegation(id: string, spec: SpecRecord): TakenDelegation {
    const { origin, host } = this.#firstOwner;
    return new TakenDelegation(this.#origin, this.#draftEntries, id, { origin, host, lane: this.#laneOf(spec) });
  }

  /** Tries to become the task's owner. `undefined` if this origin already is. */
  async own(plan: Omit<OwnershipPlan, 'host'>): Promise<Ownership | undefined> {
    const { id } = plan.stored;
    for (let earlier = this.#owned.get(id); earlier; earlier = this.#owned.get(id)) {
      await earlier.check();
      if (earlier.state === 'running' && !earlier.run?.core.task.hasEnded) {
        await plan.entry.remove();
        return undefined;
      }
      await earlier.over;
    }
    const ownership = new Ownership(this.#origin, { host: this.host, ...plan });
    this.#owned.set(id, ownership);
    if (!plan.draft) this.#onOwning?.(id, plan.entry.revision);
    void ownership.over.then(() => {
      this.#owned.delete(id);
      if (plan.draft?.wasFiled !== false) this.#onOwning?.(id, undefined);
    });
    return ownership;
  }

  /** Leaves every task to the nodes. */
  async release(): Promise<void> {
    const { peer } = this.#origin;
    const releases = [...this.#owned.values()].map((ownership) => ownership.release());
    await Promise.all(releases);
    await this.#draftEntries.close();
    if (releases.length > 0 && this.host === peer.id)
      peer.notify(peer.world.subjects.adopters, { type: 'host-left', host: this.host });
  }

  halt(): void {
    this.#draftEntries.halt();
    for (const ownership of this.#owned.values()) ownership.halt();
  }

  #laneOf(spec: SpecRecord): string {
    return ownedLane(spec, { version: spec.version }, this.host);
  }
}
