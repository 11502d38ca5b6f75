import { deepStrictEqual } from 'node:assert';
import { windowed } from '../contestants/contestant.js';
import { median, rate, sample } from '../measure.js';
import type { Target } from '../report.js';
import { work } from '../work.js';
import { calls, fanOut, numbers, type Race, timesOf } from './race.js';

const twiceMoleculer: Target = { of: 'Rekindle', against: 'Moleculer', atLeast: 2 };

export const SMALL_JOBS: Record<string, Race> = {
  'fan-out': {
    contestants: ['Rekindle', 'Moleculer', 'BullMQ queue', 'Bare NATS'],
    warmUps: 2,
    rows: [
      { title: 'Fan-out of 20,000 trivial jobs', unit: 'jobs/s', targets: [twiceMoleculer], measure: fanOut(20_000) },
    ],
  },
  'large-fan-out': {
    contestants: ['Rekindle', 'Moleculer', 'Bare NATS'],
    rows: [
      { title: 'Fan-out of 500,000 trivial jobs', unit: 'jobs/s', targets: [twiceMoleculer], measure: fanOut(500_000) },
    ],
  },
  objects: {
    contestants: ['Rekindle', 'Moleculer', 'Bare NATS'],
    rows: [
      {
        title: 'Fan-out of 30,000 jobs that take and return objects',
        unit: 'jobs/s',
        targets: [{ of: 'Rekindle', against: 'Moleculer' }],
        measure: fanOut(30_000, (id) => ({ id, customer: `customer ${id}`, price: id / 4, quantity: 3 })),
      },
    ],
  },
  'small-tasks': {
    contestants: ['Rekindle', 'Moleculer', 'BullMQ queue', 'BullMQ Flows', 'Bare NATS'],
    warmUps: 3,
    rows: [
      {
        title: '10-job tasks, 50 in flight',
        unit: 'tasks/s',
        targets: [twiceMoleculer],
        async measure(client) {
          const tasks = numbers(2000).map((task) => numbers(10).map((item) => item + task));
          const expected = tasks.map((items) => items.map(work));
          const run = () => windowed(tasks, 50, (items) => client.map(items));
          return rate(tasks.length, await sample(run, (values) => deepStrictEqual(values, expected)));
        },
      },
    ],
  },
  call: {
    contestants: ['Rekindle', 'Moleculer', 'Bare NATS', 'Rekindle embedded', 'Piscina'],
    warmUps: 3,
    rows: [
      {
        title: 'One-job tasks, 200 in flight',
        unit: 'tasks/s',
        targets: [twiceMoleculer, { of: 'Rekindle embedded', against: 'Piscina' }],
        measure: calls(10_000, 200),
      },
    ],
  },
  'round-trip': {
    contestants: ['Rekindle', 'Rekindle inline', 'Moleculer', 'BullMQ queue', 'BullMQ Flows', 'Bare NATS'],
    warmUps: 6,
    rows: [
      {
        title: "One job's round trip, p50",
        unit: 'ms',
        targets: [
          { of: 'Rekindle', against: 'BullMQ queue', atMost: 1 },
          { of: 'Rekindle inline', against: 'Moleculer', atMost: 1 },
        ],
        measure: async (client) => median(await timesOf([7], async () => [await client.call(7)])),
      },
    ],
  },
};
