/** Goes round a changing collection a few items at a time, so that the work of each round is bounded. */
export class Rotation<TItem> {
  readonly #all: () => Iterator<TItem>;
  #remaining: Iterator<TItem> | undefined;

  /** `all` gives a live iterator, such as a `Map`'s. */
  constructor(all: () => Iterator<TItem>) {
    this.#all = all;
  }

  /** Up to `most` items. It stops at the end of the collection, and starts again at the next call. */
  next(most: number): TItem[] {
    const items: TItem[] = [];
    this.#remaining ??= this.#all();
    while (this.#remaining && items.length < most) {
      const step = this.#remaining.next();
      if (step.done) this.#remaining = undefined;
      else items.push(step.value);
    }
    return items;
  }
}
