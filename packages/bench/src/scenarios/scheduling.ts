import { deepStrictEqual } from 'node:assert';
import { WORKERS } from '../contestants/contestant.js';
import { interleaved, median, timed } from '../measure.js';
import { startChild } from '../processes.js';
import type { Result, Target } from '../report.js';
import { Block, Compute, isSumUpTo, Sleep, Sum } from '../tasks.js';
import { compute } from '../work.js';
import { type Scenario, startFleet } from './stage.js';

const NEAR_IDEAL: Target[] = [{ of: 'Rekindle', against: 'Ideal', by: 'difference', atMost: 300 }];

/** The time that jobs take if each goes, in order and at no cost, to the first slot that is free. */
function greedyMs(durations: readonly number[], slots: number): number {
  const freeAt = new Array<number>(slots).fill(0);
  for (const ms of durations) {
    const first = Math.min(...freeAt);
    freeAt[freeAt.indexOf(first)] = first + ms;
  }
  return Math.max(...freeAt);
}

async function msToRun(run: () => Promise<readonly number[]>, expected: readonly number[]): Promise<number> {
  const { ms, value } = await timed(run);
  deepStrictEqual(value, expected);
  return ms;
}

export const killed: Scenario = async (stage) => {
  const JOB_MS = 100;
  const KILL_AT = 450;
  const durations = new Array<number>(20).fill(JOB_MS);
  const times: number[] = [];
  for (let repeat = 0; repeat < stage.repeats; repeat++) {
    const { grid, workers, stop } = await startFleet(stage, { executors: 1 });
    await grid.execute(Sleep, durations.slice(0, 4));
    setTimeout(() => workers[0]?.kill(), KILL_AT);
    times.push(await msToRun(() => grid.execute(Sleep, durations), durations));
    await stop();
  }
  // The survivor never rests, and runs all but the jobs that the other finished.
  const ideal = (durations.length - Math.floor(KILL_AT / JOB_MS)) * JOB_MS;
  return [
    {
      title: 'kill -9 of one of two nodes, mid-task',
      unit: 'ms',
      figures: { Rekindle: median(times), Ideal: ideal },
      targets: NEAR_IDEAL,
    },
  ];
};

/** The ideal is the same task on a grid that has had one node all along, which a kill should not be slower than. */
export const killedAmongTinyJobs: Scenario = async (stage) => {
  const JOBS = 200_000;
  const KILL_AT = 40;
  const moved: number[] = [];
  const msToSum = (isKilledMidTask: boolean) => async () => {
    const { grid, workers, stop } = await startFleet(stage);
    await grid.execute(Sum, 5 * JOBS);
    const left = new Promise((resolve) => grid.on('node.left', resolve));
    setTimeout(() => workers[0]?.kill(), KILL_AT);
    if (!isKilledMidTask) await left;
    const task = grid.submit(Sum, JOBS);
    const { ms, value } = await timed(() => task.result);
    isSumUpTo(JOBS)(value);
    if (isKilledMidTask) moved.push(task.progress.moves);
    await stop();
    return ms;
  };
  const [own = 0, ideal = 0] = await interleaved(stage.repeats, [msToSum(true), msToSum(false)], 0);
  return [
    {
      title: `kill -9 of a node that holds ${median(moved).toLocaleString('en')} tiny jobs`,
      unit: 'ms',
      figures: { Rekindle: own, Ideal: ideal },
      targets: NEAR_IDEAL,
    },
  ];
};

export const cpuBound: Scenario = async (stage) => {
  const JOBS = 160;
  const TRIAL = 100_000_000;
  compute(TRIAL);
  const rounds = Math.round((TRIAL * 50) / (await timed(async () => compute(TRIAL))).ms);
  const jobs = new Array<number>(JOBS).fill(rounds);
  const expected = new Array<number>(JOBS).fill(compute(rounds));
  const { grid, stop } = await startFleet(stage);
  const children = Array.from({ length: WORKERS }, () => startChild());
  const bare = async (): Promise<number[]> => {
    const values: number[] = [];
    let taken = 0;
    const feed = async (child: (typeof children)[number]): Promise<void> => {
      while (taken++ < JOBS) values.push(await child.ask({ type: 'compute', rounds }));
    };
    await Promise.all(children.map(feed));
    return values;
  };
  const jobsPerSecond = (run: () => Promise<number[]>) => async () => (JOBS * 1000) / (await msToRun(run, expected));
  const [own = 0, ideal = 0] = await interleaved(
    stage.repeats,
    [() => grid.execute(Compute, jobs), bare].map(jobsPerSecond),
  );
  await Promise.all([stop(), ...children.map((child) => child.kill())]);
  const targets = [{ of: 'Rekindle', against: 'Child processes', atLeast: 0.95 }];
  return [
    { title: 'CPU-bound jobs of 50 ms', unit: 'jobs/s', figures: { Rekindle: own, 'Child processes': ideal }, targets },
  ];
};

export const skewed: Scenario = async (stage) => {
  const SPREAD = 48;
  // Evenly spread on a log scale, in a fixed scrambled order.
  const spread = Array.from({ length: SPREAD }, (_, at) => Math.round(2000 ** (((at * 29) % SPREAD) / (SPREAD - 1))));
  const tinyThenLong = [...new Array<number>(5000).fill(0), ...new Array<number>(16).fill(500)];
  const shapes = { 'Skewed jobs, 1 ms to 2 s': spread, '5,000 tiny jobs, then 16 of 500 ms': tinyThenLong };
  const { grid, stop } = await startFleet(stage);
  const slots = grid.admin.nodes().reduce((sum, node) => sum + node.slots, 0);
  const results: Result[] = [];
  for (const [title, durations] of Object.entries(shapes)) {
    const [own = 0] = await interleaved(stage.repeats, [
      () => msToRun(() => grid.execute(Block, durations), durations),
    ]);
    const figures = { Rekindle: own, Greedy: greedyMs(durations, slots) };
    results.push({ title, unit: 'ms', figures, targets: [{ of: 'Rekindle', against: 'Greedy', atMost: 1.1 }] });
  }
  await stop();
  return results;
};
