import { MemoryStore } from '@rekindle/memory';
import { expect, test } from 'vitest';
import { Housekeeping } from './housekeeping.js';
import { StoredTask } from './stored-task.js';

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
