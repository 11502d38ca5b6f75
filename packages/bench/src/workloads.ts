import { randomUUID } from 'node:crypto';
import { startNatsServer } from '@rekindle/tooling';
import type { Stage } from './commands.js';
import { WORKERS } from './contestants/contestant.js';
import type { ContestantName } from './contestants/index.js';
import { interleaved } from './measure.js';
import { type Child, startChild, startRedis } from './processes.js';
import { RACES } from './races/index.js';
import type { Race } from './races/race.js';
import { baselineOf, type Result } from './report.js';
import { SCENARIOS } from './scenarios/index.js';

export const WORKLOADS = [...Object.keys(RACES), ...Object.keys(SCENARIOS)];

export interface Options {
  readonly repeats: number;
  /** Leaves the other contestants out. */
  readonly only?: readonly ContestantName[];
  /** The folder of a copy of the benchmark that runs another build. */
  readonly baseline?: string;
}

interface Entrant {
  readonly label: string;
  readonly origin: Child;
  readonly workers: readonly Child[];
}

/** How each contestant that has run was tuned. */
export const settingsUsed = new Map<ContestantName, string>();

async function enter(contestant: ContestantName, stage: Stage, baseline?: string): Promise<Entrant> {
  const brokers = { ...stage, name: randomUUID() };
  const origin = startChild(baseline);
  const workers = Array.from({ length: WORKERS }, () => startChild(baseline));
  await Promise.all(workers.map((child, worker) => child.ask({ type: 'serve', contestant, brokers, worker })));
  settingsUsed.set(contestant, await origin.ask({ type: 'connect', contestant, brokers }));
  return { label: baseline ? baselineOf(contestant) : contestant, origin, workers };
}

const contestantsIn = ({ contestants }: Race, { only }: Options): ContestantName[] =>
  contestants.filter((contestant) => only?.includes(contestant) ?? true);

async function* runRace(name: string, race: Race, stage: Stage, options: Options): AsyncIterable<Result> {
  const entrants = await Promise.all(
    contestantsIn(race, options).flatMap((contestant) => [
      enter(contestant, stage),
      ...(options.baseline && contestant.startsWith('Rekindle') ? [enter(contestant, stage, options.baseline)] : []),
    ]),
  );
  for (const [row, { title, unit, targets }] of race.rows.entries()) {
    const measure = (origin: Child) => () => origin.ask<number>({ type: 'race', race: name, row });
    const medians = await interleaved(
      stage.repeats,
      entrants.map(({ origin }) => measure(origin)),
      race.warmUps,
    );
    const figures = Object.fromEntries(entrants.map(({ label }, at) => [label, medians[at] as number]));
    yield { title, unit, targets, figures };
  }
  await Promise.all(entrants.flatMap(({ origin, workers }) => [origin, ...workers].map((child) => child.kill())));
}

async function* runScenario(scenario: string, stage: Stage, { baseline }: Options): AsyncIterable<Result> {
  const runIn = (folder?: string): Promise<Result[]> => {
    const child = startChild(folder);
    return child.ask<Result[]>({ type: 'scenario', scenario, stage }).finally(() => child.kill());
  };
  const results = await runIn();
  const earlier = baseline ? await runIn(baseline) : [];
  for (const [at, result] of results.entries()) {
    const added = Object.entries(earlier[at]?.figures ?? {}).map(([name, figure]) => [baselineOf(name), figure]);
    yield { ...result, figures: { ...result.figures, ...Object.fromEntries(added) } };
  }
}

/** Runs a workload on brokers of its own. Redis persists for those whose names start with `durable`. */
export async function* runWorkload(name: string, options: Options): AsyncIterable<Result> {
  const race = RACES[name];
  const isDurable = name.startsWith('durable');
  const usesRedis = race ? contestantsIn(race, options).some((each) => each.startsWith('BullMQ')) : isDurable;
  const redis = usesRedis ? await startRedis(isDurable) : undefined;
  const server = await startNatsServer();
  const stage = { nats: server.url, redisPort: redis?.port ?? 0, repeats: options.repeats };
  try {
    yield* race ? runRace(name, race, stage, options) : runScenario(name, stage, options);
  } finally {
    await Promise.all([server.stop(), redis?.stop()]);
  }
}
