import { MemoryStore } from '@rekindle/memory';
import { expect, test } from 'vitest';
import { storedCheckpoints } from './stored-checkpoints.js';

test("an owner's save replaces the one before it, and is refused once a later owner has saved", async () => {
  const store = new MemoryStore({ clock: { now: () => 0 } as any, retention: 1000 });
  const [first, second] = [1, 2].map((term) => {
    const [spi, scope] = [storedCheckpoints(store), { id: 't', durable: true, term }];
    return {
      save: (text: string) => spi.save(scope, 0, 'key', Buffer.from(text)),
      load: async () => String(await spi.load(scope, 0, 'key')),
    };
  }) as [any, any];
  await first.save('a');
  expect(await second.load()).toBe('a');
  await second.save('b');
  await expect(first.save('c')).rejects.toMatchObject({ code: 'CHECKPOINT_REFUSED' });
  expect(await second.load()).toBe('b');
});
