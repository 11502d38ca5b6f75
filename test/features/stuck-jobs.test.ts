import { once } from 'node:events';
import { GridTask, type JobContext } from 'rekindle';
import { describe, expect, test } from 'vitest';
import { policyOf, recorded } from '../failover/scenes.js';
import { localNode, workbench } from '../spis/workbench.js';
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

describe('with one node busy and another idle', () => {
  test('a job that failed over to the busy one goes back to its policy, uncharged', async () => {
    const { grid, submit, trail } = await workbench(['A', 'B', 'C', 'D']);
    submit(['A', 'B'].map((on) => ({ on, gate: 'long', label: 'long' })));
    await trail.reached(2);
    const task = submit([{ on: 'C', gate: 'short' }, { on: 'D' }]);
    const moves: string[] = [];
    task.on('job.moved', ({ cause, to }) => moves.push(`${cause} to ${to.name.replace(/[AB]/, 'busy')}`));
    await trail.reached(4);
    await localNode(grid, 'C').kill();
    trail.open('short');
    expect(await task.result).toEqual(['D', 'D']);
    expect(moves).toEqual(['node-left to busy', 'rejected to busy', 'rejected to D']);
    expect(trail.marks().at(-1)).toMatchObject({ attempt: 2, node: 'D' });
  });

  test('a policy that insists on the busy one is asked once more, and obeyed', async () => {
    const { submit, trail, waitingOn } = await workbench(['A', 'B']);
    submit([{ on: 'A', gate: 'long' }]);
    await trail.reached(1);
    const { asked, policy } = recorded(policyOf(({ topology }) => topology.find(({ name }) => name === 'A')));
    const task = submit([{ on: 'B', failures: 1 }], { failoverSpi: policy });
    await expect.poll(() => asked.map(({ jobResult }) => jobResult.cause)).toEqual(['exception', 'rejected']);
    await waitingOn('A', 1);
    trail.open('long');
    expect([await task.result, asked.length, task.progress.moves]).toEqual([['A'], 2, 1]);
  });

  test('a job whose balancer insists on the busy one keeps its place there', async () => {
    const { submit, trail, waitingOn, grid } = await workbench(['A', 'B'], { failureDetectionTimeout: 1000 });
    submit([{ on: 'A', gate: 'long' }]);
    await trail.reached(1);
    let picks = 0;
    const pick = ({ nodes }: any) => ++picks && nodes.find(({ name }: any) => name === 'A');
    const task = submit([{}], { loadBalancingSpi: { pick } });
    let dispatches = 0;
    grid.on('job.dispatched', () => dispatches++);
    await waitingOn('A', 1);
    await expect.poll(() => picks).toBeGreaterThan(3);
    trail.open('long');
    expect([await task.result, dispatches]).toEqual([['A'], 1]);
  });
});
