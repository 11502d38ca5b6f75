import { attributeTopology, GridTask, GridTaskDurable, GridTaskSpis } from 'rekindle';
import { expect, test } from 'vitest';
import { newPlan, quickGrid, sharedServer } from './harness.js';
import { journalOf, lastingKeys, streamInfo } from './raw-store.js';
import { Numbers, upTo } from './tasks.js';

const newPlace = sharedServer();

function recorders() {
  const started: string[] = [];
  @GridTaskDurable()
  class One extends GridTask {
    split(label: string) {
      started.push(label);
      return [label];
    }

    execute(label: string) {
      return label;
    }
  }
  class Other extends One {}
  return { started, One, Other };
}

test('stored tasks start by priority, and then oldest first', async () => {
  const { started, One, Other } = recorders();
  const { grid, addNode } = await quickGrid(newPlace(), [One, Other]);
  const groups = [
    ['old', One, 0],
    ['young', Other, 0],
    ['last', One, -1],
    ['urgent', Other, 5],
  ] as const;
  const handles = [];
  for (const [group, task, priority] of groups) {
    for (const n of upTo(20)) {
      handles.push(grid.submit(task, `${group} ${n}`, { detach: true, priority }));
      await handles.at(-1)!.accepted;
    }
  }
  await addNode(1);
  await Promise.all(handles.map(({ result }) => result));
  const order = ['urgent', 'old', 'young', 'last'].flatMap((group) => upTo(20).map((n) => `${group} ${n}`));
  expect(started).toEqual(order);
});

test('a node takes only what it has room for, so one that starts later gets its share', async () => {
  const place = newPlace();
  const { grid, addNode } = await quickGrid(place, [Numbers]);
  const { plan, trail, open } = newPlan(1, 0);
  const handles = upTo(30).map((n) => grid.submit(Numbers, plan, { id: `task${n}`, detach: true }));
  await Promise.all(handles.map(({ accepted }) => accepted));
  await addNode(1);
  await trail.reached(1);
  await addNode(1);
  await trail.reached(2);
  const owners = async () => {
    const claimed = (await lastingKeys(place)).filter((key) => key.startsWith('journal.'));
    return Promise.all(
      claimed.map(async (key) => (await journalOf(place, key.slice('journal.'.length)))[0].owner.host),
    );
  };
  await expect.poll(async () => new Set(await owners()).size).toBe(2);
  expect((await owners()).length).toBeLessThan(20);
  open();
  await Promise.all(handles.map(({ result }) => result));
  expect(trail.marks()).toHaveLength(30);
  await expect.poll(async () => (await streamInfo(place, 'queue')).state.messages).toBe(0);
});

test('tasks that wait for other nodes hold up none that can run', async () => {
  const { One } = recorders();
  @GridTaskSpis({ topologySpi: attributeTopology({ zone: 'nowhere' }) })
  class Stranded extends One {}
  const { grid, addNode } = await quickGrid(newPlace(), [One, Stranded]);
  await Promise.all(upTo(50).map((n) => grid.submit(Stranded, `${n}`, { detach: true }).accepted));
  await addNode(1);
  expect(await grid.execute(One, 'runs', { detach: true })).toEqual(['runs']);
});

test('all the tasks of an owner that goes are adopted, with no job started again', async () => {
  const place = newPlace();
  const { grid, addNode } = await quickGrid(place, [Numbers], { failureDetectionTimeout: 5000 });
  await Promise.all([addNode(10), addNode(10)]);
  const { grid: submitter } = await quickGrid(place, [], { failureDetectionTimeout: 5000 });
  const { plan, trail, open } = newPlan(1, 0);
  await Promise.all(upTo(300).map((n) => submitter.submit(Numbers, plan, { id: `task${n}` }).accepted));
  await trail.reached(20);
  await submitter.stop();
  open();
  expect(await Promise.all(upTo(300).map(async (n) => (await grid.attach(`task${n}`)).result))).toEqual(
    Array(300).fill([1]),
  );
  expect(trail.marks()).toHaveLength(300);
});
