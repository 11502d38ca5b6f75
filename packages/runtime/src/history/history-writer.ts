import { HISTORY_LOG_LENGTH } from '@rekindle/protocol';
import type { Peer } from '../peer/peer.js';
import { ignore } from '../support/waiting.js';
import { asLost, type HistoryLog, pack, packTasks } from './entries.js';
import { HistoryStore } from './history-store.js';

/** How often a presence is written again. A loss that nobody saw is dated to within this. */
export const PRESENCE_INTERVAL = 5000;
/** A presence that is this old has no writer, whatever probes say. */
export const PRESENCE_EXPIRY = 120_000;

/** Writes one process's history in the background, in order. It never holds up or fails anything else. */
export class HistoryWriter {
  readonly #peer: Peer;
  readonly #store: HistoryStore;
  readonly #unwritten: { readonly log: HistoryLog; readonly entry: Uint8Array }[] = [];
  /** Set while the store's is out of date. Without `entry` it is to be removed. */
  #presence: { readonly entry: Uint8Array | undefined } | undefined;
  #presenceRevision: number | undefined;
  #writing: Promise<void> | undefined;
  #hasFiledLosses = false;

  constructor(peer: Peer) {
    this.#peer = peer;
    this.#store = new HistoryStore(peer.world);
    peer.detector.onTick(() => void this.flush());
  }

  append(log: HistoryLog, entry: Uint8Array): void {
    if (this.#unwritten.push({ log, entry }) <= HISTORY_LOG_LENGTH) return;
    const success = this.#unwritten.findIndex((unwritten) => unwritten.log !== 'failed');
    this.#unwritten.splice(Math.max(0, success), 1);
  }

  setPresence(entry: Uint8Array | undefined): void {
    this.#presence = { entry };
  }

  /** Never rejects. What could not be written is tried again at the next heartbeat. */
  flush(): Promise<void> {
    if (this.#store.isRefused) this.#unwritten.length = 0;
    else if (this.#unwritten.length > 0 || this.#presence) {
      this.#writing ??= this.#writeAll()
        .catch(ignore)
        .then(() => {
          this.#writing = undefined;
        });
    }
    return this.#writing ?? Promise.resolve();
  }

  /** The logs go first, so that what leaves the presence is already in one of them. */
  async #writeAll(): Promise<void> {
    const { id } = this.#peer;
    for (;;) {
      const [next] = this.#unwritten;
      const presence = this.#presence;
      if (next) {
        await this.#store.append(next.log, next.entry);
        if (this.#unwritten[0] === next) this.#unwritten.shift();
        continue;
      }
      if (!presence) return;
      if (presence.entry) {
        this.#presenceRevision = await this.#store.renewPresence(id, presence.entry, this.#presenceRevision);
        if (!this.#hasFiledLosses) this.#fileLosses().catch(ignore);
      } else {
        await this.#store.removePresence(id);
        this.#presenceRevision = undefined;
      }
      if (this.#presence === presence) this.#presence = undefined;
    }
  }

  /** Moves dead processes' presences to the logs. Whoever adds a presence does this once, so they cannot pile up. */
  async #fileLosses(): Promise<void> {
    const store = this.#store;
    const { clock } = this.#peer.world;
    this.#hasFiledLosses = true;
    const others = (await store.presentPeers()).filter((id) => id !== this.#peer.id);
    const unreachable = await Promise.all(others.map((id) => !this.#peer.closed && store.isUnreachable(id)));
    for (const id of others.filter((_, at) => unreachable[at])) {
      const record = await store.presenceOf(id);
      if (this.#peer.closed || !record || clock.now() - record.at < PRESENCE_EXPIRY) continue;
      const lost = record.tasks.map((task) => asLost(task, record.at));
      for (const entry of packTasks(record.at, lost)) await store.append('failed', entry);
      if (record.departures.length > 0) await store.append('lost-nodes', pack(record));
      await store.removePresence(id);
    }
  }
}
