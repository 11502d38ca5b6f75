import { GridTask, GridTaskDurable, type JobContext } from 'rekindle';
import { expect, test } from 'vitest';
import { failureOf, testGrid, testServer } from '../support/grids.js';
import { halfDone, journalled, newPlan, placeOn, processesOn, quickGrid } from './harness.js';
import { lastingKeys } from './raw-store.js';
import { Numbers, type Plan, type Step, stepsOf, takeStep, upTo } from './tasks.js';

const SMALL_PAYLOAD = 64 * 1024;

/** Large inputs, arguments, checkpoints, values and outputs. */
@GridTaskDurable()
class Echo extends GridTask {
  split({ text, ...plan }: Plan & { text: string }) {
    return stepsOf(plan).map((step) => ({ ...step, text }));
  }

  async execute(step: Step & { text: string }, job: JobContext) {
    const saved = await job.loadCheckpoint('text');
    await job.saveCheckpoint('text', step.text);
    return `${await takeStep(step, job)} ${saved === step.text} ${step.text}`;
  }
}

const textOf = (numbers: number) => upTo(numbers).join();

test('with every process and the broker killed, and then restarted on the same store, the task finishes', async () => {
  const server = await testServer();
  const { options, startNode, startCaller } = processesOn(placeOn(server));
  const { plan, open, starts } = newPlan(10, 4);
  const caller = startCaller(plan, 'task');
  const [node] = await Promise.all([startNode('before'), caller.line(/^journalled 4$/)]);
  node.kill();
  caller.kill();
  await Promise.all([node.exited, caller.exited, server.kill()]);
  open();
  await server.restart();
  await startNode('after');
  const grid = await testGrid(options);
  expect(await (await grid.attach('task')).result).toEqual(upTo(10));
  expect(starts().slice(0, 4)).toEqual([1, 1, 1, 1]);
  await server.restart();
  expect(await (await grid.attach('task')).result).toEqual(upTo(10));
});

test('an owner rides out a restart of the broker', async () => {
  const server = await testServer();
  const { task, open, starts } = await halfDone(placeOn(server), Numbers);
  await server.kill();
  open();
  await server.restart();
  expect(await task.result).toEqual(upTo(8));
  expect(starts().slice(0, 4)).toEqual([1, 1, 1, 1]);
});

test('inputs, checkpoints, values and outputs far above a 64 KB payload limit last through adoption', async () => {
  const place = placeOn(await testServer({ maxPayload: SMALL_PAYLOAD }));
  const { grid, addNode } = await quickGrid(place, [Echo]);
  const owner = await addNode();
  const { plan, trail, open, starts } = newPlan(3, 2);
  const text = textOf(50_000);
  const task = grid.submit(Echo, { ...plan, text }, { id: 'task', detach: true });
  await Promise.all([journalled(task, 2), trail.reached(3)]);
  await owner.kill();
  await addNode();
  open();
  const output = [`1 false ${text}`, `2 false ${text}`, `3 true ${text}`];
  expect(await task.result).toEqual(output);
  expect(await (await grid.attach('task')).result).toEqual(output);
  expect(starts()).toEqual([1, 1, 2]);
});

test('submissions of one large input under one id, made at the same time, all join', async () => {
  const place = placeOn(await testServer({ maxPayload: SMALL_PAYLOAD }));
  const grids = await Promise.all(upTo(3).map(() => quickGrid(place, [Echo])));
  await grids[0]!.addNode();
  const { plan, starts } = newPlan(1);
  const text = textOf(200_000);
  const outputs = await Promise.all(grids.map(({ grid }) => grid.execute(Echo, { ...plan, text }, { id: 'task' })));
  expect(outputs).toEqual(Array(3).fill([`1 false ${text}`]));
  expect(starts()).toEqual([1]);
});

test('without JetStream a durable submit fails and names the fix', async () => {
  const { grid, addNode } = await quickGrid(placeOn(await testServer({ jetstream: false })), [Numbers]);
  await addNode();
  const { plan, starts } = newPlan(1);
  const task = grid.submit(Numbers, plan);
  for (const attempt of [task.accepted, task.result, grid.attach('task')]) {
    expect(await failureOf(attempt)).toMatchObject({
      code: 'NO_JETSTREAM',
      message: expect.stringContaining('nats-server -js'),
    });
  }
  expect(starts()).toEqual([0]);
});

test('with a full store a durable submit fails, names the fix and leaves nothing behind', async () => {
  const place = placeOn(await testServer({ maxPayload: SMALL_PAYLOAD, maxStore: 256 * 1024 }));
  const { grid } = await quickGrid(place, []);
  const task = grid.submit(Echo, { ...newPlan(1).plan, text: textOf(100_000) });
  for (const attempt of [task.accepted, task.result]) {
    expect(await failureOf(attempt)).toMatchObject({
      code: 'STORE_FULL',
      message: expect.stringContaining('Raise the limits'),
    });
  }
  await expect.poll(() => lastingKeys(place)).toEqual([]);
});

test('a task that fills the store stays stored, and finishes once there is room', async () => {
  class Wordy extends Numbers {
    override async execute(step: Step, job: JobContext) {
      return String(await takeStep(step, job)).padEnd(100_000);
    }

    reduce(values: unknown[]) {
      return values.map(Number);
    }
  }
  const server = await testServer({ maxStore: 256 * 1024 });
  const { grid, addNode } = await quickGrid(placeOn(server), [Wordy]);
  await addNode();
  const task = grid.submit(Wordy, newPlan(6).plan, { id: 'task', window: 1 });
  expect((await failureOf(task.result)).code).toBe('STORE_FULL');
  await server.restart({ maxStore: 64 * 2 ** 20 });
  expect(await (await grid.attach('task')).result).toEqual(upTo(6));
});
