import type { Packr } from 'msgpackr/pack';
import { packBriefly } from '../packing.js';

/*
 * Copying a large payload into a message, at every hop, costs more than sending it. So such bytes
 * follow the MessagePack as they are: a mark, the length of the MessagePack, and then each in turn.
 */

export const BULK_BYTES = 8 * 1024;
/** No MessagePack starts with this byte. */
const MARK = 0xc1;
const HEADER_BYTES = 5;
const STAND_IN = '\0bulk';

/** `value` with `replace` applied throughout. It copies only what changes. */
function mapped(value: object, replace: (item: object) => unknown): unknown {
  const replaced = replace(value);
  if (replaced !== value || value instanceof Uint8Array) return replaced;
  let copy: object | undefined;
  const items: unknown[] = Array.isArray(value) ? value : Object.values(value);
  for (let at = 0; at < items.length; at++) {
    const item = items[at];
    const result = typeof item === 'object' && item !== null ? mapped(item, replace) : item;
    if (Object.is(result, item)) continue;
    copy ??= Array.isArray(value) ? [...value] : { ...value };
    Reflect.set(copy, Array.isArray(value) ? at : (Object.keys(value)[at] as string), result);
  }
  return copy ?? value;
}

/** The pieces that, joined, `unpackWithBulk` reads. The first starts with `room` bytes for the caller to fill. */
export function packWithBulk(codec: Packr, body: object, room = 0): [Buffer, ...Uint8Array[]] {
  const bulk: Uint8Array[] = [];
  const lift = (item: object): unknown =>
    item instanceof Uint8Array && item.length >= BULK_BYTES && bulk.push(item) ? { [STAND_IN]: item.length } : item;
  const packed = packBriefly(codec, mapped(body, lift));
  const start = room + (bulk.length > 0 ? HEADER_BYTES : 0);
  const head = Buffer.allocUnsafe(start + packed.length);
  head.set(packed, start);
  if (bulk.length > 0) head.writeUInt32BE(packed.length, head.writeUInt8(MARK, room));
  return [head, ...bulk];
}

export function unpackWithBulk(codec: Packr, bytes: Uint8Array): unknown {
  if (bytes[0] !== MARK) return codec.unpack(bytes);
  let end = HEADER_BYTES + new DataView(bytes.buffer, bytes.byteOffset, bytes.length).getUint32(1);
  return mapped(codec.unpack(bytes.subarray(HEADER_BYTES, end)), (item) => {
    if (!(STAND_IN in item)) return item;
    const start = end;
    end += Number(item[STAND_IN]);
    if (!(end >= start && end <= bytes.length)) throw new RangeError('A payload runs past the end of its message.');
    return bytes.subarray(start, end);
  });
}
