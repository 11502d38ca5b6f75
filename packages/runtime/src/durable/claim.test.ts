import { MemoryStore } from '@rekindle/memory';
import { expect, test } from 'vitest';
import { claimTask } from './claim.js';
import { JournalWriter } from './journal-writer.js';
import { StoredTask } from './stored-task.js';

function storedTask() {
  const clock: any = { now: () => 0 };
  const storage = { store: new MemoryStore({ clock, retention: 1000 }), world: { clock, random: () => 0 } };
  const out: string[] = [];
  let claims = 0;
  async function claim(host: string, deadHost?: string) {
    const stored = new StoredTask(storage, 't');
    const claimed = await claimTask(storage, stored, { origin: host, host, nonce: `${++claims}`, deadHost });
    if (claimed.outcome !== 'adopted') return { says: claimed.outcome };
    const { record } = claimed.history.at(-1)!;
    const listener = { fenced: () => out.push(`${host} is fenced`), failed: () => out.push('failed'), idle() {} };
    const writer = new JournalWriter(stored.journal, record, listener);
    function write(type: 'release' | 'retry') {
      writer.write({ type });
      return writer.settled;
    }
    return { says: `term ${record.owner.term}, retries ${record.owner.retries}`, write };
  }
  return { claim, out, storage, stored: new StoredTask(storage, 't') };
}

test('of claims that race, one succeeds', async () => {
  const { claim } = storedTask();
  const claims = await Promise.all([claim('a'), claim('b'), claim('c')]);
  expect(claims.map(({ says }) => says).sort()).toEqual(['owned', 'owned', 'term 1, retries 0']);
});

test('a task is taken only from the host that is dead, which is then fenced', async () => {
  const { claim, out } = storedTask();
  const first = await claim('a');
  expect((await claim('b', 'c')).says).toBe('owned');
  expect((await claim('b', 'a')).says).toBe('term 2, retries 0');
  expect([await first.write!('release'), out]).toEqual([false, ['a is fenced']]);
});

test.each([
  ['release', 'term 2, retries 0'],
  ['retry', 'term 2, retries 1'],
] as const)('after a %s anyone may claim it, even its first owner', async (type, says) => {
  const { claim } = storedTask();
  await (await claim('a')).write!(type);
  expect((await claim('a')).says).toBe(says);
});

test('a task that has ended is not adopted', async () => {
  const { claim, stored } = storedTask();
  await stored.writeEnd({ name: 'T' } as any);
  expect((await claim('a')).says).toBe('ended');
});

test('the first end stands, also for a writer that has just read it', async () => {
  const { stored, storage } = storedTask();
  await new StoredTask(storage, 't').writeEnd({ name: 'cancelled' } as any);
  await stored.readEnd();
  expect(await stored.writeEnd({ name: 'succeeded' } as any)).toEqual({ name: 'cancelled' });
  expect(await stored.readEnd()).toEqual({ name: 'cancelled' });
});
