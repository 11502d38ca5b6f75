/** A queue that has held more than this lets go of the room as it empties. */
const ROOM_KEPT = 64;

/** A queue whose `shift` stays cheap at any length. */
export class Fifo<TItem> {
  #items: (TItem | undefined)[] = [undefined];
  #head = 0;
  #tail = 0;

  get size(): number {
    return this.#tail - this.#head;
  }

  push(item: TItem): void {
    this.#items[this.#tail++] = item;
  }

  at(position: number): TItem | undefined {
    return position < this.size ? this.#items[this.#head + position] : undefined;
  }

  insert(position: number, item: TItem): void {
    if (position === this.size) this.#items[this.#tail] = item;
    else this.#items.splice(this.#head + position, 0, item);
    this.#tail++;
  }

  remove(position: number): void {
    if (position === 0) this.shift();
    else this.#tail -= this.#items.splice(this.#head + position, 1).length;
  }

  shift(): TItem | undefined {
    if (this.size === 0) return undefined;
    const item = this.#items[this.#head];
    this.#items[this.#head++] = undefined;
    const isMostlyEmpty = this.#head > ROOM_KEPT && this.#head > this.size;
    if (isMostlyEmpty) this.#items = this.#items.slice(this.#head, this.#tail);
    if (isMostlyEmpty || this.size === 0) {
      this.#tail -= this.#head;
      this.#head = 0;
    }
    return item;
  }
}
