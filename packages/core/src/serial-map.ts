const GROWTH = 8;

/**
 * A map for keys that are handed out in rising order and soon deleted, such as tickets.
 *
 * A `Map` under such churn keeps rebuilding its table, and the old tables keep dead values reachable
 * until a full collection. That cost a fifth of an origin's time. This is a ring that slides along the keys.
 */
export class SerialMap<TValue> {
  size = 0;
  /** Its length is a power of two. It holds the keys from `#from` up to, but not including, `#to`. */
  #ring: (TValue | undefined)[] = [undefined, undefined];
  #from = 0;
  #to = 0;
  /** Entries too far from the rest to share the ring with them. */
  #outliers: Map<number, TValue> | undefined = undefined;

  get(key: number): TValue | undefined {
    return this.#inRing(key) ?? this.#outliers?.get(key);
  }

  /** `key` must be new, and `value` must not be `null` or `undefined`. */
  add(key: number, value: TValue): void {
    if (this.size++ === 0) this.#from = this.#to = key;
    if (key >= this.#from + this.#ring.length) this.#slideTo(key);
    else if (key < this.#from && !this.#reachBackTo(key)) {
      this.#setAside(key, value);
      return;
    }
    if (key >= this.#to) this.#to = key + 1;
    this.#ring[key & (this.#ring.length - 1)] = value;
  }

  /** Deletes an entry, and gives its value. */
  take(key: number): TValue | undefined {
    const value = this.get(key);
    if (value === undefined) return undefined;
    if (!this.#outliers?.delete(key)) this.#ring[key & (this.#ring.length - 1)] = undefined;
    if (--this.size === 0) this.#outliers = undefined;
    return value;
  }

  /** A copy, in the order of the keys. */
  entries(): [key: number, value: TValue][] {
    const entries = [...(this.#outliers ?? [])];
    for (let key = this.#from; key < this.#to && entries.length < this.size; key++) {
      const value = this.#inRing(key);
      if (value !== undefined) entries.push([key, value]);
    }
    return this.#outliers ? entries.sort(([a], [b]) => a - b) : entries;
  }

  values(): TValue[] {
    return this.entries().map(([, value]) => value);
  }

  clear(): void {
    this.#ring.fill(undefined);
    this.#outliers = undefined;
    this.size = 0;
  }

  #inRing(key: number): TValue | undefined {
    return key >= this.#from && key < this.#to ? this.#ring[key & (this.#ring.length - 1)] : undefined;
  }

  #slideTo(key: number): void {
    for (; key >= this.#from + this.#ring.length; this.#from++) {
      if (this.#from === this.#to) {
        this.#from = this.#to = key;
        return;
      }
      const oldest = this.#inRing(this.#from);
      if (oldest === undefined) continue;
      if (this.#growToSpan(key - this.#from + 1)) return;
      this.#ring[this.#from & (this.#ring.length - 1)] = undefined;
      this.#setAside(this.#from, oldest);
    }
  }

  /** Says whether it could. */
  #reachBackTo(key: number): boolean {
    const span = this.#to - key;
    if (span > this.#ring.length && !this.#growToSpan(span)) return false;
    this.#from = key;
    return true;
  }

  /** Says whether it did. It does not for a span that would stay mostly empty. */
  #growToSpan(span: number): boolean {
    if (span > GROWTH * this.size) return false;
    let { length } = this.#ring;
    while (length < span) length *= GROWTH;
    const ring = new Array<TValue | undefined>(length);
    for (let key = this.#from; key < this.#to; key++) ring[key & (length - 1)] = this.#inRing(key);
    this.#ring = ring;
    return true;
  }

  #setAside(key: number, value: TValue): void {
    this.#outliers ??= new Map();
    this.#outliers.set(key, value);
  }
}
