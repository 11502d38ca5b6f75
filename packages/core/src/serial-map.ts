/** Copying these is quicker than filling new arrays, and each task makes a map. */
const FIRST_KEYS: readonly number[] = new Array(32).fill(0);
const FIRST_VALUES: readonly undefined[] = new Array(32).fill(undefined);

/**
 * A map for keys that are handed out in rising order and soon deleted, such as tickets.
 *
 * A `Map` under such churn keeps rebuilding its table, and the old tables keep dead values reachable
 * until a full collection. That cost a fifth of an origin's time. This reuses one table in place.
 */
export class SerialMap<TValue> {
  size = 0;
  #keys: number[] = FIRST_KEYS.slice();
  #values: (TValue | undefined)[] = FIRST_VALUES.slice();
  /** Entries that lived so long that a newer key needed their place. */
  #lingering: Map<number, TValue> | undefined;

  get(key: number): TValue | undefined {
    const at = key & (this.#keys.length - 1);
    return (this.#keys[at] === key ? this.#values[at] : undefined) ?? this.#lingering?.get(key);
  }

  /** `key` must be new, and `value` must not be `null` or `undefined`. */
  add(key: number, value: TValue): void {
    if (++this.size * 2 > this.#keys.length) this.#grow();
    this.#place(key, value);
  }

  /** Deletes an entry, and gives its value. */
  take(key: number): TValue | undefined {
    const value = this.get(key);
    if (value === undefined) return undefined;
    const at = key & (this.#keys.length - 1);
    if (this.#keys[at] === key) this.#values[at] = undefined;
    this.#lingering?.delete(key);
    this.size--;
    return value;
  }

  /** A copy, in the order of the keys. */
  entries(): [key: number, value: TValue][] {
    return this.#unordered().sort(([a], [b]) => a - b);
  }

  values(): TValue[] {
    return this.size === 0 ? [] : this.entries().map(([, value]) => value);
  }

  clear(): void {
    this.#values.fill(undefined);
    this.#lingering = undefined;
    this.size = 0;
  }

  #unordered(): [key: number, value: TValue][] {
    const entries = [...(this.#lingering ?? [])];
    for (let at = 0; at < this.#values.length && entries.length < this.size; at++) {
      const value = this.#values[at];
      if (value !== undefined) entries.push([this.#keys[at] as number, value]);
    }
    return entries;
  }

  #place(key: number, value: TValue): void {
    const at = key & (this.#keys.length - 1);
    const occupant = this.#values[at];
    if (occupant !== undefined) {
      this.#lingering ??= new Map();
      this.#lingering.set(this.#keys[at] as number, occupant);
    }
    this.#keys[at] = key;
    this.#values[at] = value;
  }

  #grow(): void {
    const [keys, values, lingering] = [this.#keys, this.#values, this.#lingering];
    this.#keys = new Array(this.#keys.length * 4).fill(0);
    this.#values = new Array(this.#keys.length).fill(undefined);
    this.#lingering = undefined;
    for (const [key, value] of lingering ?? []) this.#place(key, value);
    for (let at = 0; at < values.length; at++) {
      const value = values[at];
      if (value !== undefined) this.#place(keys[at] as number, value);
    }
  }
}
