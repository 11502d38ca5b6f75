import type { StoreEntry } from '@rekindle/protocol';
import { Log } from './log.js';

/** `a.b.c` is under `a` and `a.b`. */
function prefixesOf(key: string): string[] {
  return [...key.matchAll(/\./g)].map(({ index }) => key.slice(0, index));
}

/** The logs of one area that hold entries, found by key, by prefix or by an entry's revision. */
export class Area {
  readonly #logs = new Map<string, Log>();
  readonly #keysByPrefix = new Map<string, Set<string>>();
  readonly #keysByRevision = new Map<number, string>();

  log(key: string): Log | undefined {
    return this.#logs.get(key);
  }

  keyOf(revision: number): string | undefined {
    return this.#keysByRevision.get(revision);
  }

  keys(prefix: string): string[] {
    return [...(this.#keysByPrefix.get(prefix) ?? [])];
  }

  add(key: string, entry: StoreEntry): void {
    (this.#logs.get(key) ?? this.#open(key)).push(entry);
    this.#keysByRevision.set(entry.revision, key);
  }

  remove(revision: number): void {
    const key = this.keyOf(revision);
    if (key === undefined) return;
    const log = this.#logs.get(key) as Log;
    this.#keysByRevision.delete(revision);
    log.remove(revision);
    if (log.size === 0) this.#close(key);
  }

  #open(key: string): Log {
    const log = new Log();
    this.#logs.set(key, log);
    for (const prefix of prefixesOf(key)) {
      this.#keysByPrefix.set(prefix, (this.#keysByPrefix.get(prefix) ?? new Set<string>()).add(key));
    }
    return log;
  }

  #close(key: string): void {
    this.#logs.delete(key);
    for (const prefix of prefixesOf(key)) {
      const keys = this.#keysByPrefix.get(prefix);
      if (keys?.delete(key) && keys.size === 0) this.#keysByPrefix.delete(prefix);
    }
  }
}
