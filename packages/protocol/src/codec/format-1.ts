import { types } from 'node:util';
import { DefaultDeserializer, deserialize } from 'node:v8';
import { builtInClassOf, define } from './classes.js';
import { emptyError, setErrorField } from './error-fields.js';

/* Reads what release 0.1.0 stored with V8's serializer. Newer versions of V8 read what older ones wrote. */

const V8_MARK = 0xff;

export function isFormat1(bytes: Uint8Array): boolean {
  return bytes[0] === V8_MARK;
}

/** A record, or the bytes of a checkpoint. The values inside it stay sealed. */
export function decodeFormat1(bytes: Uint8Array): unknown {
  return deserialize(bytes);
}

/** Node hands out views into the source. Users expect an array that owns its `buffer`. */
class OwningDeserializer extends DefaultDeserializer {
  _readHostObject(): ArrayBufferView {
    const read = (DefaultDeserializer.prototype as OwningDeserializer)._readHostObject;
    const view = read.call(this);
    const own = view.buffer.slice(view.byteOffset, view.byteOffset + view.byteLength);
    if (Buffer.isBuffer(view)) return Buffer.from(own);
    return new (view.constructor as new (buffer: ArrayBufferLike) => ArrayBufferView)(own);
  }
}

/** A sealed value was a list: the value, and then each plain object in it that stands for an error. */
export function unsealFormat1(sealed: Uint8Array): unknown {
  const reader = new OwningDeserializer(sealed);
  reader.readHeader();
  const [value, ...standIns]: [unknown, ...Error[]] = reader.readValue();
  return standIns.length === 0 ? value : withErrors(value, new Set(standIns));
}

function withErrors(root: unknown, standIns: ReadonlySet<unknown>): unknown {
  const copies = new Map<object, object>();
  const copy = (value: unknown): unknown => {
    if (typeof value !== 'object' || value === null) return value;
    const known = copies.get(value);
    if (known) return known;
    const made = standIns.has(value) ? emptyError((value as Error).name) : emptyLike(value);
    if (!made) return value;
    copies.set(value, made);
    const set = standIns.has(value) ? setErrorField : define;
    if (types.isMap(value)) for (const [key, item] of value) (made as typeof value).set(copy(key), copy(item));
    else if (types.isSet(value)) for (const item of value) (made as typeof value).add(copy(item));
    else for (const [key, item] of Object.entries(value)) set(made as Error, key, copy(item));
    return made;
  };
  return copy(root);
}

/** `undefined` for a value that holds no others. */
function emptyLike(value: object): object | undefined {
  if (Array.isArray(value)) return new Array(value.length);
  if (types.isMap(value)) return new Map();
  if (types.isSet(value)) return new Set();
  return builtInClassOf(value) === undefined ? {} : undefined;
}
