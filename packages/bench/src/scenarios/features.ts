import { strictEqual } from 'node:assert';
import { execFile } from 'node:child_process';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { promisify } from 'node:util';
import { root } from '@rekindle/tooling';
import { TASKS } from '../contestants/rekindle.js';
import { interleaved, median, rate, sample } from '../measure.js';
import { Sum, SumAfterFailover, SumByMachine, SumWithCheckpoints, SumWithSharedData } from '../tasks.js';
import { isSumUpTo, type Scenario, startFleet } from './stage.js';

export const features: Scenario = async (stage) => {
  const { grid, stop } = await startFleet(stage);
  const runs: [name: string, jobs: number, run: (jobs: number) => Promise<number>][] = [
    ['70,000 plain jobs', 70_000, (jobs) => grid.execute(Sum, jobs)],
    ['30,000 jobs as XState machines', 30_000, (jobs) => grid.execute(SumByMachine, jobs)],
    ['70,000 jobs sharing 50 MB', 70_000, (jobs) => grid.execute(SumWithSharedData, jobs)],
    ['3,000 jobs that save a checkpoint', 3000, (jobs) => grid.execute(SumWithCheckpoints, jobs)],
    ['10,000 jobs that each fail over', 10_000, (jobs) => grid.execute(SumAfterFailover, jobs)],
  ];
  const measurements = runs.map(
    ([, jobs, run]) =>
      async () =>
        rate(jobs, await sample(() => run(jobs), isSumUpTo(jobs))),
  );
  const rates = await interleaved(stage.repeats, measurements);
  await stop();
  const figures = Object.fromEntries(runs.map(([name], at) => [name, rates[at] as number]));
  return [{ title: 'Other features', unit: 'jobs/s', figures, targets: [] }];
};

export const commandLine: Scenario = async ({ repeats }) => {
  const startToExit = (jobs: number) => async () => {
    const args = [join(root, 'dist/cli.js'), 'run', fileURLToPath(TASKS), 'Sum', '--input', String(jobs)];
    const run = () => promisify(execFile)(process.execPath, args);
    return median(await sample(run, ({ stdout }) => strictEqual(Number(stdout), (jobs * (jobs + 1)) / 2)));
  };
  const [one = 0, million = 0] = await interleaved(repeats, [startToExit(1), startToExit(1e6)]);
  const figures = { 'One job': one, '1,000,000 jobs': million };
  return [
    {
      title: 'rekindle run on the embedded grid, start to exit',
      unit: 'ms',
      figures,
      targets: [{ of: 'One job', atMost: 1000 }],
    },
  ];
};
