import type { JobContext } from 'rekindle';
import { expect, test } from 'vitest';
import { failureOf, testProxy, testServer } from '../support/grids.js';
import { newPlan, placeOn, quickGrid, sharedServer } from './harness.js';
import { lastingKeys, streamInfo } from './raw-store.js';
import { NeverMoved, Numbers, type Step, takeStep, upTo } from './tasks.js';

const newPlace = sharedServer();

test('short tasks share queue entries, leave only their ends, and can be attached to', async () => {
  const place = newPlace();
  const { grid, addNode } = await quickGrid(place, [Numbers]);
  await addNode(100);
  const { plan } = newPlan(1);
  await grid.execute(Numbers, plan);
  const handles = upTo(50).map(() => grid.submit(Numbers, plan));
  await Promise.all(handles.map(({ result }) => result));
  await expect.poll(async () => (await streamInfo(place, 'queue')).state.messages).toBe(0);
  await expect.poll(() => lastingKeys(place)).toEqual([]);
  const { grid: other } = await quickGrid(place, []);
  expect(await other.status(handles[7]!.id)).toMatchObject({ state: 'done', output: [1] });
});

test('a draft is found by other processes once it is accepted, and by its own at once', async () => {
  const place = newPlace();
  const [{ grid }, { grid: other }] = await Promise.all([quickGrid(place, []), quickGrid(place, [])]);
  const [first, second] = upTo(2).map(() => grid.submit(Numbers, newPlan(1).plan));
  expect((await grid.status(first!.id)).id).toBe(first!.id);
  await second!.accepted;
  expect((await other.status(second!.id)).id).toBe(second!.id);
});

test.each([
  ['the default policy', Numbers],
  ["'never'", NeverMoved],
])(
  'under %s, drafts whose owner is cut off as their jobs start are adopted, and it then gets their results',
  async (_, Base) => {
    const server = await testServer();
    const place = placeOn(server);
    const proxy = await testProxy(server);
    const ids = new Set<string>();
    class Cutting extends Base {
      override execute(step: Step, job: JobContext) {
        if (ids.add(job.taskId).size === 1) proxy.partition();
        return takeStep(step, job);
      }
    }
    const { grid, addNode } = await quickGrid(place, [Cutting]);
    await addNode(100);
    const { grid: submitter } = await quickGrid({ ...place, servers: proxy.url }, []);
    await submitter.waitForNodes(1);
    const { plan, trail } = newPlan(2);
    const results = Promise.all(upTo(10).map(() => submitter.execute(Cutting, plan)));
    await trail.reached(20);
    for (const id of ids) await expect.poll(() => grid.status(id).catch(() => {})).toMatchObject({ output: [1, 2] });
    proxy.heal();
    expect(await results).toEqual(Array(10).fill([1, 2]));
    expect(trail.marks()).toHaveLength(20);
    await expect.poll(() => lastingKeys(place)).toEqual([]);
  },
);

test('a draft that the store refuses never runs', async () => {
  const server = await testServer({ jetstream: false });
  const { grid, addNode } = await quickGrid(placeOn(server), [Numbers]);
  await addNode();
  const { plan, trail } = newPlan(1);
  const task = grid.submit(Numbers, plan);
  expect((await failureOf(task.result)).code).toBe('NO_JETSTREAM');
  expect((await failureOf(task.accepted)).code).toBe('NO_JETSTREAM');
  expect(trail.marks()).toEqual([]);
});
