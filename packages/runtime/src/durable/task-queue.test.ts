import { MemoryStore } from '@rekindle/memory';
import { expect, test } from 'vitest';
import { KEPT_LANE, ownedLane, TaskQueue, waitingLane } from './task-queue.js';

const newQueue = () => new TaskQueue(new MemoryStore({ clock: { now: () => 0 } as any, retention: 1000 }));

test("a lane gives back its tasks' name, version, priority and host, whatever their text", async () => {
  const queue = newQueue();
  const spec: any = { name: 'a.b *', options: { priority: -1.5 } };
  await queue.add(waitingLane(spec, { version: 'any' }), { id: 'x' });
  await queue.add(ownedLane(spec, 'any', 'host'), { id: 'y' });
  await queue.add(KEPT_LANE, { id: 'z' });
  expect(await queue.survey()).toMatchObject({
    kept: 1,
    lanes: [
      { name: 'a.b *', version: { version: 'any' }, priority: -1.5, host: undefined, size: 1 },
      { name: 'a.b *', version: 'any', host: 'host', size: 1 },
    ],
  });
});

test('tasks with other SPIs wait in another lane, so that a node can leave them alone', () => {
  const laneWith = (name: string) =>
    waitingLane({ name: 'T', options: {}, spis: { failoverSpi: { name } } } as any, 'any');
  expect(laneWith('mine')).toBe(laneWith('mine'));
  expect(laneWith('mine')).not.toBe(laneWith('always'));
});
