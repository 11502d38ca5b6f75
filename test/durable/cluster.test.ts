import { beforeAll, expect, test } from 'vitest';
import { startNatsCluster } from '../support/nats-server.js';
import { journalled, newPlan, placeOn, quickGrid } from './harness.js';
import { type Place, streamInfo } from './raw-store.js';
import { Numbers, upTo } from './tasks.js';

let cluster: Awaited<ReturnType<typeof startNatsCluster>>;
beforeAll(async () => {
  cluster = await startNatsCluster();
});

async function replicasOf(place: Place) {
  const streams = [
    await streamInfo(place, 'lasting'),
    await streamInfo(place, 'expiring'),
    await streamInfo(place, 'queue'),
  ];
  return streams.map(({ config }) => config.num_replicas);
}

test('the number of replicas can be set', async () => {
  const place = placeOn(...cluster.servers);
  const { grid, addNode } = await quickGrid(place, [Numbers], { replicas: 1 });
  await addNode();
  expect(await grid.execute(Numbers, newPlan(2).plan)).toEqual(upTo(2));
  expect(await replicasOf(place)).toEqual([1, 1, 1]);
});

test("a cluster holds three replicas, and a task outlives both its owner and the store's leader", async () => {
  const place = placeOn(...cluster.servers);
  const { grid, addNode } = await quickGrid(place, [Numbers], { failureDetectionTimeout: 1000 });
  const owner = await addNode();
  const { plan, open, starts } = newPlan(9, 3, 6);
  const task = grid.submit(Numbers, plan, { detach: true });
  await journalled(task, 3);
  const leader = (await streamInfo(place, 'lasting')).cluster!.leader!;
  await cluster.servers[Number(leader.slice(1))]!.kill();
  open(3);
  await expect.poll(() => task.progress.completed, { timeout: 40_000 }).toBe(6);
  await owner.kill();
  await addNode();
  open(6);
  expect(await task.result).toEqual(upTo(9));
  expect(starts().slice(0, 3)).toEqual([1, 1, 1]);
  await expect.poll(() => replicasOf(place)).toEqual([3, 3, 3]);
}, 90_000);
