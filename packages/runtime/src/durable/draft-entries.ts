import type { Peer } from '../peer/peer.js';
import { type Deferred, deferred } from '../support/waiting.js';
import type { DraftRecord } from './records.js';
import type { TaskQueue } from './task-queue.js';

const MOST_PER_ENTRY = 128;

/** A draft's part in a queue entry, which goes when the last of them leaves. */
export interface DraftShare {
  leave(): Promise<void> | undefined;
}

interface Waiting {
  readonly draft: DraftRecord;
  readonly share: Deferred<DraftShare | undefined>;
}

type Queue = Pick<TaskQueue, 'addDrafts' | 'remove'>;

/** Stores the drafts of one turn of the event loop together. */
export class DraftEntries {
  readonly #peer: Pick<Peer, 'atTurnEnd'>;
  readonly #queue: Queue;
  readonly #byLane = new Map<string, Waiting[]>();

  constructor(peer: Pick<Peer, 'atTurnEnd'>, queue: Queue) {
    this.#peer = peer;
    this.#queue = queue;
  }

  /** Resolves once the draft is stored, or to `undefined` if no entry can hold it. */
  add(lane: string, draft: DraftRecord): Promise<DraftShare | undefined> {
    const waiting = { draft, share: deferred<DraftShare | undefined>() };
    if (this.#byLane.size === 0) this.#peer.atTurnEnd(() => this.#flush());
    if (!this.#byLane.get(lane)?.push(waiting)) this.#byLane.set(lane, [waiting]);
    return waiting.share.promise;
  }

  #flush(): void {
    for (const [lane, all] of this.#byLane) {
      for (let at = 0; at < all.length; at += MOST_PER_ENTRY) this.#store(lane, all.slice(at, at + MOST_PER_ENTRY));
    }
    this.#byLane.clear();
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
    for (const [at, { share }] of group.entries()) {
      share.resolve({
        leave: () => (staying.delete(at) && staying.size === 0 ? this.#queue.remove(revision) : undefined),
      });
    }
  }
}
