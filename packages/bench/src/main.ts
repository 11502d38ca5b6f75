import { execFileSync } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { availableParallelism, cpus } from 'node:os';
import { join, resolve } from 'node:path';
import { findNatsServer, findOnPath, root } from '@rekindle/tooling';
import { Argument, InvalidArgumentError, Option, program } from 'commander';
import { copyFor } from './baseline.js';
import { CONTESTANTS } from './contestants/index.js';
import { chart, type Result, table } from './report.js';
import { type Options, runWorkload, settingsUsed, WORKLOADS } from './workloads.js';

function describeSetUp(): string {
  const installed = (name: string, folder: string): string =>
    `${name} ${JSON.parse(readFileSync(join(root, folder, 'node_modules', name, 'package.json'), 'utf8')).version}`;
  const versionOf = (binary: string): string =>
    /\d+\.\d+\.\d+/.exec(execFileSync(binary, ['--version'], { encoding: 'utf8' }))?.[0] ?? '?';
  return [
    `${availableParallelism()} cores of ${cpus()[0]?.model}`,
    `Node ${process.versions.node}`,
    `nats-server ${versionOf(findNatsServer())}`,
    ...(findOnPath('redis-server') ? [`redis-server ${versionOf('redis-server')}`] : []),
    ...['moleculer', 'bullmq', 'piscina'].map((name) => installed(name, 'packages/bench')),
    ...['nats', 'xstate'].map((name) => installed(name, '.')),
  ].join(', ');
}

async function bench(workloads: readonly string[], options: Options): Promise<void> {
  console.log(`${describeSetUp()}\nMedians of ${options.repeats} interleaved repeats, after a warm-up.\n`);
  const results: Result[] = [];
  for (const name of workloads) {
    for await (const result of runWorkload(name, options)) {
      results.push(result);
      console.log(chart(result));
    }
  }
  console.log(`${table(results)}\n`);
  for (const [contestant, tuning] of settingsUsed) console.log(`${contestant}: ${tuning}`);
}

function parseRepeats(text: string): number {
  if (!/^[1-9]\d?$/.test(text)) throw new InvalidArgumentError('Give a whole number from 1 to 99.');
  return Number(text);
}

process.on('SIGINT', () => process.exit(130));
process.on('SIGTERM', () => process.exit(143));
await program
  .name('npm run bench --')
  .description('Measures Rekindle beside its peers, on loopback.')
  .addArgument(new Argument('[workloads...]').choices(WORKLOADS).default(WORKLOADS, 'all'))
  .option('--repeats <count>', 'samples of each figure', parseRepeats, 5)
  .addOption(new Option('--only <contestants...>', 'leave the others out').choices(Object.keys(CONTESTANTS)))
  .option('--baseline <checkout>', 'also run the Rekindle that is built in another checkout', (checkout) =>
    copyFor(resolve(process.env.INIT_CWD ?? '', checkout)),
  )
  .action(bench)
  .parseAsync();
process.exit();
