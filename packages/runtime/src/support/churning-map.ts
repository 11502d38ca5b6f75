/**
 * A `Map` for large values that are soon deleted. Under such churn a `Map` keeps rebuilding its table, and the old tables
 * keep dead values reachable until a full collection. Here they keep only an empty box.
 */
export class ChurningMap<TKey, TValue> {
  readonly #boxes = new Map<TKey, { value: TValue | undefined }>();

  get size(): number {
    return this.#boxes.size;
  }

  get(key: TKey): TValue | undefined {
    return this.#boxes.get(key)?.value;
  }

  set(key: TKey, value: TValue): void {
    const box = this.#boxes.get(key);
    if (box) box.value = value;
    else this.#boxes.set(key, { value });
  }

  delete(key: TKey): void {
    const box = this.#boxes.get(key);
    if (box) box.value = undefined;
    this.#boxes.delete(key);
  }

  /** Like a `Map`'s, it sees changes that are made meanwhile. */
  *values(): Generator<TValue> {
    for (const { value } of this.#boxes.values()) yield value as TValue;
  }
}
