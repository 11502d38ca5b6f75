import { strictEqual } from 'node:assert';
import { randomUUID } from 'node:crypto';
import type { Stage } from '../commands.js';
import { WORKERS } from '../contestants/contestant.js';
import { CONTESTANTS, type ContestantName } from '../contestants/index.js';
import { interleaved, rate, timed } from '../measure.js';
import { startChild } from '../processes.js';
import { numbers } from '../races/race.js';
import { work } from '../work.js';
import type { Scenario } from './stage.js';

/** Stores the tasks while no worker runs, and times the workers from when they serve. */
async function drainRate(stage: Stage, contestant: ContestantName, tasks: number): Promise<number> {
  const brokers = { ...stage, name: randomUUID() };
  const drained = await (await CONTESTANTS[contestant]()).store?.(brokers, numbers(tasks));
  const workers = Array.from({ length: WORKERS }, () => startChild());
  await Promise.all(workers.map((child, worker) => child.ask({ type: 'serve', contestant, brokers, worker })));
  const { ms, value } = await timed(async () => drained?.());
  strictEqual(value, work(tasks - 1));
  await Promise.all(workers.map((child) => child.kill()));
  return rate(tasks, [ms]);
}

export function backlog(tasks: number): Scenario {
  return async (stage) => {
    const [of, against] = ['Rekindle detached', 'BullMQ queue'] as const;
    const measurements = [of, against].map((contestant) => () => drainRate(stage, contestant, tasks));
    const [own = 0, peers = 0] = await interleaved(Math.min(stage.repeats, 3), measurements, 0);
    return [
      {
        title: `Draining ${tasks.toLocaleString('en')} stored tasks`,
        unit: 'tasks/s',
        figures: { [of]: own, [against]: peers },
        targets: [{ of, against, atLeast: 2 }],
      },
    ];
  };
}
