import { setTimeout as sleep } from 'node:timers/promises';
import { connect } from 'nats';
import type { Stage } from '../commands.js';
import { windowed } from '../contestants/contestant.js';
import { interleaved, rate, sample, timed } from '../measure.js';
import { isSumUpTo, Sum } from '../tasks.js';
import { type Fleet, type Scenario, startFleet } from './stage.js';

const microsecondsEach = (jobs: number, times: readonly number[]): number => 1e6 / rate(jobs, times);

function costOfSum({ grid }: Fleet, jobs: number): () => Promise<number> {
  return async () => microsecondsEach(jobs, await sample(() => grid.execute(Sum, jobs), isSumUpTo(jobs)));
}

export const tenMillion: Scenario = async (stage) => {
  const fleet = await startFleet(stage);
  const [small = 0, large = 0] = await interleaved(Math.min(stage.repeats, 2), [
    costOfSum(fleet, 1e6),
    costOfSum(fleet, 1e7),
  ]);
  await fleet.stop();
  const peak = (process.resourceUsage().maxRSS * 1024) / 1e6;
  const figures = { '10,000,000': large, '1,000,000': small };
  return [
    {
      title: 'Jobs with fold',
      unit: 'µs a job',
      figures,
      targets: [{ of: '10,000,000', against: '1,000,000', atMost: 1.2 }],
    },
    {
      title: '10,000,000 jobs with fold',
      unit: 'MB',
      figures: { "Origin's peak RSS": peak },
      targets: [{ of: "Origin's peak RSS", atMost: 200 }],
    },
  ];
};

export const manyTasks: Scenario = async (stage) => {
  const JOBS = 10;
  const tasks = new Array<number>(10_000).fill(JOBS);
  const { grid, stop } = await startFleet(stage);
  const cost = (atOnce: number) => async () => {
    const run = (): Promise<number[]> => windowed(tasks, atOnce, (jobs) => grid.execute(Sum, jobs));
    return microsecondsEach(tasks.length * JOBS, await sample(run, (sums) => sums.forEach(isSumUpTo(JOBS))));
  };
  const [many = 0, few = 0] = await interleaved(stage.repeats, [cost(tasks.length), cost(50)]);
  await stop();
  const targets = [{ of: '10,000', against: '50', atMost: 2 }];
  return [{ title: '10-job tasks at once', unit: 'µs a job', figures: { '50': few, '10,000': many }, targets }];
};

async function idleMessagesPerNode({ nats }: Stage, { grid, name }: Fleet): Promise<number> {
  const listener = await connect({ servers: nats });
  const subscription = listener.subscribe(`rekindle.${name}.>`, { callback: () => {} });
  const { ms } = await timed(() => sleep(5000));
  const messages = subscription.getReceived();
  await listener.close();
  return rate(messages, [ms]) / grid.nodes().length;
}

/** The nodes are real, each with its own connection, but inline and a hundred to a process. */
export const manyNodes: Scenario = async (stage) => {
  const [large, small] = [
    await startFleet(stage, { isolation: 'inline' }, 100),
    await startFleet(stage, { isolation: 'inline' }),
  ];
  const idle = {
    '200 nodes': await idleMessagesPerNode(stage, large),
    '2 nodes': await idleMessagesPerNode(stage, small),
  };
  const [many = 0, few = 0] = await interleaved(stage.repeats, [costOfSum(large, 500_000), costOfSum(small, 500_000)]);
  await Promise.all([large.stop(), small.stop()]);
  const compared = { of: '200 nodes', against: '2 nodes' };
  return [
    {
      title: 'Fan-out over many nodes',
      unit: 'µs a job',
      figures: { '200 nodes': many, '2 nodes': few },
      targets: [{ ...compared, atMost: 2 }],
    },
    { title: 'Idle traffic', unit: 'messages/s a node', figures: idle, targets: [{ ...compared, atMost: 1 }] },
  ];
};
