import { GridTaskOptions, type JobContext } from 'rekindle';
import { describe, expect, test } from 'vitest';
import { failureOf, testGrid } from '../support/grids.js';
import { gate, mark } from '../support/trail.js';
import { halfDone, journalled, newPlan, processesOn, quickGrid, sharedServer } from './harness.js';
import { lastingKeys } from './raw-store.js';
import { NeverMoved, Numbers, type Step, takeStep, upTo } from './tasks.js';

const newPlace = sharedServer();
const once = (count: number) => Array(count).fill(1);

describe.each([
  ['the default policy', Numbers],
  ["'never'", NeverMoved],
])('under %s', (_, taskClass) => {
  test('stopping the submitter restarts no job', async () => {
    const place = newPlace();
    const { grid, addNode } = await quickGrid(place, [taskClass]);
    await Promise.all([addNode(4), addNode(4)]);
    const { grid: submitter } = await quickGrid(place, []);
    const { plan, trail, open, starts } = newPlan(20, 2);
    await journalled(submitter.submit(taskClass, plan, { id: 'task' }), 2);
    await trail.reached(10);
    await submitter.stop();
    open();
    expect(await (await grid.attach('task')).result).toEqual(upTo(20));
    expect(starts()).toEqual(once(20));
    await expect.poll(() => lastingKeys(place)).toEqual([]);
  });

  test('a fleet that drains with no owner stores its outcomes for the next one', async () => {
    const place = newPlace();
    const { grid, addNode } = await quickGrid(place, [taskClass], { drainTimeout: 20_000 });
    const node = await addNode(4);
    const { grid: submitter } = await quickGrid(place, []);
    const { plan, trail, open, starts } = newPlan(8, 0);
    submitter.submit(taskClass, plan, { id: 'task' });
    await trail.reached(4);
    const drained = node.drain();
    await submitter.stop();
    open();
    await drained;
    expect(await lastingKeys(place)).toContain('handover.task');
    expect(await grid.status('task')).toMatchObject({ state: 'waitingForNodes', progress: { completed: 0 } });
    await addNode();
    expect(await (await grid.attach('task')).result).toEqual(upTo(8));
    expect(starts()).toEqual(once(8));
    await expect.poll(() => lastingKeys(place)).toEqual([]);
  });
});

test('killing the submitter restarts no job, whether it ends before or after the adoption', async () => {
  const { options, startNode, startCaller } = processesOn(newPlace());
  const { plan, trail, open, starts } = newPlan(12, 4, 8);
  const caller = startCaller(plan, 'task');
  const [node] = await Promise.all([startNode('a', []), caller.line(/^journalled 4$/)]);
  await trail.reached(12);
  caller.kill();
  open(4);
  await node.line(/adopted a durable task/);
  const task = await (await testGrid(options)).attach('task');
  await journalled(task, 8);
  open(8);
  expect(await task.result).toEqual(upTo(12));
  expect(starts()).toEqual(once(12));
});

test('a job keeps its shared data and can save a checkpoint across two changes of owner', async () => {
  class Careful extends Numbers {
    shared() {
      return 10;
    }

    override async execute(step: Step, job: JobContext) {
      await takeStep(step, job);
      await job.saveCheckpoint('n', step.n);
      return (await job.loadCheckpoint<number>('n'))! * (job.shared as number);
    }
  }
  const place = newPlace();
  const { grid, addNode } = await quickGrid(place, [Careful], { drainTimeout: 20_000 });
  const first = await addNode();
  const { grid: submitter } = await quickGrid(place, []);
  const { plan, trail, open, starts } = newPlan(3, 0);
  submitter.submit(Careful, plan, { id: 'task' });
  await trail.reached(3);
  void first.drain();
  await submitter.stop();
  const second = await addNode();
  await expect.poll(async () => (await grid.status('task')).state).toBe('running');
  await second.kill();
  open();
  await addNode();
  expect(await (await grid.attach('task')).result).toEqual([10, 20, 30]);
  expect(starts()).toEqual(once(3));
});

test('cancelling a task that has no owner stops its attempts', async () => {
  class Abortable extends Numbers {
    override execute(step: Step, job: JobContext) {
      mark(step.trail, job);
      return gate(step.trail, 'never opened', job.signal).catch(() => mark(step.trail, job, 'aborted'));
    }
  }
  const place = newPlace();
  const { grid, addNode } = await quickGrid(place, [Abortable], { drainTimeout: 600_000 });
  const node = await addNode();
  const { grid: submitter } = await quickGrid(place, []);
  const { plan, trail } = newPlan(3);
  submitter.submit(Abortable, plan, { id: 'task' });
  await trail.reached(3);
  const drained = node.drain();
  await submitter.stop();
  await grid.admin.cancel('task');
  await drained;
  expect(trail.marks('aborted')).toHaveLength(3);
});

describe('with no node', () => {
  test('a task outwaits topologyWait, shows why it waits, and goes on', async () => {
    const { grid, addNode } = await quickGrid(newPlace(), [Numbers], { topologyWait: 0 });
    const node = await addNode();
    const { plan, open, starts } = newPlan(6, 3);
    const task = grid.submit(Numbers, plan, { id: 'task' });
    await journalled(task, 3);
    await node.stop();
    await expect.poll(() => task.getSnapshot().value).toBe('waitingForNodes');
    expect(await grid.status('task')).toMatchObject({
      state: 'waitingForNodes',
      waitsFor: expect.stringContaining('no live node'),
    });
    open();
    await addNode();
    expect(await task.result).toEqual(upTo(6));
    expect(starts().slice(0, 3)).toEqual(once(3));
  });

  test('its timeout still ends it, with its work kept', async () => {
    @GridTaskOptions({ timeout: 1000 })
    class Hurried extends Numbers {}
    const { grid, owner, task, addNode, open, starts } = await halfDone(newPlace(), Hurried);
    await owner.kill();
    expect((await failureOf(task.result)).code).toBe('TASK_TIMEOUT');
    open();
    await addNode();
    expect(await (await grid.retry('task')).result).toEqual(upTo(8));
    expect(starts().slice(0, 4)).toEqual(once(4));
  });
});
