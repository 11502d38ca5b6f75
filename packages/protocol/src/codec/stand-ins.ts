import { packBriefly, packrKnowing } from '../packing.js';
import type { Numbers } from './numbers.js';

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
  /** Keys and values in turn, as a list or a column. */
  object: 5,
  map: 6,
  /** The length, and then keys and values in turn. For an array with holes or named properties. */
  array: 7,
  /** The built-in class's name, and then keys and values in turn. */
  error: 8,
  /** The items, as a list or a column. */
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
  /** A `Column` of a container's items. A value that has one has no `reference`. */
  column: 15,
  /** The attachment's length. */
  latin1: 16,
} as const;
export type Kind = (typeof Kind)[keyof typeof Kind];

export const Layout = { items: 0, texts: 1, dates: 2, lists: 3, records: 4, mixed: 5, numbers: 6, repeats: 7 } as const;
export type Layout = (typeof Layout)[keyof typeof Layout];

/** A list of values, taken apart by their type. */
export type Column =
  | readonly [typeof Layout.items, trees: unknown[]]
  | readonly [typeof Layout.texts, lengths: Numbers, joined: unknown]
  /** Texts or objects that recur: the position of each among the distinct ones. */
  | readonly [typeof Layout.repeats, positions: Numbers, distinct: Column]
  | readonly [typeof Layout.numbers, numbers: Numbers]
  | readonly [typeof Layout.dates, times: Numbers]
  | readonly [typeof Layout.lists, lengths: Numbers, items: Column]
  /** If the rows differ, `order` has each one's keys by their numbers from 1, and then a 0. */
  | readonly [
      typeof Layout.records,
      count: number,
      keysAsJson: string,
      fields: readonly Column[],
      order: Numbers | null,
    ]
  | readonly [typeof Layout.mixed, layouts: Numbers, byLayout: readonly (Column | undefined)[]];

/** Longer text is copied once as an attachment, and not twice through msgpackr's buffer. */
export const LONGEST_PACKED_TEXT = 2048;

export const KIND_KEY = '$rekindle';

export interface StandIn {
  readonly [KIND_KEY]: Kind;
  readonly data: unknown;
}

const packr = packrKnowing([[KIND_KEY, 'data']], { useBigIntExtension: true });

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
