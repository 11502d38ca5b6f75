/** A map that forgets its oldest entry when it is full. */
export class RecentMap<TKey, TValue> extends Map<TKey, TValue> {
  readonly #capacity: number;

  constructor(capacity: number) {
    super();
    this.#capacity = capacity;
  }

  override set(key: TKey, value: TValue): this {
    this.delete(key);
    super.set(key, value);
    if (this.size > this.#capacity) this.delete(this.keys().next().value as TKey);
    return this;
  }
}
