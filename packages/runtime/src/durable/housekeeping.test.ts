import { MemoryStore } from '@rekindle/memory';
import { expect, test } from 'vitest';
import { Housekeeping } from './housekeeping.js';
import { StoredTask } from './stored-task.js';
import { ownedLane, TaskQueue, waitingLane } from './task-queue.js';

test('a journal with no spec is removed only at the second look, since a draft may be being filed', async () => {
  const clock: any = { now: () => 0 };
  const store = new MemoryStore({ clock, retention: 1000 });
  const services: any = { store, world: { clock, random: () => 0 } };
  const housekeeping = new Housekeeping(services, async () => {});
  for (const id of ['filed', 'stray']) await new StoredTask(services, id).journal.append({ type: 'claim' } as any);
  await housekeeping.removeStrays([]);
  expect(housekeeping.hasSuspectedStrays).toBe(true);
  await new StoredTask(services, 'filed').create({ submission: 's' } as any);
  await housekeeping.removeStrays([]);
  expect([await store.keys('lasting', 'journal'), housekeeping.hasSuspectedStrays]).toEqual([['journal.filed'], false]);
});

test('a task that no lane holds is queued, though stale entries make up the count', async () => {
  const clock: any = { now: () => 0 };
  const services: any = { store: new MemoryStore({ clock, retention: 1000 }), world: { clock, random: () => 0 } };
  const housekeeping = new Housekeeping(services, async () => {});
  const queue = new TaskQueue(services.store);
  const spec: any = { submission: 's', name: 'T', options: {} };
  await new StoredTask(services, 'forgotten').create(spec);
  await queue.add(ownedLane(spec, 'any', 'busy'), { id: 'ended' });
  const look = async () => housekeeping.queueForgotten((await queue.survey()).lanes, 0);
  expect([await look(), await look(), await look()]).toEqual([false, true, false]);
  expect(await queue.peek(waitingLane(spec, { version: undefined }))).toMatchObject({ id: 'forgotten' });
});
