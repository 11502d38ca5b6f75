import { types } from 'node:util';
import { isDense } from './classes.js';
import { type Column, type Counts, Layout, LONGEST_PACKED_TEXT } from './stand-ins.js';

/*
 * Most large values are lists of similar records. Turned into a list for each field, they name their keys once, and
 * their texts are encoded in one call. That is about three times as fast as going record by record.
 */

/** Fewer values than this are not worth taking apart. */
export const FEWEST_IN_COLUMN = 4;
const FEWEST_MIXED = 32;
const FEWEST_AS_BYTES = 32;

type Row = Record<string, unknown>;

/** What columns need of the walk that they are part of. Each method throws if the value cannot go in columns. */
export interface ColumnWalk {
  /** Takes note of an object that is being taken apart. */
  enter(object: object, depth: number): void;
  flatten(value: unknown, depth: number): unknown;
}

function isSimple(value: unknown): boolean {
  return typeof value === 'boolean' || (typeof value === 'number' && value !== 0);
}

function layoutFor(value: unknown): Layout {
  if (typeof value === 'string') return value.length > LONGEST_PACKED_TEXT ? Layout.items : Layout.texts;
  if (typeof value !== 'object' || value === null || types.isProxy(value)) return Layout.items;
  const prototype = Object.getPrototypeOf(value);
  if (prototype === Object.prototype) return Layout.records;
  if (prototype === Array.prototype && Array.isArray(value) && isDense(value)) return Layout.lists;
  return prototype === Date.prototype ? Layout.dates : Layout.items;
}

/** A list for values of any type. V8 has six kinds of array, and code that meets many of them is slow. */
export function listOf(length: number): unknown[] {
  const list = new Array<unknown>(Math.max(1, length));
  list[0] = undefined;
  if (length === 0) list.pop();
  return list;
}

export function toColumn(array: readonly unknown[], depth: number, walk: ColumnWalk): Column {
  return columnOf(itemsOf([array], array.length), depth, walk);
}

/** It uses `values` up. `depth` is that of their container. */
function columnOf(values: unknown[], depth: number, walk: ColumnWalk): Column {
  if (values.length < FEWEST_IN_COLUMN) return laidOut(Layout.items, values, depth, walk);
  const first = layoutFor(values[0]);
  let alike = 1;
  while (alike < values.length && layoutFor(values[alike]) === first) alike++;
  if (alike === values.length) return laidOut(first, values, depth, walk);
  // Sorting out a short list costs more than it saves.
  if (values.length < FEWEST_MIXED) return laidOut(Layout.items, values, depth, walk);

  const groups: (unknown[] | undefined)[] = [];
  const layouts = new Array<Layout>(values.length);
  for (let at = 0; at < values.length; at++) {
    const layout = layoutFor(values[at]);
    layouts[at] = layout;
    groups[layout] ??= listOf(0);
    groups[layout].push(values[at]);
  }
  return [
    Layout.mixed,
    compact(layouts),
    Array.from(groups, (group, layout) => group && laidOut(layout as Layout, group, depth, walk)),
  ];
}

function laidOut(layout: Layout, values: unknown[], depth: number, walk: ColumnWalk): Column {
  if (layout === Layout.items) {
    for (let at = 0; at < values.length; at++) {
      const value = values[at];
      if (!isSimple(value)) values[at] = walk.flatten(value, depth);
    }
    return [layout, values];
  }
  if (layout === Layout.texts)
    return [layout, compact((values as string[]).map((text) => text.length)), walk.flatten(values.join(''), depth)];
  for (let at = 0; at < values.length; at++) walk.enter(values[at] as object, depth + 1);
  if (layout === Layout.dates) return [layout, values.map((date) => Date.prototype.getTime.call(date))];
  if (layout === Layout.lists) {
    const lengths = (values as unknown[][]).map((list) => list.length);
    const count = lengths.reduce((sum, length) => sum + length);
    return [layout, compact(lengths), columnOf(itemsOf(values as unknown[][], count), depth + 1, walk)];
  }
  const { keys, fields, order } = alikeFields(values as Row[]) ?? variedFields(values as Row[]);
  if (keys.includes('__proto__')) throw new RangeError('An assignment cannot restore the key __proto__.');
  const columns = fields.map((field) => columnOf(field, depth + 1, walk));
  return [Layout.records, values.length, JSON.stringify(keys), columns, order && compact(order)];
}

/** As `flat()`, which is many times slower. */
function itemsOf(lists: readonly (readonly unknown[])[], count: number): unknown[] {
  const items = listOf(count);
  let end = 0;
  for (const list of lists) for (let at = 0; at < list.length; at++) items[end++] = list[at];
  return items;
}

/** MessagePack copies bytes in one call, and writes numbers one by one. */
function compact(counts: readonly number[]): Counts {
  return counts.length >= FEWEST_AS_BYTES && counts.every((count) => count <= 0xff) ? Buffer.from(counts) : counts;
}

interface Fields {
  readonly keys: readonly string[];
  /** The values under each key. */
  readonly fields: readonly unknown[][];
  readonly order: readonly number[] | null;
}

/** For rows that all have the same keys in the same order. V8 reads properties fastest in `for…in`. */
function alikeFields(rows: readonly Row[]): Fields | undefined {
  const keys = Object.keys(rows[0] as Row);
  const fields = keys.map(() => listOf(rows.length));
  for (let at = 0; at < rows.length; at++) {
    const row = rows[at] as Row;
    let number = 0;
    for (const key in row) {
      if (key !== keys[number]) return undefined;
      (fields[number++] as unknown[])[at] = row[key];
    }
    if (number < keys.length) return undefined;
  }
  return { keys, fields, order: null };
}

function variedFields(rows: readonly Row[]): Fields {
  const numbers = new Map<string, number>();
  const fields: unknown[][] = [];
  const order: number[] = [];
  for (const row of rows) {
    for (const key in row) {
      // biome-ignore lint/suspicious/noPrototypeBuiltins: V8 compiles this form away, and not Object.hasOwn.
      if (!Object.prototype.hasOwnProperty.call(row, key)) continue;
      let number = numbers.get(key);
      if (number === undefined) {
        number = fields.push(listOf(0));
        numbers.set(key, number);
      }
      (fields[number - 1] as unknown[]).push(row[key]);
      order.push(number);
    }
    order.push(0);
  }
  return { keys: [...numbers.keys()], fields, order };
}
