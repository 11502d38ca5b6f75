import { expect, onTestFinished, test, vi } from 'vitest';
import {
  merge,
  NO_LOSSES,
  percentile,
  sampleMarket,
  simulate,
  standardError,
} from '../../packages/examples/src/risk/pricing.js';
import { compiled } from '../support/compiled.js';
import { testCluster } from '../support/grids.js';
import { newTrail } from '../support/trail.js';
import { GatedRisk } from './fixtures/gated-risk.js';
import { startExample } from './support.js';

const market = sampleMarket(3);

test('60 batches give the bits of a serial loop though one node dies, one freezes and thaws, and one joins', async () => {
  const trail = newTrail(onTestFinished);
  vi.stubEnv('TRAIL', trail.path);
  const { grid, nodes, addNode } = await testCluster(
    await compiled('./fixtures/gated-risk.ts', import.meta.url),
    ['killed', 'frozen', 'steady'],
    { failureDetectionTimeout: 2000 },
    ['--failure-detection-timeout', '2000'],
  );
  const holding = (name: string) => trail.reached(1, 'held', ({ node }) => node === name);
  const task = grid.submit(GatedRisk, { market, batches: 60, pathsPerBatch: 200 });
  const lost = new Set<string>();
  const finished: number[] = [];
  task.on('job.moved', ({ from, cause }) => lost.add(`${from.name}: ${cause}`));
  task.on('job.finished', ({ index }) => finished.push(index));

  await Promise.all(Object.keys(nodes).map(holding));
  nodes.killed.kill();
  nodes.frozen.freeze();
  await addNode('late');
  await holding('late');
  await expect.poll(() => [...lost]).toEqual(expect.arrayContaining(['killed: node-left', 'frozen: node-left']));
  // The frozen node's executor now finishes a batch that has moved, and the node wakes up with its value.
  trail.open();
  nodes.frozen.thaw();

  const batches = Array.from({ length: 60 }, (_, seed) => simulate(market, seed, 200));
  const losses = batches.reduce(merge, NO_LOSSES);
  expect(await task.result).toStrictEqual({ valueAtRisk: percentile(losses, 0.99), losses });
  expect(finished.toSorted((a, b) => a - b)).toEqual([...batches.keys()]);
  expect(batches.reduceRight(merge, NO_LOSSES), 'another order gives other bits').not.toEqual(losses);
  expect(market.byteLength).toBe(3 * 2 ** 20);
  await expect.poll(() => grid.nodes().map(({ name }) => name)).toContain('frozen');
});

test('the program stops at the batch where a serial loop converges', async () => {
  const run = startExample('risk');
  let losses = NO_LOSSES;
  let batches = 0;
  do losses = merge(losses, simulate(market, batches++, 2000));
  while (standardError(losses) >= 0.005);

  const { code, stdout } = await run.exited;
  expect(stdout).toContain(`Stopped after ${batches} of 5000 batches`);
  expect(stdout).toContain(`under ${percentile(losses, 0.99).toFixed(2)}%`);
  expect(code).toBe(0);
});
