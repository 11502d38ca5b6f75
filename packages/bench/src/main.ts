import { execFileSync } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { availableParallelism, cpus } from 'node:os';
import { join } from 'node:path';
import { findNatsServer, root, startNatsServer } from '@rekindle/tooling';
import { Argument, InvalidArgumentError, program } from 'commander';
import { type Brokers, WORKERS } from './contestants/contestant.js';
import type { ContestantName } from './contestants/index.js';
import { interleaved } from './measure.js';
import { type Child, startChild, startRedis } from './processes.js';
import { RACES, type Race } from './races.js';
import { chart, type Result, table } from './report.js';
import { SCENARIOS } from './scenarios/index.js';

const ALL = [...Object.keys(RACES), ...Object.keys(SCENARIOS)];
const settings = new Map<ContestantName, string>();

async function enter(contestant: ContestantName, brokers: Brokers): Promise<[origin: Child, ...workers: Child[]]> {
  const origin = startChild();
  const workers = Array.from({ length: WORKERS }, startChild);
  await Promise.all(workers.map((child, worker) => child.ask({ type: 'serve', contestant, brokers, worker })));
  settings.set(contestant, await origin.ask({ type: 'connect', contestant, brokers }));
  return [origin, ...workers];
}

async function runRace(
  race: string,
  { contestants, warmUps, ...about }: Race,
  brokers: Brokers,
  repeats: number,
): Promise<Result[]> {
  const teams = await Promise.all(contestants.map((contestant) => enter(contestant, brokers)));
  const medians = await interleaved(
    repeats,
    teams.map(
      ([origin]) =>
        () =>
          origin.ask<number>({ type: 'race', race }),
    ),
    warmUps,
  );
  await Promise.all(teams.flat().map((child) => child.kill()));
  return [{ ...about, figures: Object.fromEntries(contestants.map((name, at) => [name, medians[at] as number])) }];
}

async function runScenario(scenario: string, nats: string, repeats: number): Promise<Result[]> {
  const child = startChild();
  return child.ask<Result[]>({ type: 'scenario', scenario, stage: { nats, repeats } }).finally(() => child.kill());
}

function describeSetUp(usesRedis: boolean): string {
  const installed = (name: string, folder: string): string =>
    `${name} ${JSON.parse(readFileSync(join(root, folder, 'node_modules', name, 'package.json'), 'utf8')).version}`;
  const versionOf = (binary: string): string =>
    /\d+\.\d+\.\d+/.exec(execFileSync(binary, ['--version'], { encoding: 'utf8' }))?.[0] ?? '?';
  return [
    `${availableParallelism()} cores of ${cpus()[0]?.model}`,
    `Node ${process.versions.node}`,
    `nats-server ${versionOf(findNatsServer())}`,
    ...(usesRedis ? [`redis-server ${versionOf('redis-server')}`] : []),
    ...['moleculer', 'bullmq'].map((name) => installed(name, 'packages/bench')),
    ...['nats', 'xstate'].map((name) => installed(name, '.')),
  ].join(', ');
}

async function bench(workloads: readonly string[], { repeats }: { repeats: number }): Promise<void> {
  const usesRedis = workloads.some((name) =>
    RACES[name]?.contestants.some((contestant) => contestant.startsWith('BullMQ')),
  );
  const redisPort = usesRedis ? await startRedis() : 0;
  console.log(`${describeSetUp(usesRedis)}\nMedians of ${repeats} interleaved repeats, after a warm-up.\n`);
  const results: Result[] = [];
  for (const name of workloads) {
    const server = await startNatsServer();
    const race = RACES[name];
    const run = race
      ? runRace(name, race, { nats: server.url, redisPort }, repeats)
      : runScenario(name, server.url, repeats);
    for (const result of await run.finally(() => server.stop())) {
      results.push(result);
      console.log(chart(result));
    }
  }
  console.log(`${table(results)}\n`);
  for (const [contestant, tuning] of settings) console.log(`${contestant}: ${tuning}`);
}

function parseRepeats(text: string): number {
  if (!/^[1-9]\d?$/.test(text)) throw new InvalidArgumentError('Give a whole number from 1 to 99.');
  return Number(text);
}

process.on('SIGINT', () => process.exit(130));
await program
  .name('npm run bench --')
  .description('Measures Rekindle beside its peers, on loopback.')
  .addArgument(new Argument('[workloads...]').choices(ALL).default(ALL, 'all'))
  .option('--repeats <count>', 'samples of each figure', parseRepeats, 5)
  .action(bench)
  .parseAsync();
process.exit();
