import { listOf } from './fields.js';
import { unpackNumbers } from './numbers.js';
import { buildersFor } from './shapes.js';
import { type Column, Layout } from './stand-ins.js';

type Restore = (tree: unknown) => unknown;

/** Undoes `toColumn`. `restore` undoes its walk's `flatten`. */
export function fromColumn(column: Column, restore: Restore): unknown[] {
  switch (column[0]) {
    case Layout.items:
      return restore(column[1]) as unknown[];
    case Layout.numbers:
      return unpackNumbers(column[1]) as number[];
    case Layout.texts:
      return cutText(restore(column[2]) as string, unpackNumbers(column[1]));
    case Layout.repeats: {
      const [positions, distinct] = [unpackNumbers(column[1]), fromColumn(column[2], restore)];
      const values = listOf(positions.length);
      for (let at = 0; at < values.length; at++) values[at] = distinct[positions[at] as number];
      return values;
    }
    case Layout.dates:
      return unpackNumbers(column[1]).map((time) => new Date(time));
    case Layout.lists:
      return cutList(fromColumn(column[2], restore), unpackNumbers(column[1]));
    case Layout.records: {
      const [, count, keys, columns, order] = column;
      const fields = columns.map((field) => fromColumn(field, restore));
      const builders = buildersFor(keys, count);
      return order ? builders.variedRows(fields, unpackNumbers(order)) : builders.alikeRows(fields, count);
    }
    case Layout.mixed: {
      const groups = column[2].map((group) => group && fromColumn(group, restore));
      const taken = groups.map(() => 0);
      const layouts = unpackNumbers(column[1]);
      const values = listOf(layouts.length);
      for (let at = 0; at < values.length; at++) {
        const layout = layouts[at] as number;
        values[at] = groups[layout]?.[(taken[layout] as number)++];
      }
      return values;
    }
    default:
      throw new RangeError(`An encoded value holds a column of the unknown layout ${column[0]}.`);
  }
}

function cutText(whole: string, lengths: readonly number[]): unknown[] {
  const pieces = listOf(lengths.length);
  for (let at = 0, start = 0; at < lengths.length; at++) {
    const end = start + (lengths[at] as number);
    pieces[at] = whole.substring(start, end);
    start = end;
  }
  return pieces;
}

function cutList(items: readonly unknown[], lengths: readonly number[]): unknown[] {
  const lists = listOf(lengths.length);
  for (let at = 0, start = 0; at < lengths.length; at++) {
    const length = lengths[at] as number;
    lists[at] = listAt(items, start, length);
    start += length;
  }
  return lists;
}

/** A literal is quicker than `slice`, and V8 learns to put it straight among the old objects if its like are kept. */
function listAt(items: readonly unknown[], at: number, length: number): unknown[] {
  if (length === 1) return [items[at]];
  if (length === 2) return [items[at], items[at + 1]];
  return length === 3 ? [items[at], items[at + 1], items[at + 2]] : items.slice(at, at + length);
}
