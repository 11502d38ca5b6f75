import type { JobContext } from 'rekindle';
import { expect, test } from 'vitest';
import { compiled } from '../support/compiled.js';
import { failureOf, testGrid, testProxy, testServer } from '../support/grids.js';
import { Culprit } from './culprit-tasks.js';
import { newPlan, placeOn, quickGrid, sharedServer } from './harness.js';
import { lastingKeys, type Place, readEntries, recordIn, streamInfo } from './raw-store.js';
import { NeverMoved, Numbers, type Step, takeStep, upTo } from './tasks.js';

const newPlace = sharedServer();
const detach = { detach: true };

async function expectTidy(place: Place) {
  await expect.poll(async () => (await streamInfo(place, 'queue')).state.messages).toBe(0);
  await expect.poll(() => lastingKeys(place)).toEqual([]);
}

/** How many tasks each delegation gave a node. */
async function takenCounts(place: Place) {
  const entries = (await readEntries(place)).filter(({ key }) => key.startsWith('delegation.'));
  return entries.map((entry) => recordIn(entry).count);
}

/** A node takes delegated tasks only once its coordinator runs. */
async function warmGrid(place: Place, task: typeof Numbers, concurrency = 100) {
  const { grid, addNode } = await quickGrid(place, [task]);
  const node = await addNode(concurrency);
  await grid.execute(task, newPlan(0).plan, { id: 'first', detach: true });
  await expectTidy(place);
  return { grid, addNode, node };
}

test('short detached tasks get no keys of their own, and leave their ends', async () => {
  const place = newPlace();
  const { grid } = await warmGrid(place, Numbers);
  const { plan, starts } = newPlan(1);
  const handles = upTo(20).map(() => grid.submit(Numbers, plan, detach));
  expect(await Promise.all(handles.map(({ result }) => result))).toEqual(Array(20).fill([1]));
  expect([starts(), await takenCounts(place)]).toEqual([[20], [20]]);
  await expectTidy(place);
  const { grid: other } = await quickGrid(place, []);
  expect(await other.status(handles[7]!.id)).toMatchObject({ state: 'done', output: [1] });
});

test('those that a node has no room for go through the queue, and each runs once', async () => {
  const place = newPlace();
  const { grid } = await warmGrid(place, Numbers, 1);
  const { plan, starts } = newPlan(1);
  await Promise.all(upTo(30).map(() => grid.execute(Numbers, plan, detach)));
  expect(starts()).toEqual([30]);
  expect((await takenCounts(place))[0]).toBeLessThan(10);
  await expectTidy(place);
});

test('one that runs is found by others once it is accepted, can be cancelled, and outlives its submitter', async () => {
  const place = newPlace();
  const { grid: other } = await warmGrid(place, Numbers);
  const { grid } = await quickGrid(place, []);
  await grid.waitForNodes(1);
  const { plan, trail, open, starts } = newPlan(1, 0);
  const [accepted, cancelled, left] = upTo(3).map(() => grid.submit(Numbers, plan, detach));
  await trail.reached(3);
  await accepted!.accepted;
  expect((await other.status(accepted!.id)).id).toBe(accepted!.id);
  cancelled!.cancel();
  await grid.stop();
  expect((await failureOf((await other.attach(cancelled!.id)).result)).code).toBe('TASK_CANCELLED');
  open();
  for (const { id } of [accepted!, left!]) expect(await (await other.attach(id)).result).toEqual([1]);
  expect([starts(), await takenCounts(place)]).toEqual([[3], [3]]);
});

test('a node that hears of them only after their submitter has queued them starts none of their jobs', async () => {
  const server = await testServer();
  const place = placeOn(server);
  const proxy = await testProxy(server);
  const patient = { failureDetectionTimeout: 5000 };
  const { addNode } = await quickGrid({ ...place, servers: proxy.url }, [NeverMoved], patient);
  const { grid } = await quickGrid(place, [], patient);
  await addNode();
  await grid.execute(NeverMoved, newPlan(0).plan, { id: 'first', detach: true });
  await expectTidy(place);
  proxy.partition();
  const { plan, starts } = newPlan(1);
  const handles = upTo(5).map(() => grid.submit(NeverMoved, plan, detach));
  await expect.poll(async () => (await streamInfo(place, 'queue')).state.messages).toBe(5);
  proxy.heal();
  expect(await Promise.all(handles.map(({ result }) => result))).toEqual(Array(5).fill([1]));
  expect([starts(), await takenCounts(place)]).toEqual([[5], [0]]);
  await expectTidy(place);
});

test('those whose node is killed as their jobs start are finished by another', async () => {
  let kill: (() => unknown) | undefined;
  class Killing extends Numbers {
    override execute(step: Step, job: JobContext) {
      kill?.();
      kill = undefined;
      return takeStep(step, job);
    }
  }
  const place = newPlace();
  const { grid, addNode, node } = await warmGrid(place, Killing);
  kill = () => node.kill().then(() => addNode());
  const { plan } = newPlan(2);
  expect(await Promise.all(upTo(5).map(() => grid.execute(Killing, plan, detach)))).toEqual(Array(5).fill([1, 2]));
  expect(await takenCounts(place)).toEqual([5]);
  await expectTidy(place);
});

test('those whose coordinator is killed go on, with no job started again', async () => {
  const place = newPlace();
  const tasks = await compiled('./culprit-tasks.ts', import.meta.url);
  const grid = await testGrid({ ...place, tasks, executors: 1, concurrency: 16 });
  await grid.execute(Numbers, newPlan(0).plan, { id: 'first', detach: true });
  await expectTidy(place);
  const { plan, trail, open, starts } = newPlan(1, 0);
  const results = Promise.all(upTo(5).map(() => grid.execute(Numbers, plan, detach)));
  await trail.reached(5);
  const harm = { trail: newPlan(0).trail.path, where: 'split', how: 'kill' };
  const culprit = grid.execute(Culprit, harm as any, detach);
  expect((await failureOf(culprit)).message).toMatch(/ended its coordinator process/);
  open();
  expect(await results).toEqual(Array(5).fill([1]));
  expect([starts(), (await takenCounts(place))[0]]).toEqual([[5], 5]);
});
