import type { Grid } from 'rekindle';
import type { Item } from '../work.js';

export interface Brokers {
  readonly nats: string;
  readonly redisPort: number;
  /** Keeps one contestant's subjects and queues apart from the others'. */
  readonly name: string;
}

export interface Client {
  /** Runs one job for each item, and gives their values in order. `bytesEach` is given for large items. */
  map(items: readonly Item[], bytesEach?: number): Promise<readonly unknown[]>;
  /** Runs one job. */
  call(item: Item): Promise<unknown>;
  /** What a value turns into on the way, if it does not keep its types. */
  readonly arrivesAs?: ((value: unknown) => unknown) | undefined;
  readonly grid?: Grid;
}

export interface Contestant {
  /** How it is tuned, for the report. */
  readonly settings: string;
  /** Resolves once worker number `worker`, 0 or 1, serves. One that starts its own workers has none. */
  serve?(brokers: Brokers, worker: number): Promise<unknown>;
  connect(brokers: Brokers): Promise<Client>;
  /** Stores a task for each item. Gives a function that waits until all have run, and gives the last one's value. */
  store?(brokers: Brokers, items: readonly Item[]): Promise<() => Promise<unknown>>;
}

export const WORKERS = 2;
export const POLL_MS = 20;

const CALLS_IN_FLIGHT = 1000;
const MIB_IN_FLIGHT = 16;
export const IN_FLIGHT = `${CALLS_IN_FLIGHT} calls or ${MIB_IN_FLIGHT} MiB in flight`;

/** For a contestant that only has calls. */
export function clientCalling(call: Client['call']): Client {
  const windowFor = (bytesEach: number) => Math.min(CALLS_IN_FLIGHT, Math.ceil((MIB_IN_FLIGHT * 2 ** 20) / bytesEach));
  return { call, map: (items, bytesEach = 1) => windowed(items, windowFor(bytesEach), call) };
}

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
