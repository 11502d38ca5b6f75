import { deserialize, serialize } from 'node:v8';
import { GridError } from '@rekindle/core';

/** The first byte of every stored entry. A change to any stored record raises it and adds a migration. */
export const STORE_FORMAT_VERSION = 1;

export function refuseUnknownFormat(format: number | undefined, key: string): void {
  if (format === STORE_FORMAT_VERSION) return;
  throw new GridError(
    'STORE_FORMAT',
    `The stored record "${key}" has format version ${format}, and this release reads ${STORE_FORMAT_VERSION}. ` +
      'Upgrade Rekindle here.',
  );
}

export function encodeRecord(record: unknown): Uint8Array {
  return serialize(record);
}

export function decodeRecord(bytes: Uint8Array, _format: number): unknown {
  return deserialize(bytes);
}
