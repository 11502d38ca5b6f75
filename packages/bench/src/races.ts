import { deepStrictEqual } from 'node:assert';
import { type Client, windowed } from './contestants/contestant.js';
import type { ContestantName } from './contestants/index.js';
import { median, rate, sample } from './measure.js';
import type { Target } from './report.js';
import { type Item, work } from './work.js';

/** One workload that several contestants run in turns. */
export interface Race {
  readonly title: string;
  readonly unit: string;
  readonly contestants: readonly ContestantName[];
  readonly targets: readonly Target[];
  /** Samples that each contestant discards. Code that runs once a task takes thousands of them to be compiled. */
  readonly warmUps?: number;
  /** Runs in the contestant's origin process, for a second or more. */
  measure(client: Client): Promise<number>;
}

const numbers = (count: number): number[] => Array.from({ length: count }, (_, item) => item);

function runAll(client: Client, items: readonly Item[]): Promise<number[]> {
  const expected = items.map(work);
  return sample(
    () => client(items),
    (values) => deepStrictEqual(values, expected),
  );
}

const fanOut = (items: () => readonly Item[]) => async (client: Client) => {
  const made = items();
  return rate(made.length, await runAll(client, made));
};

const twiceMoleculer: Target = { of: 'Rekindle', against: 'Moleculer', atLeast: 2 };

function payloads(megabytes: number, count: number): Race {
  const array = (seed: number): Float64Array => new Float64Array((megabytes * 1e6) / 8).map((_, at) => at + seed);
  return {
    title: `${megabytes} MB typed arrays, there and back`,
    unit: 'MB/s',
    contestants: ['Rekindle', 'Bare NATS'],
    targets: [{ of: 'Rekindle', against: 'Bare NATS', atLeast: 0.5 }],
    measure: async (client) => megabytes * (await fanOut(() => numbers(count).map(array))(client)),
  };
}

export const RACES: Record<string, Race> = {
  'fan-out': {
    title: 'Fan-out of 20,000 trivial jobs',
    unit: 'jobs/s',
    contestants: ['Rekindle', 'Moleculer', 'BullMQ queue', 'Bare NATS'],
    targets: [twiceMoleculer],
    measure: fanOut(() => numbers(20_000)),
  },
  'large-fan-out': {
    title: 'Fan-out of 500,000 trivial jobs',
    unit: 'jobs/s',
    contestants: ['Rekindle', 'Moleculer', 'Bare NATS'],
    targets: [twiceMoleculer],
    measure: fanOut(() => numbers(500_000)),
  },
  objects: {
    title: 'Fan-out of 30,000 jobs that take and return objects',
    unit: 'jobs/s',
    contestants: ['Rekindle', 'Moleculer', 'Bare NATS'],
    targets: [{ of: 'Rekindle', against: 'Moleculer' }],
    measure: fanOut(() =>
      numbers(30_000).map((id) => ({ id, customer: `customer ${id}`, price: id / 4, quantity: 3 })),
    ),
  },
  'small-tasks': {
    title: '10-job tasks, 50 in flight',
    unit: 'tasks/s',
    warmUps: 3,
    contestants: ['Rekindle', 'Moleculer', 'BullMQ queue', 'BullMQ Flows', 'Bare NATS'],
    targets: [twiceMoleculer],
    async measure(client) {
      const tasks = numbers(2000).map((task) => numbers(10).map((item) => item + task));
      const expected = tasks.map((items) => items.map(work));
      return rate(
        tasks.length,
        await sample(
          () => windowed(tasks, 50, client),
          (values) => deepStrictEqual(values, expected),
        ),
      );
    },
  },
  'round-trip': {
    title: "One job's round trip, p50",
    unit: 'ms',
    warmUps: 6,
    contestants: ['Rekindle', 'Rekindle inline', 'Moleculer', 'BullMQ queue', 'BullMQ Flows', 'Bare NATS'],
    targets: [
      { of: 'Rekindle', against: 'BullMQ queue', atMost: 1 },
      { of: 'Rekindle inline', against: 'Moleculer', atMost: 1 },
    ],
    measure: async (client) => median(await runAll(client, [7])),
  },
  durable: {
    title: 'Durable fan-out of 20,000 jobs',
    unit: 'jobs/s',
    contestants: ['Rekindle durable', 'BullMQ Flows'],
    targets: [{ of: 'Rekindle durable', against: 'BullMQ Flows', atLeast: 5 }],
    measure: fanOut(() => numbers(20_000)),
  },
  'payload-1': payloads(1, 64),
  'payload-50': payloads(50, 4),
};
