import { createHash, type Hash, hash } from 'node:crypto';
import { URL } from 'node:url';
import { types } from 'node:util';
import { registeredTypeOf } from '@rekindle/core';
import { isPlainObject } from './classes.js';

const TEXT_PER_UPDATE = 16_384;
const MOST_NUMBERS_WAITING = 65_536;

/**
 * A running hash of values that depends on their contents alone. Encoded bytes would not do: they
 * vary with the order of keys and with the codec. Stored journals rely on this format.
 */
export class Fingerprint {
  /** Made only for long values, since one call hashes a short one several times as fast. */
  #hash: Hash | undefined;
  #text = '';
  /** They follow `#text`. Many are turned into text faster at once, and not at all if no digest is asked for. */
  #numbers: number[] = [];
  /** Each object of the current value, by its order of appearance. */
  #seen = new Map<object, number>();

  static of(value: unknown): string {
    const fingerprint = new Fingerprint();
    fingerprint.add(value);
    return fingerprint.digest();
  }

  add(value: unknown): void {
    this.#write(value);
    if (this.#seen.size > 0) this.#seen = new Map();
  }

  /** The hash of all that has been added so far. */
  digest(): string {
    this.#writeNumbers();
    if (!this.#hash) return hash('sha256', Buffer.from(this.#text, 'utf16le'), 'base64');
    return this.#flush().copy().digest('base64');
  }

  #writeNumbers(): void {
    if (this.#numbers.length === 0) return;
    this.#text += `number:${this.#numbers.join(';number:')};`;
    this.#numbers = [];
    if (this.#text.length > TEXT_PER_UPDATE) this.#flush();
  }

  #write(value: unknown): void {
    if (typeof value === 'number') {
      if (this.#numbers.push(value) === MOST_NUMBERS_WAITING) this.#writeNumbers();
      return;
    }
    this.#writeNumbers();
    if (this.#text.length > TEXT_PER_UPDATE) this.#flush();
    if (typeof value === 'string') this.#text += `"${value.length}:${value}`;
    else if (typeof value !== 'object' || value === null) this.#text += `${typeof value}:${String(value)};`;
    else if (this.#seen.has(value)) this.#text += `@${this.#seen.get(value)};`;
    else this.#writeObject(value);
  }

  #writeObject(value: object): void {
    this.#seen.set(value, this.#seen.size);
    const isPlain = isPlainObject(value);
    const type = isPlain ? undefined : registeredTypeOf(value);
    const parts = isPlain ? undefined : type ? [type.name, type.encode(value)] : partsOf(value);
    this.#text += parts ? `${type ? 'registered' : Object.prototype.toString.call(value)}(` : '(';
    if (parts instanceof Uint8Array) {
      this.#text += `${parts.length}:`;
      this.#flush().update(parts);
    } else if (parts) {
      for (const part of parts) this.#write(part);
    } else {
      for (const key of Object.keys(value).sort()) {
        this.#write(key);
        this.#write(value[key as keyof object]);
      }
    }
    this.#writeNumbers();
    this.#text += ')';
  }

  #flush(): Hash {
    this.#hash ??= createHash('sha256');
    this.#hash.update(this.#text, 'utf16le');
    this.#text = '';
    return this.#hash;
  }
}

/** `undefined` for an instance of a class, which is its properties. */
function partsOf(value: object): Iterable<unknown> | undefined {
  if (Array.isArray(value) || types.isMap(value) || types.isSet(value)) return value;
  if (ArrayBuffer.isView(value)) return new Uint8Array(value.buffer, value.byteOffset, value.byteLength);
  if (types.isArrayBuffer(value)) return new Uint8Array(value);
  if (types.isDate(value) || types.isBoxedPrimitive(value)) return [value.valueOf()];
  return types.isRegExp(value) || types.isNativeError(value) || value instanceof URL ? [String(value)] : undefined;
}
