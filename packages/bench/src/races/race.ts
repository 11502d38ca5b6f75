import { deepStrictEqual } from 'node:assert';
import { type Client, windowed } from '../contestants/contestant.js';
import type { ContestantName } from '../contestants/index.js';
import { rate, sample } from '../measure.js';
import type { Result } from '../report.js';
import { type Item, work } from '../work.js';

/** One row of the report. */
export interface Row extends Omit<Result, 'figures'> {
  /** Runs in the contestant's origin process, for a second or more. */
  measure(client: Client): Promise<number>;
}

/** Rows that several contestants run in turns. Each keeps its processes from one row to the next. */
export interface Race {
  readonly contestants: readonly ContestantName[];
  readonly rows: readonly Row[];
  /** Samples that each contestant discards. Code that runs once a task takes thousands of them to be compiled. */
  readonly warmUps?: number;
}

export const numbers = (count: number): number[] => Array.from({ length: count }, (_, item) => item);

/** The times of runs of `run`, which must give each item's value. */
export function timesOf(items: readonly Item[], run: () => Promise<readonly unknown[]>): Promise<number[]> {
  const expected = items.map(work);
  return sample(run, (values) => deepStrictEqual(values, expected));
}

/** Calls a second, each a task of one job. */
export function calls(count: number, inFlight: number): Row['measure'] {
  const items = numbers(count);
  return async (client) => rate(count, await timesOf(items, () => windowed(items, inFlight, client.call)));
}

/** Jobs a second, in one task. */
export function fanOut(count: number, itemAt: (at: number) => Item = (at) => at): Row['measure'] {
  return async (client) => {
    const items = numbers(count).map(itemAt);
    return rate(count, await timesOf(items, () => client.map(items)));
  };
}
