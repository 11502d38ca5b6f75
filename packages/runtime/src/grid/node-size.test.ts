import { expect, test } from 'vitest';
import { NodeSize } from './node-size.js';

test.each([
  { cores: 8, memoryMiB: undefined, nodes: 2, executors: 4, heap: undefined, excess: 0 },
  { cores: 0.5, memoryMiB: 1024, nodes: 1, executors: 1, heap: 149, excess: 0 },
  { cores: 2, memoryMiB: 4096, nodes: 1, executors: 2, heap: 739, excess: 0 },
  { cores: 64, memoryMiB: 4096, nodes: 1, executors: 5, heap: 305, excess: 0 },
  { cores: 64, memoryMiB: 4096, nodes: 2, executors: 2, heap: 305, excess: 0 },
  { cores: 2, memoryMiB: 512, nodes: 1, executors: 1, heap: 96, excess: 352 },
])('$nodes nodes in $cores cores and $memoryMiB MiB', ({ nodes, executors, heap, excess, ...limits }) => {
  const size = new NodeSize(limits, nodes);
  expect(size.defaultExecutors()).toBe(executors);
  expect(size.defaultHeapMiB(executors)).toBe(heap);
  expect(size.excessMiB(executors, heap)).toBe(excess);
});

test.each([
  [{ memoryMiB: 4096, machineMiB: 65_536 }, 1, 3648],
  [{ memoryMiB: undefined, machineMiB: 16_384 }, 2, 7840],
  [{ memoryMiB: 256, machineMiB: 16_384 }, 1, 0],
])('with %o and %i nodes, jobs may declare %i MiB', (limits, nodes, mib) => {
  expect(new NodeSize({ cores: 2, ...limits }, nodes).defaultJobsMiB(2)).toBe(mib);
});

test('a large heap that was asked for leaves room for fewer executors', () => {
  expect(new NodeSize({ cores: 16, memoryMiB: 8192 }, 1).defaultExecutors(1024)).toBe(3);
});
