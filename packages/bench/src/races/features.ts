import type { Grid } from 'rekindle';
import { rate, sample } from '../measure.js';
import {
  isSumUpTo,
  Sum,
  SumAfterFailover,
  SumByMachine,
  SumBySubtasks,
  SumExactlyOnce,
  SumWithCheckpoints,
  SumWithSharedData,
} from '../tasks.js';
import type { Race, Row } from './race.js';

function summing(jobs: number, what: string, task: new () => object): Row {
  return {
    title: `${jobs.toLocaleString('en')} ${what}`,
    unit: 'jobs/s',
    targets: [],
    measure: async ({ grid }) =>
      rate(jobs, await sample(() => (grid as Grid).execute(task as typeof Sum, jobs), isSumUpTo(jobs))),
  };
}

const alone = (...rows: Row[]): Race => ({ contestants: ['Rekindle'], warmUps: 2, rows });

/** What has no like among the peers. `--baseline` gives these rows something to be compared with. */
export const FEATURES: Record<string, Race> = {
  features: alone(
    summing(200_000, 'plain jobs', Sum),
    summing(70_000, "jobs under the policy 'never'", SumExactlyOnce),
    summing(30_000, 'jobs as XState machines', SumByMachine),
    summing(70_000, 'jobs sharing 50 MB', SumWithSharedData),
  ),
  failover: alone(summing(10_000, 'jobs that each fail over', SumAfterFailover)),
  checkpoints: alone(summing(3000, 'jobs that save a checkpoint', SumWithCheckpoints)),
  subtasks: alone(summing(2000, 'jobs that each run a subtask', SumBySubtasks)),
};
