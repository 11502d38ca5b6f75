import { expect, test } from 'vitest';
import { Topology } from './topology.js';

const TASK = { name: 'sum', version: '2' };
const remote = (id: string, task: object = TASK, slots = 1): any => ({
  node: { id, name: id },
  report: { slots, tasks: [task] },
});

function scene(live: any[], includes = (_: any) => true) {
  const roster = { version: 0, live };
  const warnings: unknown[] = [];
  const log: any = { warn: ({ nodeId }: any) => warnings.push(nodeId) };
  return { roster, warnings, topology: new Topology(TASK, { includes } as any, roster, log) };
}

test("a node is eligible if it serves the task's version and the SPI includes it, and without slots only for map", () => {
  const live = [remote('a'), remote('old', { name: 'sum' }), remote('excluded'), remote('no slots', TASK, 0)];
  const { byId, mappable } = scene(live, ({ id }) => id !== 'excluded').topology.current;
  expect([[...byId.keys()], [...mappable.keys()]]).toEqual([['a'], ['a', 'no slots']]);
});

test('it changes only with the roster, and a node on which the SPI throws is left out with one warning', () => {
  const { roster, topology, warnings } = scene([remote('a')], ({ id }) => id === 'b' || JSON.parse(id));
  expect(topology.current).toBe(topology.current);
  Object.assign(roster, { version: 1, live: [...roster.live, remote('b')] });
  expect([[...topology.current.byId.keys()], warnings]).toEqual([['b'], ['a']]);
});

test.each([
  [[], /^The grid has no live node\. Start one/],
  [[remote('a', { name: 'other' })], /^Live nodes serve only "other"\./],
  [[remote('a', { name: 'sum', version: '1' })], /^Live nodes have version "1"\./],
  [[remote('a')], /^Its topologySpi excludes every node that serves it \(for "a" it threw: no zone\)/],
])('it says why there is no node, case %#', (live, reason) => {
  const { topology } = scene(live, () => {
    throw new Error('no zone');
  });
  expect([topology.current.nodes, topology.explainNoNodes()]).toEqual([[], expect.stringMatching(reason)]);
});
