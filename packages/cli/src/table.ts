import Table from 'cli-table3';
import { inert } from './text.js';

const BORDERS = ['top', 'bottom'].flatMap((edge) => [edge, `${edge}-mid`, `${edge}-left`, `${edge}-right`]);
const RULES = ['left', 'left-mid', 'mid', 'mid-mid', 'right', 'right-mid'];
const chars = { ...Object.fromEntries([...BORDERS, ...RULES].map((name) => [name, ''])), middle: '  ' };

export type Columns<TRow> = Readonly<Record<string, (row: TRow) => string | number>>;

/** One line for each row and no borders, so that grep and awk can read it too. */
export function table<TRow>(rows: readonly TRow[], columns: Columns<TRow>): string {
  const style = { head: [], border: [], 'padding-left': 0, 'padding-right': 0 };
  const layout = new Table({ head: Object.keys(columns), chars, style });
  for (const row of rows) layout.push(Object.values(columns).map((cell) => inert(String(cell(row)))));
  return layout.toString().replace(/ +$/gm, '');
}
