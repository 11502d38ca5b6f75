import type { NodeDeparture, NodeReport } from '@rekindle/core';
import type { Peer } from '../peer/peer.js';
import { RecentMap } from '../support/recent-map.js';

const NODES_REMEMBERED = 4096;

/** What this process has seen of nodes leaving. It needs no JetStream, and dates a loss more closely than the store. */
export class SeenDepartures {
  /** For each node, its departure if nothing more is heard of it. */
  readonly #latest = new RecentMap<string, NodeDeparture>(NODES_REMEMBERED);

  constructor(peer: Peer) {
    const { clock } = peer.world;
    peer.on('announce', ({ node: { id, name, attributes, draining } }) => {
      if ((this.#latest.get(id)?.how ?? 'lost') !== 'lost') return;
      this.#latest.set(id, { node: { id, name, attributes }, how: 'lost', at: clock.now(), wasDraining: draining });
    });
    peer.on('node-bye', ({ how }, from) => {
      const node = this.#latest.get(from)?.node;
      if (node) this.#latest.set(from, { node, how, at: clock.now() });
    });
  }

  /** Those that were seen and those that are `stored`: one for each node that is not `live`, newest first. */
  merge(stored: readonly NodeDeparture[], live: readonly NodeReport[]): NodeDeparture[] {
    const byNode = new Map<string, NodeDeparture>();
    for (const departure of [...stored, ...this.#latest.values()]) {
      const held = byNode.get(departure.node.id);
      // A node's own goodbye stands. Of two guesses at a loss, the later is the closer.
      if (!held || (held.how === 'lost' && (departure.how !== 'lost' || departure.at > held.at))) {
        byNode.set(departure.node.id, departure);
      }
    }
    for (const { id } of live) byNode.delete(id);
    return [...byNode.values()].sort((a, b) => b.at - a.at);
  }
}
