import { hasCode, messageOf } from '@rekindle/core';
import type { StoreEntry } from '@rekindle/protocol';
import { isDeserted } from '../membership/discovery.js';
import type { Surroundings } from '../peer/surroundings.js';
import { type HistoryLog, type HistoryRecord, shifted, unpack } from './entries.js';

/*
 * The store's `history` area. A log holds what has ended. A *presence* is one process's record of what would be lost
 * with it: a node, or an origin's running tasks. It renews that record while it lives, and removes it when it stops.
 *
 * Each entry starts with how far the store's clock was ahead of its writer's, so that any reader can correct its times.
 */

const PRESENCES = 'present';
const OFFSET_BYTES = 8;
/** How long a measured offset is used, and how long a lasting refusal, such as no JetStream, is not tested again. */
const REMEMBER_MS = 600_000;

const keyOf = (log: HistoryLog): string => `log.${log}`;
const presenceKey = (peerId: string): string => `${PRESENCES}.${peerId}`;

export interface LogNews {
  readonly revision: number;
  /** The log is not the one that was read before, as after the stream was deleted. */
  readonly isNew: boolean;
  /** Oldest first. Each is decoded only if it is called. */
  readonly records: readonly (() => HistoryRecord | undefined)[];
}

export class HistoryStore {
  readonly #world: Surroundings;
  #offset: { readonly ms: number; readonly until: number } | undefined;
  #refusal: { readonly error: unknown; readonly until: number } | undefined;

  constructor(world: Surroundings) {
    this.#world = world;
  }

  /** Whether calls fail at once, for a reason that will not pass by itself. */
  get isRefused(): boolean {
    return this.#world.clock.now() < (this.#refusal?.until ?? 0);
  }

  async append(log: HistoryLog, entry: Uint8Array): Promise<void> {
    await this.#write(keyOf(log), entry);
  }

  readAfter(log: HistoryLog, revision: number): Promise<LogNews> {
    const { store } = this.#world;
    return this.#guarded(async () => {
      const last = (await store.last('history', keyOf(log)))?.revision ?? 0;
      const isNew = last < revision;
      const entries: StoreEntry[] = [];
      for (let after = isNew ? 0 : revision; after < last; ) {
        const more = await store.read('history', keyOf(log), after);
        entries.push(...more);
        after = more.at(-1)?.revision ?? last;
      }
      const offset = entries.length > 0 ? await this.#clockOffset() : 0;
      const records = entries.map((entry) => () => recordOf(entry, offset));
      return { revision: entries.at(-1)?.revision ?? last, isNew, records };
    });
  }

  /** Gives the revision to pass as `previous` next time. */
  async renewPresence(peerId: string, entry: Uint8Array, previous: number | undefined): Promise<number> {
    const revision = await this.#write(presenceKey(peerId), entry);
    if (previous !== undefined) await this.#guarded(() => this.#world.store.remove('history', previous));
    return revision;
  }

  /** One entry at a time, since a 2.9 server goes on counting purged bytes. */
  removePresence(peerId: string): Promise<void> {
    const { store } = this.#world;
    const key = presenceKey(peerId);
    return this.#guarded(async () => {
      for (let entry = await store.next('history', key, 0); entry; ) {
        [entry] = await Promise.all([
          store.next('history', key, entry.revision),
          store.remove('history', entry.revision),
        ]);
      }
    });
  }

  async presentPeers(): Promise<string[]> {
    const keys = await this.#guarded(() => this.#world.store.keys('history', PRESENCES));
    return keys.map((key) => key.slice(PRESENCES.length + 1));
  }

  presenceOf(peerId: string): Promise<HistoryRecord | undefined> {
    return this.#guarded(async () => {
      const entry = await this.#world.store.last('history', presenceKey(peerId));
      return entry && recordOf(entry, await this.#clockOffset());
    });
  }

  /** Whether the broker says that the peer has no connection. */
  isUnreachable(peerId: string): Promise<boolean> {
    return isDeserted(this.#world, this.#world.subjects.probe(peerId), 0);
  }

  #write(key: string, entry: Uint8Array): Promise<number> {
    return this.#guarded(async () => {
      const offset = Buffer.alloc(OFFSET_BYTES);
      offset.writeDoubleBE(await this.#clockOffset());
      return this.#world.store.record(key, Buffer.concat([offset, entry]));
    });
  }

  async #clockOffset(): Promise<number> {
    const { store, clock } = this.#world;
    if (!this.#offset || clock.now() > this.#offset.until) {
      this.#offset = { ms: (await store.now('history')) - clock.now(), until: clock.now() + REMEMBER_MS };
    }
    return this.#offset.ms;
  }

  async #guarded<TValue>(call: () => Promise<TValue>): Promise<TValue> {
    const { clock, log } = this.#world;
    if (this.isRefused) throw this.#refusal?.error;
    try {
      return await call();
    } catch (error) {
      if (!hasCode(error, 'STORE_UNAVAILABLE') && !this.isRefused) {
        this.#refusal = { error, until: clock.now() + REMEMBER_MS };
        log.debug({ reason: messageOf(error) }, 'cannot use the stored history');
      }
      throw error;
    }
  }
}

function recordOf({ data }: StoreEntry, ownOffset: number): HistoryRecord | undefined {
  const record = unpack(data.subarray(OFFSET_BYTES));
  return record && shifted(record, new DataView(data.buffer, data.byteOffset).getFloat64(0) - ownOffset);
}
