import { allowsUnknownTypes } from '@rekindle/core';
import { decode, encodeOrStringify } from './encoding.js';
import { isFormat1, unsealFormat1 } from './format-1.js';
import { survivesPacking } from './stand-ins.js';

/**
 * A user's value, frozen at the moment it was handed over, in a form that nodes pass on unread:
 * a simple primitive as itself, a tiny plain object as marked JSON text, and all else as encoded bytes.
 */
export type Sealed = Uint8Array | string | number | boolean | null | undefined;

/** The largest argument, value, error, checkpoint or shared datum, once encoded. */
const MAX_PAYLOAD_BYTES = 512 * 2 ** 20;
const JSON_MARK = '\0';
/** Longer text is not worth a node's while to decode. */
const LONGEST_PLAIN_STRING = 4096;

/** Whether a message carries it unchanged. */
function travelsAsItself(value: unknown): value is Sealed {
  if (typeof value === 'number') return !Object.is(value, -0);
  if (typeof value !== 'string') return value === null || value === undefined || typeof value === 'boolean';
  return value.length <= LONGEST_PLAIN_STRING && value[0] !== JSON_MARK && survivesPacking(value);
}

/** `root` names the value in an error's property path, and is that error's `sending`. */
export function seal(value: unknown, root: string): Sealed {
  if (travelsAsItself(value)) return value;
  const encoded = encodeOrStringify(value, root, MAX_PAYLOAD_BYTES);
  return typeof encoded === 'string' ? JSON_MARK + encoded : encoded;
}

/** A fresh copy of the value that was sealed. Throws a `GridError` if a registered type in it cannot be decoded here. */
export function unseal(sealed: Sealed): unknown {
  if (typeof sealed === 'string' && sealed[0] === JSON_MARK) return JSON.parse(sealed.slice(1));
  if (typeof sealed !== 'object' || sealed === null) return sealed;
  return unsealBytes(sealed, allowsUnknownTypes());
}

/** For showing a value. A type that is not registered here arrives in its encoded form. */
export function unsealAnyTypes(sealed: Sealed): unknown {
  return typeof sealed === 'object' && sealed !== null ? unsealBytes(sealed, true) : unseal(sealed);
}

function unsealBytes(sealed: Uint8Array, allowsUnknownTypes: boolean): unknown {
  return isFormat1(sealed) ? unsealFormat1(sealed) : decode(sealed, { allowsUnknownTypes, sharesBytes: false });
}

const PRIMITIVE_BYTES = 8;

export function sizeOf(sealed: Sealed): number {
  return typeof sealed === 'string' || (typeof sealed === 'object' && sealed !== null)
    ? sealed.length
    : PRIMITIVE_BYTES;
}

export function totalSizeOf(values: readonly Sealed[]): number {
  return values.reduce((sum: number, value) => sum + sizeOf(value), 0);
}
