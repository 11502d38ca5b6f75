import { execFile } from 'node:child_process';
import { expect, test, vi } from 'vitest';
import type { Safeguard } from '../../packages/testing/src/simulator/sabotages.js';
import { DEPLOY_TYPES, FAULT_TYPES } from '../../packages/testing/src/simulator/scenario.js';
import type { Run } from '../../packages/testing/src/simulator/simulate.js';
import { bundleSimulator } from '../../packages/tooling/src/bundle.mjs';
import { compiled } from '../support/compiled.js';

// From one file it runs much faster than as the runner's separate modules.
const simulator = await compiled('../../packages/testing/src/simulator/simulate.ts', import.meta.url);
const { describeFailure, simulate } = await import(simulator.href);

// These only compute, so they take as long as the machine is busy.
vi.setConfig({ testTimeout: 180_000 });

const firstSeeds = (count: number) => Array.from({ length: count }, (_, at) => at + 1);

async function runsOf(seeds: number[], sabotage?: Safeguard): Promise<Run[]> {
  const runs: Run[] = [];
  for await (const run of simulate(seeds, sabotage)) runs.push(run);
  return runs;
}

const failuresAmong = (runs: Run[]) =>
  runs.filter((run) => run.violations.length > 0).map((run) => describeFailure(run));

async function commandLine(...args: string[]): Promise<{ code: unknown; stdout: string }> {
  const command = [await bundleSimulator(), ...args];
  return new Promise((resolve) => {
    execFile(process.execPath, command, (error, stdout) => resolve({ code: error?.code ?? 0, stdout }));
  });
}

test('the grid keeps every rule over a fixed set of seeds, which reaches every fault and cause', async () => {
  const runs = await runsOf(firstSeeds(150));
  expect(failuresAmong(runs)).toEqual([]);
  const causes = ['exception', 'bad-result', 'crashed', 'timeout', 'node-left', 'rejected', 'interrupted'];
  const wanted = [
    ...[...FAULT_TYPES, ...DEPLOY_TYPES].map((type) => `fault ${type}`),
    ...causes.map((cause) => `cause ${cause}`),
    ...['complete', 'partial', 'TASK_CANCELLED', 'TASK_TIMEOUT', 'FAILOVER_REFUSED'].map((how) => `outcome ${how}`),
    ...[
      'failover',
      'steal',
      'backup',
      'resume',
      'adoption',
      'subtask',
      'stream',
      'all gpu in use',
      'all memory in use',
    ],
    ...['takeover', 'stage', 'stage afresh', 'retry', 'expiry'],
    ...['bystander', 'blocking job', 'blocking method', 'crashing method'],
    ...['actor task', 'early reduce', 'broadcast', 'topology'],
    ...['rate', 'concurrency'].map((kind) => `start under a ${kind} limit`),
  ];
  expect(wanted.filter((what) => !runs.some(({ counts }) => what in counts))).toEqual([]);
});

test.each([
  ['rejected jobs do not retry in lockstep', 3651, ['cause rejected']],
  ['a node does not adopt from itself before its own heartbeat is back', 12_775, ['retry', 'adoption']],
  ["a new owner removes its predecessor's last status", 10_664, ['adoption']],
  ['a new owner starts nothing once the one before has stored the end', 30_257, ['stage', 'adoption']],
  ['a delegated draft that blocks is not adopted into its own block', 36_602, ['blocking method', 'retry']],
  [
    'tasks of a crashed coordinator do not wait for the room that their own jobs fill',
    331_227,
    ['adoption', 'fault coordinator-crash'],
  ],
  [
    'an owner that nodes have given up leaves its attempts to a new one',
    44_317,
    ['adoption', 'fault origin-partition'],
  ],
  ['a stopped actor stays a suspect when its executor crashes', 59_017, ['bystander']],
  ['the attempt number of a withdrawn backup is not used again', 50_635, ['backup', 'cause bad-result']],
])('%s', async (_, seed, reached) => {
  const runs = await runsOf([seed]);
  expect(failuresAmong(runs)).toEqual([]);
  expect(Object.keys(runs[0]!.counts)).toEqual(expect.arrayContaining(reached));
});

test('a seed gives the same trace whatever ran before it, and another seed another', async () => {
  const traces = (await runsOf(firstSeeds(20))).map(({ trace }) => trace.join('\n'));
  const again = (await runsOf(firstSeeds(20).reverse())).map(({ trace }) => trace.join('\n'));
  expect(again.reverse()).toEqual(traces);
  expect(new Set(traces).size).toBe(20);
});

test.each([
  ['fencing', 'counted-once'],
  ['reconciliation', 'task-ends'],
  ['accounting', 'resource-limit'],
  ['reservation', 'no-starvation'],
] as const)('without %s it finds a seed that breaks %s, and that passes with it', async (safeguard, rule) => {
  let caught: Run | undefined;
  for await (caught of simulate(firstSeeds(1000), safeguard)) if (caught.violations.length > 0) break;
  expect(caught?.violations[0]?.rule).toBe(rule);
  expect(failuresAmong(await runsOf([caught!.seed]))).toEqual([]);
});

test.each([
  ['shares', 'rate-limit'],
  ['shares', 'concurrency-limit'],
  ['fairness', 'no-starvation'],
  ['takeover', 'kept-work'],
  ['blame', 'culprit-pays'],
  ['narrowing', 'culprit-pays'],
] as const)('without %s it finds, among others, a seed that breaks %s', async (safeguard, rule) => {
  let caught: Run | undefined;
  for await (caught of simulate(firstSeeds(1000), safeguard)) if (caught.violations[0]?.rule === rule) break;
  expect(caught?.violations[0]?.rule).toBe(rule);
  expect(failuresAmong(await runsOf([caught!.seed]))).toEqual([]);
});

test('the command shares seeds among processes, and a failure names a command that replays it', async () => {
  const batch = await commandLine('--seeds', '40', '--jobs', '2', '--without', 'reconciliation');
  expect(batch.code).toBe(1);
  expect(batch.stdout).toMatch(/40 of 40 seeds ran in \d+ s, and [1-9]\d* failed/);
  const [failure, args] = /^Seed .* Replay: npm run simulate -- (.*)$/m.exec(batch.stdout)!;
  const replay = await commandLine(...args!.split(' '));
  expect(replay.code).toBe(1);
  expect(replay.stdout).toContain('job.dispatched');
  expect(replay.stdout).toContain(failure);
});
