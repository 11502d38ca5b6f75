import type { Target } from '../report.js';
import { calls, fanOut, type Race } from './race.js';

const againstBullMq = (atLeast: number): Target[] =>
  ['Rekindle durable', 'Rekindle detached'].map((of) => ({ of, against: 'BullMQ queue', atLeast }));

export const DURABLE: Record<string, Race> = {
  'durable-fan-out': {
    contestants: ['Rekindle durable', 'BullMQ Flows'],
    rows: [
      {
        title: 'Durable fan-out of 20,000 jobs',
        unit: 'jobs/s',
        targets: [{ of: 'Rekindle durable', against: 'BullMQ Flows', atLeast: 5 }],
        measure: fanOut(20_000),
      },
    ],
  },
  'durable-tasks': {
    contestants: ['Rekindle durable', 'Rekindle detached', 'BullMQ queue'],
    warmUps: 2,
    rows: [
      {
        title: 'Durable one-job tasks, 50 in flight',
        unit: 'tasks/s',
        targets: againstBullMq(2),
        measure: calls(1000, 50),
      },
      {
        title: 'Durable one-job tasks, one at a time',
        unit: 'tasks/s',
        targets: againstBullMq(1),
        measure: calls(100, 1),
      },
    ],
  },
};
