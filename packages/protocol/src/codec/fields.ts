const MOST_KEYS_PRESIZED = 16;

export type Row = Record<string, unknown>;

/** Rows, turned into a list for each key. */
interface Fields {
  readonly keys: readonly string[];
  /** The values under each key. */
  readonly fields: readonly unknown[][];
  /** If the rows differ, each one's keys by their numbers from 1, and then a 0. */
  readonly order: readonly number[] | null;
}

// biome-ignore lint/suspicious/noPrototypeBuiltins: inside `for…in` V8 compiles this form away, and not Object.hasOwn.
const hasOwn = (row: Row, key: string): boolean => Object.prototype.hasOwnProperty.call(row, key);

/** A list for values of any type. V8 has six kinds of array, and code that meets many of them is slow. */
export function listOf(length: number): unknown[] {
  const list = new Array<unknown>(Math.max(1, length));
  list[0] = undefined;
  if (length === 0) list.pop();
  return list;
}

/** For rows that all have the same keys in the same order. V8 reads properties fastest in `for…in`. */
export function alikeFields(rows: readonly Row[]): Fields | undefined {
  const keys = Object.keys(rows[0] as Row);
  // A wide first row may be followed by many narrow ones, so its lists grow only as rows turn out to be alike.
  const fields = keys.map(() => listOf(keys.length <= MOST_KEYS_PRESIZED ? rows.length : 0));
  for (let at = 0; at < rows.length; at++) {
    const row = rows[at] as Row;
    let number = 0;
    for (const key in row) {
      if (key !== keys[number] || !hasOwn(row, key)) return undefined;
      (fields[number++] as unknown[])[at] = row[key];
    }
    if (number < keys.length) return undefined;
  }
  return { keys, fields, order: null };
}

export function variedFields(rows: readonly Row[]): Fields {
  const numbers = new Map<string, number>();
  const fields: unknown[][] = [];
  const order = listOf(0) as number[];
  for (const row of rows) {
    for (const key in row) {
      if (!hasOwn(row, key)) continue;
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
  return sortedByKey(numbers, fields, order);
}

/** So lists of the same kind of rows have the same keys, whichever row comes first, and share the code that builds them. */
function sortedByKey(numbers: ReadonlyMap<string, number>, fields: readonly unknown[][], order: number[]): Fields {
  const keys = [...numbers.keys()].sort();
  const renumbered = new Array<number>(keys.length + 1).fill(0);
  const sorted = keys.map((key, at) => {
    const number = numbers.get(key) as number;
    renumbered[number] = at + 1;
    return fields[number - 1] as unknown[];
  });
  for (let at = 0; at < order.length; at++) order[at] = renumbered[order[at] as number] as number;
  return { keys, fields: sorted, order };
}
