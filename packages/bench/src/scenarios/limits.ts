import { randomUUID } from 'node:crypto';
import { type Grid, startGrid, type TaskOptions } from 'rekindle';
import { timed } from '../measure.js';
import type { Result } from '../report.js';
import { Sleep } from '../tasks.js';
import { type Scenario, startFleet } from './stage.js';

const SECONDS = 4;

/** Without `per` it is a concurrency limit. */
interface Case {
  readonly jobs: number;
  readonly per?: number;
  readonly jobMs: number;
}

const CASES: readonly Case[] = [
  { jobs: 50, per: 1000, jobMs: 20 },
  { jobs: 5, per: 100, jobMs: 20 },
  { jobs: 1, per: 20, jobMs: 20 },
  { jobs: 2000, per: 1000, jobMs: 0 },
  { jobs: 8, jobMs: 50 },
  { jobs: 8, jobMs: 10 },
];

async function measure(origins: readonly Grid[], { jobs, per, jobMs }: Case): Promise<Result> {
  const key = randomUUID();
  const options: TaskOptions = per ? { rateLimit: { key, jobs, per } } : { concurrencyLimit: { key, jobs } };
  const allowed = (1000 * jobs) / (per ?? jobMs);
  // A rate limit lets its first jobs start at once, so those are run on top.
  const total = SECONDS * allowed + (per ? jobs : 0);
  const durations = new Array<number>(Math.ceil(total / origins.length)).fill(jobMs);
  const { ms } = await timed(() => Promise.all(origins.map((grid) => grid.map(Sleep, durations, options))));
  return {
    title: `${jobs} ${per ? `starts per ${per} ms` : 'at once'}, jobs of ${jobMs} ms`,
    unit: 'jobs/s',
    figures: { Rekindle: (1000 * SECONDS * allowed) / ms, Limit: allowed },
    targets: [{ of: 'Rekindle', against: 'Limit', atLeast: 0.9 }],
  };
}

/** How much of a limit two origins use between them. */
export const limits: Scenario = async (stage) => {
  const fleet = await startFleet(stage, { concurrency: 16 });
  const origins = [fleet.grid, await startGrid({ servers: stage.nats, grid: fleet.name })];
  await measure(origins, { jobs: 8, jobMs: 5 });
  const results: Result[] = [];
  for (const one of CASES) results.push(await measure(origins, one));
  await Promise.all([origins[1]?.stop(), fleet.stop()]);
  return results;
};
