import type { Peer } from '../peer/peer.js';
import { type Deferred, deferred } from '../support/waiting.js';

/** Watches nodes that are known only by id, until each announces itself or is found to have gone. */
export class SoughtNodes {
  readonly #peer: Peer;
  readonly #onGone: (nodeId: string) => void;
  readonly #searches = new Map<string, { readonly suspected: Deferred<void>; readonly over: Deferred<void> }>();

  constructor(peer: Peer, onGone: (nodeId: string) => void) {
    this.#peer = peer;
    this.#onGone = onGone;
  }

  /** Without `needsProof`, probes that find nobody are enough. */
  settled(nodeId: string, needsProof: boolean): Promise<void> {
    const { detector, world } = this.#peer;
    const known = this.#searches.get(nodeId);
    const search = known ?? { suspected: deferred(), over: deferred() };
    if (!known) {
      this.#searches.set(nodeId, search);
      detector.watch(nodeId, {
        patience: world.timing.failureDetectionTimeout,
        isUrgent: () => true,
        peerIs: (state) => {
          if (state === 'suspected') search.suspected.resolve();
          if (state !== 'left') return;
          this.#onGone(nodeId);
          this.found(nodeId);
        },
      });
      detector.hurry();
    }
    return (needsProof ? search.over : search.suspected).promise;
  }

  /** Ends the search for a node, if there is one. */
  found(nodeId: string): void {
    const search = this.#searches.get(nodeId);
    if (!search) return;
    this.#searches.delete(nodeId);
    this.#peer.detector.unwatch(nodeId);
    search.suspected.resolve();
    search.over.resolve();
  }
}
