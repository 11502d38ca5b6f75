import { GridError, hasCode } from '@rekindle/core';
import { Alarm, deferred, ignore } from '../support/waiting.js';
import { decideDelegation } from './delegation.js';
import type { Draft } from './draft.js';
import type { DraftEntries, DraftShare, SharedEntries } from './draft-entries.js';
import type { DelegationRecord, DraftRecord } from './records.js';
import type { TaskStorage } from './stored-task.js';

/** In ms. After this, drafts that have no first batch yet are stored without one. */
const BATCH_PATIENCE = 20;

type Taker = Omit<NonNullable<DelegationRecord['taker']>, 'entries'>;

/** Stands in for the queue entries of delegated drafts. None counts as stored until all are, and the delegation is won. */
export class TakenDelegation implements SharedEntries {
  readonly mustComeFirst = true;
  readonly #storage: TaskStorage;
  readonly #entries: DraftEntries;
  readonly #drafts: Pick<Draft, 'share'>[] = [];
  readonly #shares: Promise<DraftShare | undefined>[] = [];
  readonly #due = deferred();
  /** Rejects unless the drafts are stored, and are this owner's. */
  readonly won: Promise<void>;

  constructor(storage: TaskStorage, entries: DraftEntries, id: string, taker: Taker) {
    this.#storage = storage;
    this.#entries = entries;
    const alarm = new Alarm(storage.world.clock);
    alarm.set(BATCH_PATIENCE, this.#due.resolve);
    this.won = this.#due.promise.then(() => {
      alarm.clear();
      return this.#decide(id, taker);
    });
    this.won.catch(ignore);
  }

  /** Call it for each, in the turn in which this is made. */
  include(draft: Pick<Draft, 'share'>): void {
    this.#drafts.push(draft);
  }

  add(lane: string, draft: DraftRecord): Promise<DraftShare | undefined> {
    const share = this.#entries.add(lane, draft);
    if (this.#shares.push(share) === 1) share.catch(ignore).then(() => this.#due.resolve());
    else share.catch(ignore);
    return this.won.then(() => share);
  }

  later(step: () => unknown): void {
    this.#entries.later(step);
  }

  async #decide(id: string, taker: Taker): Promise<void> {
    for (const draft of this.#drafts) draft.share().catch(ignore);
    try {
      const entries = new Set((await Promise.all(this.#shares)).map((share) => share?.revision ?? 0));
      const proposed = { count: this.#drafts.length, taker: { entries: [...entries], ...taker } };
      if (entries.has(0) || (await decideDelegation(this.#storage, id, proposed)) !== proposed)
        throw new GridError('STORE_REFUSED', 'The submitter of these tasks puts them in the queue.');
    } catch (error) {
      // Its process is going. The record may stand, and then the entries must.
      if (hasCode(error, 'STORE_UNAVAILABLE')) throw error;
      for (const share of this.#shares) share.then((stored) => stored?.leave(), ignore);
      throw error;
    }
  }
}
