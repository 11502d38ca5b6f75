import { DefaultDeserializer, deserialize, serialize } from 'node:v8';
import { GridError, messageOf } from '@rekindle/core';
import { withErrors, withStandIns } from './errors.js';
import { isSmallJson } from './small-json.js';
import { checkSize, Survey } from './survey.js';

/**
 * A user's value, frozen at the moment it was handed over, in a form that nodes pass on unread:
 * a simple primitive as itself, a small plain object as marked JSON text, and all else as V8's bytes.
 */
export type Sealed = Uint8Array | string | number | boolean | null | undefined;

const JSON_MARK = '\0';
/** Longer text is not worth a node's while to decode. */
const LONGEST_PLAIN_STRING = 4096;

/** Whether a message carries it unchanged. MessagePack loses the sign of zero and broken surrogate pairs. */
function travelsAsItself(value: unknown): value is Sealed {
  if (typeof value === 'number') return !Object.is(value, -0);
  if (typeof value !== 'string') return value === null || value === undefined || typeof value === 'boolean';
  return value.length <= LONGEST_PLAIN_STRING && value[0] !== JSON_MARK && value.isWellFormed();
}

/** `root` names the value in an error's property path. */
export function seal(value: unknown, root: string): Sealed {
  if (travelsAsItself(value)) return value;
  if (typeof value === 'object' && isSmallJson(value as object)) return JSON_MARK + JSON.stringify(value);
  const bytes = encodeOrRefuse(new Survey(value, root).hasErrors ? withStandIns(value) : [value], root);
  checkSize(bytes.length, root);
  return bytes;
}

function encodeOrRefuse(value: unknown, root: string): Uint8Array {
  try {
    return serialize(value);
  } catch (cause) {
    throw new GridError('NOT_SENDABLE', `Cannot send ${root}: ${messageOf(cause)} Replace it with plain data.`, {
      cause,
    });
  }
}

/** Node hands out views into the message. Users expect an array that owns its `buffer`. */
class OwningDeserializer extends DefaultDeserializer {
  _readHostObject(): ArrayBufferView {
    const read = (DefaultDeserializer.prototype as OwningDeserializer)._readHostObject;
    const view = read.call(this);
    const own = view.buffer.slice(view.byteOffset, view.byteOffset + view.byteLength);
    if (Buffer.isBuffer(view)) return Buffer.from(own);
    return new (view.constructor as new (buffer: ArrayBufferLike) => ArrayBufferView)(own);
  }
}

/** A fresh copy of the value that was sealed. */
export function unseal(sealed: Sealed): unknown {
  if (typeof sealed === 'string' && sealed[0] === JSON_MARK) return JSON.parse(sealed.slice(1));
  if (typeof sealed !== 'object' || sealed === null) return sealed;
  const reader = new OwningDeserializer(sealed);
  reader.readHeader();
  return withErrors(reader.readValue());
}

const PRIMITIVE_BYTES = 8;

export function sizeOf(sealed: Sealed): number {
  return typeof sealed === 'string' || (typeof sealed === 'object' && sealed !== null)
    ? sealed.length
    : PRIMITIVE_BYTES;
}

/** For stores, which take only bytes. */
export function sealedToBytes(sealed: Sealed): Uint8Array {
  return serialize(sealed);
}

export function sealedFromBytes(bytes: Uint8Array): Sealed {
  return deserialize(bytes);
}
