import { Packr } from 'msgpackr/pack';
import { packBriefly } from '../packing.js';

/*
 * The format of an encoded value, on the wire and in the store. A change here raises STORE_FORMAT_VERSION.
 *
 * MessagePack carries a tree of plain objects, arrays and primitives. Anything else is replaced in that tree by a
 * stand-in. Binary data and long text follow the tree as attachments, in the order of their stand-ins.
 *
 *   PLAIN, tree
 *   WITH_STAND_INS, the tree's length (4 bytes), tree, attachments
 */

export const PLAIN = 1;
export const WITH_STAND_INS = 2;
export const HEADER_BYTES = 5;

/** Each kind of stand-in, with what its `data` is. */
export const Kind = {
  /** The number of an object that came earlier. Objects count from 0, each before its contents. */
  reference: 0,
  negativeZero: 1,
  /** The attachment's length. */
  utf8: 2,
  utf16: 3,
  /** The class's name, and the attachment's length. */
  binary: 4,
  /** Keys and values in turn. */
  object: 5,
  map: 6,
  /** The length, and then keys and values in turn. For an array with holes or named properties. */
  array: 7,
  /** The built-in class's name, and then keys and values in turn. */
  error: 8,
  /** The items. */
  set: 9,
  /** The time in ms. */
  date: 10,
  /** The source and the flags. */
  regExp: 11,
  /** The primitive. */
  boxed: 12,
  /** The href. */
  url: 13,
  /** The type's name and the encoded form. For an error, also its name, message and stack. */
  registered: 14,
} as const;
export type Kind = (typeof Kind)[keyof typeof Kind];

export const KIND_KEY = '$rekindle';

export interface StandIn {
  readonly [KIND_KEY]: Kind;
  readonly data: unknown;
}

const packr = new Packr({ useBigIntExtension: true });

/** The result is valid only until the next call. */
export function packTree(tree: unknown): Uint8Array {
  return packBriefly(packr, tree);
}

export function unpackTree(bytes: Uint8Array): unknown {
  return packr.unpack(bytes);
}

const BYTE_ORDER_MARK = 0xfeff;

/** Whether MessagePack gives this text back. UTF-8 has no lone surrogates, and decoders drop a leading BOM. */
export function survivesPacking(text: string): boolean {
  return text.isWellFormed() && (text.length === 0 || text.charCodeAt(0) !== BYTE_ORDER_MARK);
}
