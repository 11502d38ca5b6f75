import { type Clock, GridError } from '@rekindle/core';
import type { Shelf, Store, StoreEntry } from '@rekindle/protocol';

export interface MemoryStoreOptions {
  readonly clock: Clock;
  /** How long, in ms, an entry stays on the `expiring` shelf. */
  readonly retention: number;
}

/** The store of an embedded grid. Old entries go when the store is next used, so it holds no timer. */
export class MemoryStore implements Store {
  readonly maxEntryBytes = 1024 * 1024;
  readonly #clock: Clock;
  readonly #retention: number;
  readonly #shelves: Record<Shelf, Map<string, StoreEntry[]>> = { lasting: new Map(), expiring: new Map() };
  /** The entries of the `expiring` shelf by revision, oldest first. */
  readonly #expiries = new Map<number, { readonly key: string; readonly at: number }>();
  #lastRevision = 0;

  constructor({ clock, retention }: MemoryStoreOptions) {
    this.#clock = clock;
    this.#retention = retention;
  }

  async append(shelf: Shelf, key: string, data: Uint8Array, after: number): Promise<number | undefined> {
    if (data.length > this.maxEntryBytes) {
      throw new GridError('PAYLOAD_TOO_LARGE', `Cannot store ${data.length} bytes: keep to ${this.maxEntryBytes}.`);
    }
    const logs = this.#logs(shelf);
    const log = logs.get(key) ?? [];
    if ((log.at(-1)?.revision ?? 0) !== after) return undefined;
    const revision = ++this.#lastRevision;
    log.push({ revision, data: new Uint8Array(data) });
    logs.set(key, log);
    if (shelf === 'expiring') this.#expiries.set(revision, { key, at: this.#clock.now() + this.#retention });
    return revision;
  }

  async next(shelf: Shelf, key: string, after: number): Promise<StoreEntry | undefined> {
    return this.#logs(shelf)
      .get(key)
      ?.find((entry) => entry.revision > after);
  }

  async trim(shelf: Shelf, key: string, before?: number): Promise<void> {
    this.#remove(shelf, key, before);
  }

  async keys(shelf: Shelf, prefix: string): Promise<string[]> {
    return this.#keysUnder(shelf, prefix);
  }

  async removeAll(shelf: Shelf, prefix: string): Promise<void> {
    for (const key of this.#keysUnder(shelf, prefix)) this.#remove(shelf, key);
  }

  #keysUnder(shelf: Shelf, prefix: string): string[] {
    return [...this.#logs(shelf).keys()].filter((key) => key.startsWith(`${prefix}.`));
  }

  #logs(shelf: Shelf): Map<string, StoreEntry[]> {
    const now = this.#clock.now();
    for (const [revision, { key, at }] of this.#expiries) {
      if (at > now) break;
      this.#remove('expiring', key, revision + 1);
    }
    return this.#shelves[shelf];
  }

  #remove(shelf: Shelf, key: string, before = Number.POSITIVE_INFINITY): void {
    const log = this.#shelves[shelf].get(key) ?? [];
    const firstKept = log.findIndex((entry) => entry.revision >= before);
    for (const { revision } of log.splice(0, firstKept < 0 ? log.length : firstKept)) this.#expiries.delete(revision);
    if (log.length === 0) this.#shelves[shelf].delete(key);
  }
}
