import { GridError } from '@rekindle/core';
import { decode, encode } from './encoding.js';
import { decodeFormat1, isFormat1 } from './format-1.js';
import type { Sealed } from './values.js';

/** The first byte of every stored entry. A change to any stored record raises it and adds a migration. */
export const STORE_FORMAT_VERSION = 2;

export function refuseUnknownFormat(format: number | undefined, key: string): void {
  if (format !== undefined && format >= 1 && format <= STORE_FORMAT_VERSION) return;
  throw new GridError(
    'STORE_FORMAT',
    `The stored record "${key}" has format version ${format}, and this release reads up to ${STORE_FORMAT_VERSION}. ` +
      'Upgrade Rekindle here.',
  );
}

const AS_RECORD = { allowsUnknownTypes: false, sharesBytes: true };

export function encodeRecord(record: unknown): Uint8Array {
  return encode(record, 'record');
}

/** The record has the shape that its format gave it. */
export function decodeRecord(bytes: Uint8Array, format: number): unknown {
  return format === 1 ? decodeFormat1(bytes) : decode(bytes, AS_RECORD);
}

/** For checkpoint stores, which take only bytes. */
export function sealedToBytes(sealed: Sealed): Uint8Array {
  return encodeRecord(sealed);
}

export function sealedFromBytes(bytes: Uint8Array): Sealed {
  return decodeRecord(bytes, isFormat1(bytes) ? 1 : STORE_FORMAT_VERSION) as Sealed;
}
