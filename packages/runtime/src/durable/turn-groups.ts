import type { Peer } from '../peer/peer.js';

const MOST_PER_GROUP = 128;

/** Gathers the items of one turn of the event loop by a key, such as a lane, and hands them on in groups. */
export class TurnGroups<TItem> {
  readonly #peer: Pick<Peer, 'atTurnEnd'>;
  readonly #take: (key: string, group: TItem[]) => void;
  #byKey = new Map<string, TItem[]>();

  constructor(peer: Pick<Peer, 'atTurnEnd'>, take: (key: string, group: TItem[]) => void) {
    this.#peer = peer;
    this.#take = take;
  }

  add(key: string, item: TItem): void {
    if (this.#byKey.size === 0) this.#peer.atTurnEnd(() => this.#flush());
    if (!this.#byKey.get(key)?.push(item)) this.#byKey.set(key, [item]);
  }

  #flush(): void {
    const byKey = this.#byKey;
    this.#byKey = new Map();
    for (const [key, all] of byKey) {
      for (let at = 0; at < all.length; at += MOST_PER_GROUP) this.#take(key, all.slice(at, at + MOST_PER_GROUP));
    }
  }
}
