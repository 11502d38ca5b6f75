import { once } from 'node:events';
import { GridTask, type JobContext } from 'rekindle';
import { expect, test } from 'vitest';
import { testGrid } from '../support/grids.js';

test('a job that was batched behind a long one moves to an idle node', async () => {
  const started: string[] = [];
  class Surprising extends GridTask {
    split(long: boolean[]) {
      return long;
    }
    async execute(long: boolean, job: JobContext) {
      if (!long) return;
      started.push(job.node.name);
      await once(job.signal, 'abort');
    }
  }
  const grid = await testGrid({ tasks: [Surprising], isolation: 'inline', nodes: 1, concurrency: 3 });
  // Having seen only tiny jobs, the node batches the first two of four, and gives the last a slot.
  await grid.execute(Surprising, new Array(2000).fill(false));
  grid.submit(Surprising, [true, true, true, true]);
  await expect.poll(() => started).toHaveLength(3);

  const spare = await grid.addNode();
  await expect.poll(() => started).toHaveLength(4);
  expect(started.at(-1)).toBe(spare.name);
});
