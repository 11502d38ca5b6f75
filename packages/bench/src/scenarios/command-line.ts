import { strictEqual } from 'node:assert';
import { execFile } from 'node:child_process';
import { fileURLToPath } from 'node:url';
import { promisify } from 'node:util';
import { TASKS } from '../contestants/rekindle.js';
import { interleaved, median, sample } from '../measure.js';
import type { Scenario } from './stage.js';

const CLI = fileURLToPath(new URL('cli.js', import.meta.resolve('rekindle')));

export const commandLine: Scenario = async ({ repeats }) => {
  const startToExit = (jobs: number) => async () => {
    const args = [CLI, 'run', fileURLToPath(TASKS), 'Sum', '--input', String(jobs)];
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
