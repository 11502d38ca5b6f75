import type { Clock } from '@rekindle/core';
import type { Peer } from '../peer/peer.js';
import { Alarm, type Deferred, deferred, ignore } from '../support/waiting.js';
import type { DraftRecord } from './records.js';
import type { TaskQueue } from './task-queue.js';
import { TurnGroups } from './turn-groups.js';

/** In ms. Tidying up at once would hold up the next task, and NATS is slow to remove a stream's only entry. */
const TIDYING_DELAY = 20;

/** A draft's part in a queue entry, which goes soon after the last of them leaves. */
export interface DraftShare {
  readonly revision: number;
  readonly hasNeighbours: boolean;
  leave(): void;
}

/** Where drafts are stored. */
export interface SharedEntries {
  /** Whether a draft may be filed only once it has been added. */
  readonly mustComeFirst: boolean;
  /** Resolves once the draft is stored, or to `undefined` if no entry can hold it. */
  add(lane: string, draft: DraftRecord): Promise<DraftShare | undefined>;
  /** Puts off a step that nobody waits for. */
  later(step: () => unknown): void;
}

interface Waiting {
  readonly draft: DraftRecord;
  readonly share: Deferred<DraftShare | undefined>;
}

type Queue = Pick<TaskQueue, 'addDrafts' | 'remove'>;

/** Stores the drafts of one turn of the event loop together. */
export class DraftEntries implements SharedEntries {
  readonly mustComeFirst = false;
  readonly #queue: Queue;
  readonly #groups: TurnGroups<Waiting>;
  readonly #tidying: Alarm;
  readonly #steps: (() => unknown)[] = [];
  #isClosing = false;

  constructor(peer: Pick<Peer, 'atTurnEnd'>, clock: Clock, queue: Queue) {
    this.#queue = queue;
    this.#groups = new TurnGroups(peer, (lane, group) => this.#store(lane, group));
    this.#tidying = new Alarm(clock);
  }

  add(lane: string, draft: DraftRecord): Promise<DraftShare | undefined> {
    const waiting = { draft, share: deferred<DraftShare | undefined>() };
    this.#groups.add(lane, waiting);
    return waiting.share.promise;
  }

  later(step: () => unknown): void {
    this.#steps.push(step);
    if (this.#isClosing) void this.#tidy();
    else if (!this.#tidying.isSet) this.#tidying.set(TIDYING_DELAY, () => void this.#tidy());
  }

  /** Takes the steps that were put off, and puts off no more. */
  close(): Promise<unknown> {
    this.#isClosing = true;
    return this.#tidy();
  }

  halt(): void {
    this.#steps.length = 0;
    void this.close();
  }

  #tidy(): Promise<unknown> {
    this.#tidying.clear();
    return Promise.all(this.#steps.splice(0).map((step) => step()));
  }

  #store(lane: string, group: readonly Waiting[]): void {
    const added = this.#queue.addDrafts(
      lane,
      group.map(({ draft }) => draft),
    );
    if (added) {
      added.then(
        (revision) => this.#deal(revision, group),
        (error) => group.forEach(({ share }) => void share.reject(error)),
      );
    } else if (group.length > 1) {
      this.#store(lane, group.slice(0, group.length >> 1));
      this.#store(lane, group.slice(group.length >> 1));
    } else {
      group[0]?.share.resolve(undefined);
    }
  }

  #deal(revision: number, group: readonly Waiting[]): void {
    const staying = new Set(group.keys());
    // If this fails, a node finds the entry stale once this host is idle or gone.
    const remove = () => this.#queue.remove(revision).catch(ignore);
    const hasNeighbours = group.length > 1;
    for (const [at, { share }] of group.entries()) {
      share.resolve({
        revision,
        hasNeighbours,
        leave: () => void (staying.delete(at) && staying.size === 0 && this.later(remove)),
      });
    }
  }
}
