import type { Clock } from '@rekindle/core';
import { MemoryStore } from '@rekindle/memory';
import type { StoreArea } from '@rekindle/protocol';

const RETENTION = 86_400_000;

/** A store that can list all that it holds, and skip to the end of the retention period. */
export class SimulatedStore extends MemoryStore {
  readonly #skipped: { ms: number };
  /** The first part of each key that has been written. */
  readonly #kinds = new Set<string>();

  constructor(clock: Clock) {
    const skipped = { ms: 0 };
    super({ clock: Object.create(clock, { now: { value: () => clock.now() + skipped.ms } }), retention: RETENTION });
    this.#skipped = skipped;
  }

  override append(area: StoreArea, key: string, data: Uint8Array, after: number): Promise<number | undefined> {
    this.#note(key);
    return super.append(area, key, data, after);
  }

  override enqueue(key: string, data: Uint8Array): Promise<number> {
    this.#note(key);
    return super.enqueue(key, data);
  }

  async allKeys(area: StoreArea): Promise<string[]> {
    return (await Promise.all([...this.#kinds].map((kind) => this.keys(area, kind)))).flat();
  }

  endRetention(): void {
    this.#skipped.ms += RETENTION;
  }

  #note(key: string): void {
    this.#kinds.add(key.split('.')[0] as string);
  }
}
