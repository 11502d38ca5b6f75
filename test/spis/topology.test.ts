import { attributeTopology, predicateTopology } from 'rekindle';
import { expect, test } from 'vitest';
import { failureOf } from '../support/grids.js';
import { nodeNamed } from './alone.js';
import { localNode, ROUTE_STEALS, STEALING, times, workbench } from './workbench.js';

const gpu = (name: string) => ({ name, attributes: { gpu: true } });
const ON_GPUS = { topologySpi: attributeTopology({ gpu: true }) };

test.each([
  [{ gpu: true, cores: 8 }, true],
  [{ gpu: 'true', cores: '8', zone: 'b' }, true],
  [{ gpu: true }, false],
  [{ gpu: false, cores: 8 }, false],
])('a limit of gpu=true and cores=8, on a node with %j, gives %s', (attributes, included) => {
  expect(attributeTopology({ gpu: true, cores: 8 }).includes(nodeNamed('A', attributes))).toBe(included);
});

test("the grid's first topology is the default, and a task can name another", async () => {
  const topologySpi = { gpus: ON_GPUS.topologySpi, rest: predicateTopology(({ attributes }) => !attributes.gpu) };
  const { run } = await workbench([gpu('A'), 'B', gpu('C')], { topologySpi });
  const used = async (name?: string) => [...new Set(await run(times(6, {}), { topologySpi: name }))].sort();
  expect([await used(), await used('rest'), await used('all')]).toEqual([['A', 'C'], ['B'], ['A', 'B', 'C']]);
});

test('a job whose node dies waits for a node in its topology, though another is idle', async () => {
  const { grid, submit, trail, starts } = await workbench([gpu('A'), 'B']);
  const task = submit([{ firstGate: 'closed' }], ON_GPUS);
  await trail.reached(1);
  await localNode(grid, 'A').kill();
  await expect.poll(() => task.getSnapshot().value).toBe('waitingForNodes');
  await grid.addNode(gpu('C'));
  await task.result;
  expect(starts()).toEqual(['A', 'C']);
});

test.each([
  ['placement', { gate: 'gate' }],
  ['stealing', { on: 'A', gate: 'gate' }],
])('of the nodes that join later, %s uses only those that match', async (_, step) => {
  const { grid, run, trail } = await workbench([gpu('A')], STEALING);
  const result = run(times(3, step), { ...ON_GPUS, ...ROUTE_STEALS });
  await trail.reached(1);
  await grid.addNode({ name: 'B' });
  await grid.addNode(gpu('C'));
  await trail.reached(2);
  trail.open();
  expect(new Set(await result)).toEqual(new Set(['A', 'C']));
});

test('a topology that excludes every node is named as the cause', async () => {
  const { run } = await workbench(['A'], { topologyWait: 10 });
  expect(await failureOf(run([{}], ON_GPUS))).toMatchObject({
    code: 'NO_NODES',
    message: expect.stringContaining('Its topologySpi excludes every node that serves it'),
  });
});

test('a predicate that throws leaves that node out, and is quoted if none is left', async () => {
  const { grid, run } = await workbench(['A'], { topologyWait: 10 });
  const spis = { topologySpi: predicateTopology(({ attributes }) => (attributes.zone as string).startsWith('eu')) };
  expect((await failureOf(run([{}], spis))).message).toMatch(/for "A" it threw: .*startsWith/);
  await grid.addNode({ name: 'B', attributes: { zone: 'eu-1' } });
  expect(await run(times(2, {}), spis)).toEqual(['B', 'B']);
});
