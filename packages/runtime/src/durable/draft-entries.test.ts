import { expect, test } from 'vitest';
import { DraftEntries } from './draft-entries.js';

/** An entry has room for two drafts, and none for `huge`. */
async function store(...ids: string[]) {
  const out: string[] = [];
  const timers: (() => void)[] = [];
  const wait = () => timers.splice(0).forEach((callback) => void callback());
  const entries = new DraftEntries(
    { atTurnEnd: queueMicrotask },
    { setTimeout: (callback: () => void) => timers.push(callback), clearTimeout() {} } as any,
    {
      addDrafts(_, drafts) {
        if (drafts.length > 2 || drafts.some(({ id }) => id === 'huge')) return undefined;
        return Promise.resolve(out.push(`add ${drafts.map(({ id }) => id)}`));
      },
      remove: async (revision) => void out.push(`remove ${revision}`),
    },
  );
  return { out, wait, shares: await Promise.all(ids.map((id) => entries.add('lane', { id } as any))) };
}

test('the drafts of one turn share an entry, which goes soon after the last of them', async () => {
  const { out, wait, shares } = await store('a', 'b');
  shares[0]!.leave();
  shares[0]!.leave();
  wait();
  expect(out).toEqual(['add a,b']);
  shares[1]!.leave();
  expect(out).toEqual(['add a,b']);
  wait();
  expect(out).toEqual(['add a,b', 'remove 1']);
});

test('too many are split, and one that fits nowhere gets no share', async () => {
  const { out, shares } = await store('a', 'b', 'huge', 'c');
  expect([out, shares.map(Boolean)]).toEqual([
    ['add a,b', 'add c'],
    [true, true, false, true],
  ]);
});
