import { listOf } from './columns.js';
import { type Column, type Counts, Layout } from './stand-ins.js';

const SHAPES_KEPT = 512;
/** Compiling takes about as long as building this many rows without it. */
const ROWS_BEFORE_COMPILING = 256;
const LONGEST_KEPT_KEYS = 4096;
const MOST_COMPILED_KEYS = 128;

type Restore = (tree: unknown) => unknown;
type Fields = readonly (readonly unknown[])[];

/** Undoes `toColumn`. `restore` undoes its walk's `flatten`. */
export function fromColumn(column: Column, restore: Restore): unknown[] {
  switch (column[0]) {
    case Layout.items:
      return restore(column[1]) as unknown[];
    case Layout.texts:
      return cut(restore(column[2]) as string, column[1]);
    case Layout.dates:
      return column[1].map((time) => new Date(time));
    case Layout.lists:
      return cut(fromColumn(column[2], restore), column[1]);
    case Layout.records: {
      const [, count, keys, columns, order] = column;
      const fields = columns.map((field) => fromColumn(field, restore));
      return order ? shapeOf(keys).variedRows(fields, order) : shapeOf(keys).alikeRows(fields, count);
    }
    case Layout.mixed: {
      const groups = column[2].map((group) => group && fromColumn(group, restore).reverse());
      const values = listOf(column[1].length);
      for (let at = 0; at < values.length; at++) values[at] = groups[column[1][at] as number]?.pop();
      return values;
    }
    default:
      throw new RangeError(`An encoded value holds a column of the unknown layout ${column[0]}.`);
  }
}

function cut(whole: string | unknown[], lengths: Counts): unknown[] {
  const pieces = listOf(lengths.length);
  for (let at = 0, start = 0; at < lengths.length; at++) {
    const end = start + (lengths[at] as number);
    pieces[at] = whole.slice(start, end);
    start = end;
  }
  return pieces;
}

/** Builds the records that have a list of keys. */
class Shape {
  readonly #keys: readonly string[];
  #rowsBuilt = 0;
  #compiled: ((count: number, ...fields: Fields) => object[]) | undefined;

  constructor(keys: readonly string[]) {
    this.#keys = keys;
  }

  alikeRows(fields: Fields, count: number): object[] {
    if (this.#rowsBuilt < ROWS_BEFORE_COMPILING && this.#rowsBuilt + count >= ROWS_BEFORE_COMPILING) this.#compile();
    this.#rowsBuilt += count;
    if (this.#compiled) return this.#compiled(count, ...fields);
    return Array.from({ length: count }, (_, at) => {
      const row: Record<string, unknown> = {};
      for (const [number, key] of this.#keys.entries()) row[key] = fields[number]?.[at];
      return row;
    });
  }

  variedRows(fields: Fields, order: Counts): object[] {
    const taken = fields.map(() => 0);
    const rows: object[] = [];
    let row: Record<string, unknown> = {};
    for (let at = 0; at < order.length; at++) {
      const number = order[at] as number;
      if (number > 0) row[this.#keys[number - 1] as string] = fields[number - 1]?.[(taken[number - 1] as number)++];
      else {
        rows.push(row);
        row = {};
      }
    }
    return rows;
  }

  /** An object literal is built several times faster than by assignments. Keys enter the code only as quoted strings. */
  #compile(): void {
    if (this.#keys.length > MOST_COMPILED_KEYS) return;
    const names = this.#keys.map((_, number) => `field${number}`);
    const properties = this.#keys.map((key, number) => `${JSON.stringify(String(key))}: ${names[number]}[at]`);
    const body = `const rows = []; for (let at = 0; at < count; at++) rows.push({ ${properties} }); return rows;`;
    try {
      this.#compiled = new Function('count', ...names, body) as never;
    } catch {
      // Node was started with --disallow-code-generation-from-strings.
    }
  }
}

const shapes = new Map<string, Shape>();

function shapeOf(keysAsJson: string): Shape {
  let shape = shapes.get(keysAsJson);
  if (!shape) {
    if (shapes.size === SHAPES_KEPT) shapes.clear();
    shape = new Shape(JSON.parse(keysAsJson));
    if (keysAsJson.length <= LONGEST_KEPT_KEYS) shapes.set(keysAsJson, shape);
  }
  return shape;
}
