import { randomInt } from 'node:crypto';
import { Command, InvalidArgumentError } from 'commander';
import { startGrid } from 'rekindle';
import { startNatsServer } from '../support/nats-server.js';
import { startProxy } from '../support/proxy.js';
import { Audit } from './audit.js';
import { runWave, type Stage, scaleToZero } from './faults.js';
import { DETECTION_TIMEOUT, Fleet } from './fleet.js';
import { Ledger } from './ledger.js';
import { FLEET_SIZE, planWaves } from './plan.js';
import { Workload } from './workload.js';

const PROGRESS_INTERVAL = 10_000;
const WAVES_PER_SCALE_TO_ZERO = 8;

function wholeNumber(text: string): number {
  if (!/^[1-9]\d{0,8}$/.test(text)) throw new InvalidArgumentError('Give a whole number from 1 to 999999999.');
  return Number(text);
}

const { jobs, faults, seed, timeLimit } = new Command('npm run chaos --')
  .description('Runs jobs on real node processes on loopback while it injects faults, and checks every result.')
  .option('--jobs <count>', 'the least number of jobs', wholeNumber, 1_000_000)
  .option('--faults <count>', 'the least number of faults', wholeNumber, 200)
  .option('--seed <number>', 'fixes the faults and their order', wholeNumber, randomInt(1, 1e9))
  .option('--time-limit <seconds>', 'fail if the soak has not ended by then', wholeNumber, 900)
  .parse()
  .opts<{ jobs: number; faults: number; seed: number; timeLimit: number }>();

const ledger = new Ledger();
const audit = new Audit(ledger);
const landed = new Map<string, number>();
const played = new Map<string, number>();
const failedAttempts = new Map<string, number>();

const addOne = (counts: Map<string, number>, key: string) => void counts.set(key, (counts.get(key) ?? 0) + 1);
const listOf = (counts: Map<string, number>) =>
  [...counts]
    .map(([key, count]) => `${key} ${count}`)
    .sort()
    .join(', ');
const faultCount = () => [...landed.values()].reduce((sum, count) => sum + count, 0);
const progress = () => `${ledger.jobs} jobs and ${faultCount()} faults in ${Math.round(process.uptime())} s`;

/** Exit handlers end the processes and remove the folders that the soak made. */
function finish(problem?: unknown): never {
  if (problem) console.error('The soak did not finish, so jobs still under way count as lost.', problem);
  console.log(`Seed ${seed}: ${progress()}
Faults: ${listOf(landed)}
Attempts that failed: ${listOf(failedAttempts) || 'none'}
Episodes: ${listOf(played)}
Failed tasks: ${ledger.failedTasks}
Needless starts: ${ledger.needlessStarts}
Jobs that paid for others: ${ledger.wrongedJobs}
Wrong values: ${ledger.wrong}
Lost jobs: ${ledger.lost}
Double-counted jobs: ${ledger.doubleCounted}`);
  process.exit(ledger.isClean && !problem ? 0 : 1);
}

process.on('uncaughtException', finish);
for (const signal of ['SIGINT', 'SIGTERM', 'SIGHUP']) process.on(signal, () => finish(`It got ${signal}.`));
setTimeout(() => finish(`It passed its --time-limit of ${timeLimit} s.`), Math.min(timeLimit * 1000, 2 ** 31 - 1));
console.error(`Seed ${seed}: at least ${jobs} jobs and ${faults} faults on ${FLEET_SIZE} nodes`);

const server = await startNatsServer();
const fleet = new Fleet(server, FLEET_SIZE);
await fleet.fill();
const originProxy = await startProxy(server);
const grid = await startGrid({
  servers: originProxy.url,
  failureDetectionTimeout: DETECTION_TIMEOUT,
  topologyWait: 120_000,
});
grid.on('job.failed', (failure) => {
  addOne(failedAttempts, failure.cause);
  audit.attemptFailed(failure);
});
const workload = new Workload({ grid, ledger, audit }, (episode) => addOne(played, episode));
const stage: Stage = {
  server,
  originProxy,
  fleet,
  workload,
  incidents: audit.incidents,
  landed: (fault) => addOne(landed, fault),
};
setInterval(() => console.error(`${progress()}; ${workload.openTasks} tasks under way`), PROGRESS_INTERVAL);

let faultsAreOver = false;
const work = workload.run(() => faultsAreOver && ledger.jobs >= jobs);
// Every wave has several faults and lasts for thousands of jobs, so this is more waves than are needed.
for (const [at, wave] of planWaves(seed, Math.max(faults, Math.ceil(jobs / 2000))).entries()) {
  if (faultCount() >= faults && ledger.jobs >= jobs) break;
  await runWave(wave, stage);
  if (at % WAVES_PER_SCALE_TO_ZERO === 1) await scaleToZero(stage);
}
await fleet.fill();
faultsAreOver = true;
await work;
await grid.stop();
finish();
