/*
 * V8 builds objects several times faster in code that names their keys. So code is compiled for each list of keys that
 * has had many rows. Keys enter it only as quoted strings.
 */

const SHAPES_KEPT = 512;
/** Compiling takes about as long as building this many rows without it. */
const ROWS_BEFORE_COMPILING = 256;
const LONGEST_KEPT_KEYS = 4096;
const MOST_COMPILED_KEYS = 128;

type Fields = readonly (readonly unknown[])[];
type Row = Record<string, unknown>;

interface Builders {
  /** For rows that all have every key, in order. */
  alikeRows(fields: Fields, count: number): Row[];
  /** `order` has each row's keys by their numbers from 1, and then a 0. */
  variedRows(fields: Fields, order: readonly number[]): Row[];
}

function interpreted(keys: readonly string[]): Builders {
  return {
    alikeRows: (fields, count) =>
      Array.from({ length: count }, (_, at) => {
        const row: Row = {};
        for (let number = 0; number < keys.length; number++) row[keys[number] as string] = fields[number]?.[at];
        return row;
      }),
    variedRows(fields, order) {
      const taken = fields.map(() => 0);
      const rows: Row[] = [];
      let row: Row = {};
      for (const number of order) {
        if (number > 0) row[keys[number - 1] as string] = fields[number - 1]?.[(taken[number - 1] as number)++];
        else {
          rows.push(row);
          row = {};
        }
      }
      return rows;
    },
  };
}

function compiled(keys: readonly string[]): Builders | undefined {
  const each = (code: (key: string, number: number) => string): string =>
    keys.map((key, number) => code(JSON.stringify(String(key)), number)).join('');
  const start = `${each((_, n) => `const field${n} = fields[${n}];`)} const rows = [];`;
  const source = `return {
    alikeRows(fields, count) {
      ${start}
      for (let at = 0; at < count; at++) rows.push({ ${each((key, n) => `${key}: field${n}[at],`)} });
      return rows;
    },
    variedRows(fields, order) {
      ${start} ${each((_, n) => `let taken${n} = 0;`)}
      for (let at = 0, row = {}; at < order.length; at++) {
        switch (order[at]) {
          ${each((key, n) => `case ${n + 1}: row[${key}] = field${n}[taken${n}++]; break;`)}
          default: rows.push(row); row = {};
        }
      }
      return rows;
    },
  };`;
  try {
    return new Function(source)();
  } catch {
    // Node was started with --disallow-code-generation-from-strings.
    return undefined;
  }
}

interface Shape {
  readonly keys: readonly string[];
  builders: Builders;
  rowsBuilt: number;
}

const shapes = new Map<string, Shape>();

/** For building `count` rows with these keys. */
export function buildersFor(keysAsJson: string, count: number): Builders {
  let shape = shapes.get(keysAsJson);
  if (!shape) {
    if (shapes.size === SHAPES_KEPT) shapes.clear();
    const keys: string[] = JSON.parse(keysAsJson);
    shape = { keys, builders: interpreted(keys), rowsBuilt: 0 };
    if (keysAsJson.length <= LONGEST_KEPT_KEYS) shapes.set(keysAsJson, shape);
  }
  const turnsCommon = shape.rowsBuilt < ROWS_BEFORE_COMPILING && shape.rowsBuilt + count >= ROWS_BEFORE_COMPILING;
  if (turnsCommon && shape.keys.length <= MOST_COMPILED_KEYS) shape.builders = compiled(shape.keys) ?? shape.builders;
  shape.rowsBuilt += count;
  return shape.builders;
}
