import type { GridNode, NodeDeparture } from '@rekindle/core';
import type { TaskLog } from '@rekindle/protocol';
import type { Peer } from '../peer/peer.js';
import { pack } from './entries.js';
import { HistoryWriter, PRESENCE_INTERVAL } from './history-writer.js';

const ENTRIES_KEPT = 200;
const BYTES_KEPT = 512 * 1024;
/** In heartbeats: how long a node listens before it has heard every origin, and how long it remembers one. */
const BEATS_TO_HEAR_ALL = 2;
const BEATS_REMEMBERED = 10;

interface KeptEntry {
  readonly serial: number;
  readonly entry: Uint8Array;
  readonly receivedAt: number;
}

/** A node's part in the history: it records its own life, and remembers origins' finished tasks, unread. */
export class NodeHistory {
  readonly #peer: Peer;
  readonly #node: GridNode;
  readonly #writer: HistoryWriter;
  readonly #logs: Record<TaskLog, KeptEntry[]> = { failed: [], notable: [], quiet: [] };
  /** The beat in which each origin was last heard. */
  readonly #origins = new Map<string, number>();
  #beats = 0;
  #lastSerial = 0;
  #presence: { readonly at: number; readonly isDraining: boolean } | undefined;

  constructor(peer: Peer, node: GridNode) {
    this.#peer = peer;
    this.#node = node;
    peer.detector.onTick(() => this.#beat());
    this.#writer = new HistoryWriter(peer);
    peer.on('discover', (_, originId) => this.#origins.set(originId, this.#beats));
    peer.on('origin-bye', (_, originId) => this.#origins.delete(originId));
    peer.on('history', ({ log, entry }) => this.#keep(this.#logs[log], entry));
    peer.on('query-history', ({ request, after }, from) => {
      const now = peer.world.clock.now();
      const news = Object.values(this.#logs).flatMap((log) => log.filter(({ serial }) => serial > after));
      const entries = news.map(({ entry, receivedAt }) => ({ entry, age: now - receivedAt }));
      peer.tell(from, { type: 'history-entries', request, last: this.#lastSerial, entries });
    });
    peer.on('query-origins', ({ request }, from) => {
      const origins = this.#beats > BEATS_TO_HEAR_ALL ? [...this.#origins.keys()] : undefined;
      peer.tell(from, { type: 'origins', request, origins });
    });
  }

  /** From now on, the node's silence means that it was lost. */
  present(isDraining: boolean): void {
    const at = this.#peer.world.clock.now();
    this.#presence = { at, isDraining };
    this.#writer.setPresence(this.#entryOf({ how: 'lost', wasDraining: isDraining }));
    void this.#writer.flush();
  }

  /** Never rejects. */
  left(how: NodeDeparture['how'], reason: string | undefined): Promise<void> {
    if (!this.#presence) return Promise.resolve();
    this.#presence = undefined;
    this.#writer.append(reason === undefined ? 'stopped-nodes' : 'lost-nodes', this.#entryOf({ how, reason }));
    this.#writer.setPresence(undefined);
    return this.#writer.flush();
  }

  #entryOf(facts: Omit<NodeDeparture, 'node' | 'at'>): Uint8Array {
    const at = this.#peer.world.clock.now();
    return pack({ at, tasks: [], departures: [{ node: this.#node, at, ...facts }] });
  }

  #beat(): void {
    if (!this.#presence) return;
    this.#beats++;
    for (const [originId, beat] of this.#origins)
      if (this.#beats - beat > BEATS_REMEMBERED) this.#origins.delete(originId);
    const { at, isDraining } = this.#presence;
    if (this.#peer.world.clock.now() - at >= PRESENCE_INTERVAL) this.present(isDraining);
  }

  #keep(log: KeptEntry[], entry: Uint8Array): void {
    // A copy, since the entry may be a view of a much larger buffer.
    log.push({ serial: ++this.#lastSerial, entry: new Uint8Array(entry), receivedAt: this.#peer.world.clock.now() });
    let bytes = log.reduce((sum, kept) => sum + kept.entry.length, 0);
    while (log.length > ENTRIES_KEPT || bytes > BYTES_KEPT) bytes -= (log.shift() as KeptEntry).entry.length;
  }
}
