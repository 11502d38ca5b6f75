import { types } from 'node:util';
import { holdsOnlyData, isDense } from './classes.js';
import { alikeFields, listOf, type Row, variedFields } from './fields.js';
import { FEWEST_AS_BYTES, packNumbers } from './numbers.js';
import { type Column, Layout, LONGEST_PACKED_TEXT } from './stand-ins.js';

/*
 * Most large values are lists of similar records. Turned into a list for each field, they name their keys once, and
 * their texts and numbers are encoded in one call. That is about three times as fast as going record by record.
 */

/** Fewer values than this are not worth taking apart. */
export const FEWEST_IN_COLUMN = 4;
const FEWEST_MIXED = 32;
/** MessagePack has only UTF-8, which is slower than what an attachment can use. */
const LONGEST_PACKED_COLUMN = 32;

const { isProxy } = types;

/** What columns need of the walk that they are part of. Each method throws if the value cannot go in columns. */
export interface ColumnWalk {
  /** Takes note of objects that are being taken apart, and says how many different ones are new to it. */
  enterAll(objects: readonly unknown[], depth: number): number;
  flatten(value: unknown, depth: number): unknown;
  text(text: string, longestPacked: number): unknown;
}

function isSimple(value: unknown): boolean {
  return value === null || typeof value === 'boolean' || (typeof value === 'number' && value !== 0);
}

function layoutFor(value: unknown): Layout {
  if (typeof value === 'string') return value.length > LONGEST_PACKED_TEXT ? Layout.items : Layout.texts;
  if (typeof value === 'number') return Layout.numbers;
  if (typeof value !== 'object' || value === null || isProxy(value)) return Layout.items;
  const prototype = Object.getPrototypeOf(value);
  if (prototype === Object.prototype) return Layout.records;
  if (prototype === Array.prototype) return Array.isArray(value) && isDense(value) ? Layout.lists : Layout.items;
  if (prototype === Date.prototype) return Layout.dates;
  return holdsOnlyData(value) ? Layout.records : Layout.items;
}

/** `depth` is that of the array. */
export function toColumn(array: readonly unknown[], depth: number, walk: ColumnWalk): Column {
  return columnOf(itemsOf([array], array.length), depth, walk);
}

/** It uses `values` up. `depth` is that of their container. */
function columnOf(values: unknown[], depth: number, walk: ColumnWalk): Column {
  if (values.length < FEWEST_IN_COLUMN) return oneByOne(values, depth, walk);
  const first = layoutFor(values[0]);
  let alike = 1;
  while (alike < values.length && layoutFor(values[alike]) === first) alike++;
  if (alike === values.length) return laidOut(first, values, depth, walk);
  // Sorting out a short list costs more than it saves.
  return values.length < FEWEST_MIXED ? oneByOne(values, depth, walk) : mixed(values, depth, walk);
}

function laidOut(layout: Layout, values: unknown[], depth: number, walk: ColumnWalk): Column {
  if (layout === Layout.numbers && values.length >= FEWEST_AS_BYTES) return [layout, packNumbers(values as number[])];
  if (layout === Layout.items || layout === Layout.numbers) return oneByOne(values, depth, walk);
  if (layout === Layout.texts) {
    const repeats = values.length >= FEWEST_AS_BYTES ? repeatsIn(values, true) : undefined;
    if (!repeats) return texts(values as string[], walk);
    return [Layout.repeats, packNumbers(repeats.positions), texts(repeats.distinct as string[], walk)];
  }
  const fresh = walk.enterAll(values, depth + 1);
  if (fresh === values.length) return objects(layout, values, depth + 1, walk);
  const repeats = repeatsIn(values, false);
  if (repeats?.distinct.length !== fresh) throw new RangeError('An object also occurs outside its column.');
  return [Layout.repeats, packNumbers(repeats.positions), objects(layout, repeats.distinct, depth + 1, walk)];
}

function oneByOne(values: unknown[], depth: number, walk: ColumnWalk): Column {
  for (let at = 0; at < values.length; at++) {
    const value = values[at];
    if (!isSimple(value)) values[at] = walk.flatten(value, depth);
  }
  return [Layout.items, values];
}

function mixed(values: readonly unknown[], depth: number, walk: ColumnWalk): Column {
  const groups: (unknown[] | undefined)[] = [];
  const layouts = listOf(values.length) as Layout[];
  for (let at = 0; at < values.length; at++) {
    const layout = layoutFor(values[at]);
    layouts[at] = layout;
    groups[layout] ??= listOf(0);
    groups[layout].push(values[at]);
  }
  const columns: (Column | undefined)[] = [];
  for (let layout = 0; layout < groups.length; layout++) {
    const group = groups[layout];
    columns.push(group && laidOut(layout as Layout, group, depth, walk));
  }
  return [Layout.mixed, packNumbers(layouts), columns];
}

function texts(values: readonly string[], walk: ColumnWalk): Column {
  const lengths = listOf(values.length) as number[];
  let joined = '';
  for (let at = 0; at < values.length; at++) {
    const text = values[at] as string;
    lengths[at] = text.length;
    joined += text;
  }
  return [Layout.texts, packNumbers(lengths), walk.text(joined, LONGEST_PACKED_COLUMN)];
}

/** `depth` is their own. */
function objects(layout: Layout, values: unknown[], depth: number, walk: ColumnWalk): Column {
  if (layout === Layout.dates) {
    for (let at = 0; at < values.length; at++) values[at] = Date.prototype.getTime.call(values[at]);
    return [layout, packNumbers(values as number[])];
  }
  if (layout === Layout.lists) {
    const lengths = listOf(values.length) as number[];
    let count = 0;
    for (let at = 0; at < values.length; at++) {
      const { length } = values[at] as unknown[];
      lengths[at] = length;
      count += length;
    }
    return [layout, packNumbers(lengths), columnOf(itemsOf(values as unknown[][], count), depth, walk)];
  }
  const { keys, fields, order } = alikeFields(values as Row[]) ?? variedFields(values as Row[]);
  if (keys.includes('__proto__')) throw new RangeError('An assignment cannot restore the key __proto__.');
  const columns = fields.map((field) => columnOf(field, depth, walk));
  return [Layout.records, values.length, JSON.stringify(keys), columns, order && packNumbers(order)];
}

/** As `flat()`, which is many times slower. */
function itemsOf(lists: readonly (readonly unknown[])[], count: number): unknown[] {
  const items = listOf(count);
  let end = 0;
  for (const list of lists) for (let at = 0; at < list.length; at++) items[end++] = list[at];
  return items;
}

interface Repeats {
  readonly distinct: unknown[];
  /** Of each value, in `distinct`. */
  readonly positions: readonly number[];
}

/** With `onlyIfMany` it gives up on values that are mostly distinct, soon if they all are. */
function repeatsIn(values: readonly unknown[], onlyIfMany: boolean): Repeats | undefined {
  // If values recur enough to be worth it, one probably does among so many.
  const sample = Math.ceil(Math.sqrt(2 * values.length));
  const known = new Map<unknown, number>();
  const distinct = listOf(0);
  const positions = listOf(values.length) as number[];
  for (let at = 0; at < values.length; at++) {
    const value = values[at];
    let position = known.get(value);
    if (position === undefined) {
      position = distinct.push(value) - 1;
      if (onlyIfMany && ((position === at && at === sample) || 2 * position > values.length)) return undefined;
      known.set(value, position);
    }
    positions[at] = position;
  }
  return { distinct, positions };
}
