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

  add(item: TItem, priority: number): void {
    const rank = ++this.#arrivals - priority * Math.max(1, this.size);
    let position = this.size;
    while (position > 0 && (this.#entries.at(position - 1)?.rank as number) > rank) position--;
    this.#entries.insert(position, { item, rank });
  }

  remove(position: number): void {
    this.#entries.remove(position);
  }
}
