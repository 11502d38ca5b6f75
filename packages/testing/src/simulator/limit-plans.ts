import type { Dice } from './dice.js';
import type { Scenario } from './scenario.js';

/** With more, taking turns with an endless task over slow links can outlast the time that tasks get to end. */
const MOST_JOBS_PER_PERMIT = 20;

/** Gives one scenario in four limits. */
export function withLimits(scenario: Scenario, dice: Dice): Scenario {
  if (!dice.chance(0.25)) return scenario;
  const kinds = dice.pick(['rate', 'concurrency', 'concurrency', 'both']);
  const rate = {
    key: dice.pick(['api', 'other']),
    ...dice.pick([
      { jobs: 1, per: 15 },
      { jobs: 3, per: 50 },
      { jobs: 8, per: 200 },
      { jobs: 30, per: 900 },
    ]),
  };
  const rateLimit = kinds === 'concurrency' ? undefined : rate;
  const concurrencyLimit = kinds === 'rate' ? undefined : { key: 'api', jobs: dice.pick([1, 2, 3]) };
  const tasks = scenario.tasks.map((task) => ({
    ...task,
    options: {
      ...task.options,
      rateLimit: dice.sometimes(0.9, rateLimit),
      concurrencyLimit: dice.sometimes(0.9, concurrencyLimit),
    },
  }));
  const permits = Math.min(
    rateLimit?.jobs ?? Number.POSITIVE_INFINITY,
    concurrencyLimit?.jobs ?? Number.POSITIVE_INFINITY,
  );
  const isSmall = tasks.flatMap(({ jobs }) => jobs).length <= MOST_JOBS_PER_PERMIT * permits;
  const endlessJobMs = dice.sometimes(isSmall ? 0.5 : 0, 3, 20, 60);
  const clockSkews = dice.several(2, 4, () => dice.pick([0, 7, 300, 60_000]));
  return { ...scenario, tasks, limits: { rateLimit, concurrencyLimit, endlessJobMs, clockSkews } };
}
