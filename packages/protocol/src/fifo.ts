/** A queue whose `shift` stays cheap at any length. */
export class Fifo<TItem> {
  #items: (TItem | undefined)[] = [];
  #head = 0;

  get size(): number {
    return this.#items.length - this.#head;
  }

  push(item: TItem): void {
    this.#items.push(item);
  }

  at(position: number): TItem | undefined {
    return this.#items[this.#head + position];
  }

  insert(position: number, item: TItem): void {
    if (position === this.size) this.push(item);
    else this.#items.splice(this.#head + position, 0, item);
  }

  remove(position: number): void {
    if (position === 0) this.shift();
    else this.#items.splice(this.#head + position, 1);
  }

  shift(): TItem | undefined {
    if (this.size === 0) return undefined;
    const item = this.#items[this.#head];
    this.#items[this.#head++] = undefined;
    if (this.#head > 64 && this.#head * 2 > this.#items.length) {
      this.#items = this.#items.slice(this.#head);
      this.#head = 0;
    }
    return item;
  }
}
