import { fork } from 'node:child_process';
import { once } from 'node:events';
import { fileURLToPath } from 'node:url';
import { inspect } from 'node:util';
import { Command, InvalidArgumentError, Option } from 'commander';
import { SABOTAGES, type Safeguard } from './sabotages.js';
import { describeFailure, simulate } from './simulate.js';

interface Options {
  readonly seeds: number;
  readonly from: number;
  readonly jobs: number;
  readonly seed?: number;
  readonly without?: Safeguard;
  readonly stacks?: boolean;
}

/** How often each kind of thing happened, with the seeds that were run and those that failed. */
type Totals = Record<string, number>;

const PROGRESS_EVERY = 5000;

const wholeNumber = (least: number) => (text: string) => {
  if (/^\d{1,9}$/.test(text) && Number(text) >= least) return Number(text);
  throw new InvalidArgumentError(`Give a whole number from ${least} to 999999999.`);
};

function add(totals: Totals, more: Totals): Totals {
  for (const [what, count] of Object.entries(more)) totals[what] = (totals[what] ?? 0) + count;
  return totals;
}

async function replay(seed: number, { without: sabotage, stacks }: Options): Promise<void> {
  for await (const run of simulate([seed], sabotage, stacks)) {
    console.log(inspect(run.scenario, { depth: null, breakLength: 160, compact: 2 }));
    console.log(run.trace.join('\n'));
    console.log(run.violations.length > 0 ? describeFailure(run, sabotage) : `Seed ${seed} passed.`);
    process.exitCode = Number(run.violations.length > 0);
  }
}

async function runHere({ from, seeds, without }: Options): Promise<Totals> {
  const totals = { seeds: 0, failed: 0 };
  for await (const run of simulate(
    Array.from({ length: seeds }, (_, at) => from + at),
    without,
  )) {
    add(totals, { ...run.counts, seeds: 1, failed: Number(run.violations.length > 0) });
    if (run.violations.length > 0) console.log(describeFailure(run, without));
    if (totals.seeds % PROGRESS_EVERY === 0) console.error(`Seeds ${from} to ${run.seed}: ${totals.failed} failed.`);
  }
  return totals;
}

async function runInProcesses({ from, seeds, jobs, without }: Options): Promise<Totals> {
  const count = Math.min(jobs, seeds);
  const startOf = (share: number): number => from + Math.floor((seeds * share) / count);
  const totals: Totals = {};
  const exits = Array.from({ length: count }, async (_, share) => {
    const args = [`--from=${startOf(share)}`, `--seeds=${startOf(share + 1) - startOf(share)}`];
    const child = fork(fileURLToPath(import.meta.url), without ? [...args, `--without=${without}`] : args);
    child.on('message', (more) => add(totals, more as Totals));
    await once(child, 'close');
  });
  await Promise.all(exits);
  return totals;
}

const options = new Command('npm run simulate --')
  .description('Runs the real origin and node under seeded faults, on a virtual clock.')
  .option('--seeds <count>', 'how many seeds to run', wholeNumber(1), 1000)
  .option('--from <seed>', 'the first of them', wholeNumber(0), 1)
  .option('--jobs <count>', 'how many processes share them', wholeNumber(1), 1)
  .addOption(
    new Option('--seed <seed>', 'replay one seed, with its scenario and trace')
      .argParser(wholeNumber(0))
      .conflicts(['seeds', 'from', 'jobs']),
  )
  .option('--stacks', 'keep stack traces in a replay; they lengthen messages, which may change the run')
  .addOption(new Option('--without <safeguard>', 'switch a safeguard off').choices(Object.keys(SABOTAGES)))
  .parse()
  .opts<Options>();

if (options.seed !== undefined) await replay(options.seed, options);
else if (process.send) {
  process.once('disconnect', () => process.exit());
  process.send(await runHere(options), () => process.disconnect());
} else {
  const { seeds = 0, failed = 0, ...counts } = await (options.jobs > 1 ? runInProcesses : runHere)(options);
  for (const what of Object.keys(counts).sort()) console.log(`${String(counts[what]).padStart(9)}  ${what}`);
  console.log(`${seeds} of ${options.seeds} seeds ran in ${Math.round(process.uptime())} s, and ${failed} failed.`);
  process.exitCode = Number(failed > 0 || seeds < options.seeds);
}
