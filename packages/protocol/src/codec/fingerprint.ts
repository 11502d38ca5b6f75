import { createHash } from 'node:crypto';
import { types } from 'node:util';

const TEXT_PER_UPDATE = 16_384;

/**
 * A running hash of values that depends on their contents alone. Encoded bytes would not do: they
 * vary with how V8 happens to hold a number, a string or an array. Stored journals rely on this format.
 */
export class Fingerprint {
  readonly #hash = createHash('sha256');
  #text = '';

  static of(value: unknown): string {
    const fingerprint = new Fingerprint();
    fingerprint.add(value);
    return fingerprint.digest();
  }

  add(value: unknown): void {
    this.#write(value, undefined);
  }

  /** The hash of all that has been added so far. */
  digest(): string {
    this.#flush();
    return this.#hash.copy().digest('base64');
  }

  #write(value: unknown, seen: Map<object, number> | undefined): void {
    if (this.#text.length > TEXT_PER_UPDATE) this.#flush();
    if (typeof value === 'string') this.#text += `"${value.length}:${value}`;
    else if (typeof value !== 'object' || value === null) this.#text += `${typeof value}:${String(value)};`;
    else if (seen?.has(value)) this.#text += `@${seen.get(value)};`;
    else this.#writeObject(value, (seen ?? new Map()).set(value, seen?.size ?? 0));
  }

  #writeObject(value: object, seen: Map<object, number>): void {
    this.#text += `${Object.prototype.toString.call(value)}(`;
    if (ArrayBuffer.isView(value) || types.isArrayBuffer(value)) {
      const bytes = ArrayBuffer.isView(value) ? value : new Uint8Array(value);
      this.#text += `${bytes.byteLength}:`;
      this.#flush();
      this.#hash.update(bytes as Uint8Array);
    } else {
      for (const part of partsOf(value)) this.#write(part, seen);
    }
    this.#text += ')';
  }

  #flush(): void {
    this.#hash.update(this.#text, 'utf16le');
    this.#text = '';
  }
}

function partsOf(value: object): Iterable<unknown> {
  if (Array.isArray(value) || types.isMap(value) || types.isSet(value)) return value;
  if (types.isDate(value) || types.isBoxedPrimitive(value)) return [value.valueOf()];
  if (types.isRegExp(value) || types.isNativeError(value)) return [String(value)];
  return Object.keys(value)
    .sort()
    .flatMap((key) => [key, value[key as keyof object]]);
}
