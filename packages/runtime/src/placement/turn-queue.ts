import { Fifo } from '@rekindle/protocol';

/** First come, first served, except that priority `p` is worth `p` whole rounds of waiting. So nothing starves. */
export class TurnQueue<TItem> {
  readonly #entries = new Fifo<{ readonly item: TItem; readonly rank: number }>();
  #arrivals = 0;

  get size(): number {
    return this.#entries.size;
  }

  at(position: number): TItem | undefined {
    return this.#entries.at(position)?.item;
  }

  /** The place of one that comes now. An item that cannot join yet may use it later. */
  nextArrival(): number {
    return ++this.#arrivals;
  }

  add(item: TItem, priority: number, arrival = this.nextArrival()): void {
    const rank = arrival - priority * Math.max(1, this.size);
    let [low, high] = [0, this.size];
    // Most go to the back, so that is tried first.
    for (let probe = high - 1; low < high; probe = (low + high) >> 1) {
      if ((this.#entries.at(probe)?.rank as number) > rank) high = probe;
      else low = probe + 1;
    }
    this.#entries.insert(low, { item, rank });
  }

  /** Gives an item that is in the queue the place of an earlier `arrival`, if that is better than its own. */
  advance(item: TItem, priority: number, arrival: number): void {
    this.add(item, priority, arrival);
    let last = this.size - 1;
    while (this.at(last) !== item) last--;
    this.remove(last);
  }

  remove(position: number): void {
    this.#entries.remove(position);
  }
}
