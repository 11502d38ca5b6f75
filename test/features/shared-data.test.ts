import { GridTask, type JobContext } from 'rekindle';
import { describe, expect, onTestFinished, test } from 'vitest';
import { inlineGrid, networkedGrid, times } from '../spis/workbench.js';
import { failureOf, testGrid } from '../support/grids.js';
import { gate, mark, newTrail } from '../support/trail.js';
import { range } from '../tasks/inline.js';
import { Pooled } from './tasks.js';

describe('shared data', () => {
  const LENGTH = 250_000;
  const BYTES = LENGTH * Float64Array.BYTES_PER_ELEMENT;

  class Lookup extends GridTask {
    shared = async (trail: string) => ({ trail, table: Float64Array.from(range(LENGTH), (at) => at / 2) });
    split = () => range(20);
    async execute(at: number, job: JobContext<{ trail: string; table: Float64Array }>) {
      mark(job.shared.trail, job);
      await gate(job.shared.trail, 'gate', job.signal);
      return job.shared.table[at];
    }
  }
  const HALVES = range(20).map((at) => at / 2);

  test('is sent once to each node, however many executors it has and however late it joins', async () => {
    const trail = newTrail(onTestFinished);
    const { grid, originTransport } = await networkedGrid([Lookup], ['A', 'B'], { executors: 2 });
    let sentBytes = 0;
    const publish = originTransport.publish.bind(originTransport);
    originTransport.publish = (subject, data) => {
      sentBytes += Buffer.concat([data].flat()).length;
      publish(subject, data);
    };
    const result = grid.execute(Lookup, trail.path);
    await trail.reached(4);
    await grid.addNode({ name: 'C' });
    await trail.reached(6);
    trail.open();
    expect(await result).toEqual(HALVES);
    expect(sentBytes / BYTES).toBeCloseTo(3, 1);
  });

  test('is sent again to a node that was given up and came back', async () => {
    const trail = newTrail(onTestFinished);
    const { grid, network } = await networkedGrid([Lookup], ['A'], { failureDetectionTimeout: 400 });
    const task = grid.submit(Lookup, trail.path);
    await trail.reached(1);
    network.route = (from, to) => (from === to ? [0] : []);
    await new Promise((resolve) => task.on('job.failed', resolve));
    network.route = undefined;
    await trail.reached(2);
    trail.open();
    expect(await task.result).toEqual(HALVES);
  });

  class Echo extends GridTask {
    shared = (make: () => unknown) => make();
    split = () => range(3);
    execute = (_: number, job: JobContext) => job.shared;
  }

  test('belongs to one run, though runs share an executor', async () => {
    const grid = await inlineGrid([Echo], ['A']);
    const values = ['one', 0, null, undefined, 'two'];
    const outputs = await Promise.all(values.map((value) => grid.execute(Echo, () => value)));
    expect(outputs).toEqual(values.map((value) => times(3, value)));
  });

  test.each([
    ['throws', () => JSON.parse('{'), /shared\(\) of task "Echo" threw/],
    ['cannot be sent', () => ({ model: { predict() {} } }), /shared\.model\.predict/],
  ])('that %s fails the task, and says where', async (_, make, message) => {
    await expect((await inlineGrid([Echo], ['A'])).execute(Echo, make)).rejects.toThrow(message);
  });
});

describe('set-up and tear-down', () => {
  test('run once in each executor process: across jobs and runs, when it is recycled, and when the grid stops', async () => {
    const trail = newTrail(onTestFinished);
    const tasks = new URL('./tasks.ts', import.meta.url);
    const grid = await testGrid({ tasks, nodes: 1, executors: 1, concurrency: 3, recycleAfter: 6 });
    const run = () => grid.execute(Pooled, { trail: trail.path, count: 3 });
    const jobs = [...(await run()), ...(await run()), ...(await run())];
    await grid.stop();
    const pids = [...new Set(jobs.map(({ pid }) => pid))];
    expect(pids).toHaveLength(2);
    expect(jobs.map(({ setUps }) => setUps)).toEqual(times(9, 1));
    expect(
      trail
        .marks('teardown')
        .map(({ pid }) => pid)
        .sort(),
    ).toEqual(pids.sort());
    expect(Pooled.setUps).toBe(0);
  });

  test('a set-up that fails fails its job, is not torn down, and is tried again for the next', async () => {
    const story: string[] = [];
    class Flaky extends GridTask {
      split = () => [0];
      setup() {
        if (story.push('setup') === 1) throw new Error('No database.');
      }
      execute = () => story.push('job');
      teardown = () => story.push('teardown');
    }
    const grid = await inlineGrid([Flaky], ['A']);
    expect(await failureOf(grid.execute(Flaky))).toMatchObject({
      code: 'JOB_FAILED',
      cause: { message: 'No database.' },
    });
    await grid.execute(Flaky);
    await grid.stop();
    expect(story).toEqual(['setup', 'setup', 'job', 'teardown']);
  });
});
