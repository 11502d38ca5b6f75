import { type Clock, GridError } from '@rekindle/core';
import { HISTORY_LOG_LENGTH, type Store, type StoreArea, type StoreEntry, type TakenEntry } from '@rekindle/protocol';
import { Area } from './area.js';
import { Leases } from './leases.js';
import type { Log } from './log.js';

export interface MemoryStoreOptions {
  readonly clock: Clock;
  /** How long, in ms, an entry stays in the `expiring` area. */
  readonly retention: number;
}

const BULK_BYTES = 2 * 1024 * 1024;

/** The store of an embedded grid. Old entries and leases go when the store is next used, so it holds no timer. */
export class MemoryStore implements Store {
  readonly maxEntryBytes = 1024 * 1024;
  readonly #clock: Clock;
  readonly #retention: number;
  readonly #areas: Record<StoreArea, Area> = {
    lasting: new Area(),
    expiring: new Area(),
    queue: new Area(),
    history: new Area(),
  };
  readonly #leases = new WeakMap<Log, Leases>();
  /** When each entry of the `expiring` area goes, by revision, oldest first. */
  readonly #expiries = new Map<number, number>();
  #nothingExpiresBefore = 0;
  #lastRevision = 0;

  constructor({ clock, retention }: MemoryStoreOptions) {
    this.#clock = clock;
    this.#retention = retention;
  }

  async append(area: StoreArea, key: string, data: Uint8Array, after: number): Promise<number | undefined> {
    this.#checkSize(data);
    return (this.#area(area).log(key)?.last?.revision ?? 0) === after ? this.#add(area, key, data) : undefined;
  }

  async next(area: StoreArea, key: string, after: number): Promise<StoreEntry | undefined> {
    return this.#area(area).log(key)?.next(after);
  }

  async last(area: StoreArea, key: string): Promise<StoreEntry | undefined> {
    return this.#area(area).log(key)?.last;
  }

  async read(area: StoreArea, key: string, after: number): Promise<StoreEntry[]> {
    const log = this.#area(area).log(key);
    const entries: StoreEntry[] = [];
    let bytes = 0;
    for (let entry = log?.next(after); entry; entry = log?.next(entry.revision)) {
      bytes += entry.data.length;
      if (bytes > BULK_BYTES) break;
      entries.push(entry);
    }
    return entries;
  }

  async remove(area: StoreArea, revision: number): Promise<void> {
    this.#remove(area, revision);
  }

  async trim(area: StoreArea, key: string, before?: number): Promise<void> {
    this.#trim(area, key, before);
  }

  async keys(area: StoreArea, prefix: string): Promise<string[]> {
    return this.#area(area).keys(prefix);
  }

  async counts(area: StoreArea, prefix: string): Promise<Record<string, number>> {
    const logs = this.#area(area);
    return Object.fromEntries(logs.keys(prefix).map((key) => [key, (logs.log(key) as Log).size]));
  }

  async removeAll(area: StoreArea, prefix: string): Promise<void> {
    for (const key of this.#area(area).keys(prefix)) this.#trim(area, key);
  }

  async enqueue(key: string, data: Uint8Array): Promise<number> {
    this.#checkSize(data);
    return this.#add('queue', key, data);
  }

  async take(key: string, most: number, leaseMs: number): Promise<TakenEntry[]> {
    const log = this.#areas.queue.log(key);
    if (!log) return [];
    const leases = this.#leases.get(log) ?? new Leases(log);
    this.#leases.set(log, leases);
    return leases.take(most, this.#clock.now(), leaseMs).map((entry) => ({ ...entry, receipt: `${entry.revision}` }));
  }

  async settle(receipt: string, outcome: 'done' | 'again'): Promise<void> {
    const revision = Number(receipt);
    if (outcome === 'done') this.#remove('queue', revision);
    else this.#leasesOf(revision)?.giveBack(revision);
  }

  async record(key: string, data: Uint8Array): Promise<number> {
    this.#checkSize(data);
    const log = this.#areas.history.log(key);
    if (log?.size === HISTORY_LOG_LENGTH) this.#remove('history', (log.next(0) as StoreEntry).revision);
    return this.#add('history', key, data);
  }

  async now(): Promise<number> {
    return this.#clock.now();
  }

  #checkSize({ length }: Uint8Array): void {
    if (length <= this.maxEntryBytes) return;
    throw new GridError('PAYLOAD_TOO_LARGE', `Cannot store ${length} bytes: keep to ${this.maxEntryBytes}.`);
  }

  #area(area: StoreArea): Area {
    const now = this.#clock.now();
    if (now >= this.#nothingExpiresBefore) this.#expire(now);
    return this.#areas[area];
  }

  #expire(now: number): void {
    for (const [revision, at] of this.#expiries) {
      this.#nothingExpiresBefore = at;
      if (at > now) return;
      this.#remove('expiring', revision);
    }
  }

  #leasesOf(revision: number): Leases | undefined {
    const key = this.#areas.queue.keyOf(revision);
    return key === undefined ? undefined : this.#leases.get(this.#areas.queue.log(key) as Log);
  }

  #add(area: StoreArea, key: string, data: Uint8Array): number {
    const revision = ++this.#lastRevision;
    this.#areas[area].add(key, { revision, data: new Uint8Array(data) });
    if (area === 'expiring') this.#expiries.set(revision, this.#clock.now() + this.#retention);
    return revision;
  }

  #remove(area: StoreArea, revision: number): void {
    if (area === 'queue') this.#leasesOf(revision)?.forget(revision);
    if (area === 'expiring') this.#expiries.delete(revision);
    this.#areas[area].remove(revision);
  }

  #trim(area: StoreArea, key: string, before = Number.POSITIVE_INFINITY): void {
    const log = this.#areas[area].log(key);
    for (let entry = log?.next(0); entry && entry.revision < before; entry = log?.next(0)) {
      this.#remove(area, entry.revision);
    }
  }
}
