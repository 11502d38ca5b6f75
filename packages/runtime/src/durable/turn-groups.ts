import type { Peer } from '../peer/peer.js';

const MOST_PER_GROUP = 128;

/** Gathers the items of one turn of the event loop by lane, and hands them on in groups. */
export class TurnGroups<TItem> {
  readonly #peer: Pick<Peer, 'atTurnEnd'>;
  readonly #take: (lane: string, group: TItem[]) => void;
  #byLane = new Map<string, TItem[]>();

  constructor(peer: Pick<Peer, 'atTurnEnd'>, take: (lane: string, group: TItem[]) => void) {
    this.#peer = peer;
    this.#take = take;
  }

  add(lane: string, item: TItem): void {
    if (this.#byLane.size === 0) this.#peer.atTurnEnd(() => this.#flush());
    if (!this.#byLane.get(lane)?.push(item)) this.#byLane.set(lane, [item]);
  }

  #flush(): void {
    const byLane = this.#byLane;
    this.#byLane = new Map();
    for (const [lane, all] of byLane) {
      for (let at = 0; at < all.length; at += MOST_PER_GROUP) this.#take(lane, all.slice(at, at + MOST_PER_GROUP));
    }
  }
}
