import { Fifo, type StoreEntry } from '@rekindle/protocol';
import type { Log } from './log.js';

interface Lease {
  readonly revision: number;
  readonly until: number;
}

/** Which entries of one queue are handed out, and which are free. */
export class Leases {
  readonly #log: Log;
  readonly #held = new Map<number, Lease>();
  /** In the order in which they run out. Those no longer in `#held` are passed over. */
  readonly #granted = new Fifo<Lease>();
  readonly #returned = new Fifo<number>();
  /** The newest entry of the log that has been handed out. */
  #cursor = 0;

  constructor(log: Log) {
    this.#log = log;
  }

  take(most: number, now: number, leaseMs: number): StoreEntry[] {
    this.#expire(now);
    const taken: StoreEntry[] = [];
    while (taken.length < most) {
      const entry = this.#nextFree();
      if (!entry) break;
      const lease = { revision: entry.revision, until: now + leaseMs };
      this.#held.set(entry.revision, lease);
      this.#granted.push(lease);
      taken.push(entry);
    }
    return taken;
  }

  giveBack(revision: number): void {
    if (this.#held.delete(revision)) this.#returned.push(revision);
  }

  /** To be called just before the entry leaves the log. */
  forget(revision: number): void {
    this.#held.delete(revision);
    if (revision === this.#cursor) this.#cursor = this.#log.previous(revision)?.revision ?? 0;
  }

  #expire(now: number): void {
    for (let lease = this.#granted.at(0); lease; lease = this.#granted.at(0)) {
      if (this.#held.get(lease.revision) === lease) {
        if (lease.until > now) return;
        this.giveBack(lease.revision);
      }
      this.#granted.shift();
    }
  }

  #nextFree(): StoreEntry | undefined {
    while (this.#returned.size > 0) {
      const entry = this.#log.get(this.#returned.shift() as number);
      if (entry) return entry;
    }
    const entry = this.#log.next(this.#cursor);
    if (entry) this.#cursor = entry.revision;
    return entry;
  }
}
