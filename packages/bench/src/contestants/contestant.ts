import type { Item } from '../work.js';

export interface Brokers {
  readonly nats: string;
  readonly redisPort: number;
}

/** Runs one job for each item, and gives their values in order. */
export type Client = (items: readonly Item[]) => Promise<readonly unknown[]>;

export interface Contestant {
  /** How it is tuned, for the report. */
  readonly settings: string;
  /** Resolves once worker number `worker`, 0 or 1, serves. */
  serve(brokers: Brokers, worker: number): Promise<unknown>;
  connect(brokers: Brokers): Promise<Client>;
}

export const WORKERS = 2;

/** Maps `items` through `call`, with at most `window` calls in flight. */
export async function windowed<TItem, TValue>(
  items: readonly TItem[],
  window: number,
  call: (item: TItem) => Promise<TValue>,
): Promise<TValue[]> {
  const values = new Array<TValue>(items.length);
  let next = 0;
  const lane = async (): Promise<void> => {
    for (let at = next++; at < items.length; at = next++) values[at] = await call(items[at] as TItem);
  };
  await Promise.all(Array.from({ length: Math.min(window, items.length) }, lane));
  return values;
}
