import { type Clock, GridError } from '@rekindle/core';
import type { Store, StoreArea, StoreEntry } from '@rekindle/protocol';

export interface MemoryStoreOptions {
  readonly clock: Clock;
  /** How long, in ms, an entry stays in the `expiring` area. */
  readonly retention: number;
}

/** The store of an embedded grid. Old entries go when the store is next used, so it holds no timer. */
export class MemoryStore implements Store {
  readonly maxEntryBytes = 1024 * 1024;
  readonly #clock: Clock;
  readonly #retention: number;
  readonly #areas: Record<StoreArea, Map<string, StoreEntry[]>> = { lasting: new Map(), expiring: new Map() };
  /** The entries of the `expiring` area by revision, oldest first. */
  readonly #expiries = new Map<number, { readonly key: string; readonly at: number }>();
  #lastRevision = 0;

  constructor({ clock, retention }: MemoryStoreOptions) {
    this.#clock = clock;
    this.#retention = retention;
  }

  async append(area: StoreArea, key: string, data: Uint8Array, after: number): Promise<number | undefined> {
    if (data.length > this.maxEntryBytes) {
      throw new GridError('PAYLOAD_TOO_LARGE', `Cannot store ${data.length} bytes: keep to ${this.maxEntryBytes}.`);
    }
    const logs = this.#logs(area);
    const log = logs.get(key) ?? [];
    if ((log.at(-1)?.revision ?? 0) !== after) return undefined;
    const revision = ++this.#lastRevision;
    log.push({ revision, data: new Uint8Array(data) });
    logs.set(key, log);
    if (area === 'expiring') this.#expiries.set(revision, { key, at: this.#clock.now() + this.#retention });
    return revision;
  }

  async next(area: StoreArea, key: string, after: number): Promise<StoreEntry | undefined> {
    return this.#logs(area)
      .get(key)
      ?.find((entry) => entry.revision > after);
  }

  async trim(area: StoreArea, key: string, before?: number): Promise<void> {
    this.#remove(area, key, before);
  }

  async keys(area: StoreArea, prefix: string): Promise<string[]> {
    return this.#keysUnder(area, prefix);
  }

  async removeAll(area: StoreArea, prefix: string): Promise<void> {
    for (const key of this.#keysUnder(area, prefix)) this.#remove(area, key);
  }

  #keysUnder(area: StoreArea, prefix: string): string[] {
    return [...this.#logs(area).keys()].filter((key) => key.startsWith(`${prefix}.`));
  }

  #logs(area: StoreArea): Map<string, StoreEntry[]> {
    const now = this.#clock.now();
    for (const [revision, { key, at }] of this.#expiries) {
      if (at > now) break;
      this.#remove('expiring', key, revision + 1);
    }
    return this.#areas[area];
  }

  #remove(area: StoreArea, key: string, before = Number.POSITIVE_INFINITY): void {
    const log = this.#areas[area].get(key) ?? [];
    const firstKept = log.findIndex((entry) => entry.revision >= before);
    for (const { revision } of log.splice(0, firstKept < 0 ? log.length : firstKept)) this.#expiries.delete(revision);
    if (log.length === 0) this.#areas[area].delete(key);
  }
}
