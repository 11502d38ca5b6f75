import { expect, test } from 'vitest';
import { DraftEntries } from './draft-entries.js';

/** An entry has room for two drafts, and none for `huge`. */
async function store(...ids: string[]) {
  const out: string[] = [];
  const entries = new DraftEntries(
    { atTurnEnd: queueMicrotask },
    {
      addDrafts(_, drafts) {
        if (drafts.length > 2 || drafts.some(({ id }) => id === 'huge')) return undefined;
        return Promise.resolve(out.push(`add ${drafts.map(({ id }) => id)}`));
      },
      remove: async (revision) => void out.push(`remove ${revision}`),
    },
  );
  return { out, shares: await Promise.all(ids.map((id) => entries.add('lane', { id } as any))) };
}

test('the drafts of one turn share an entry, which goes with the last of them', async () => {
  const { out, shares } = await store('a', 'b');
  shares[0]!.leave();
  shares[0]!.leave();
  expect(out).toEqual(['add a,b']);
  shares[1]!.leave();
  expect(out).toEqual(['add a,b', 'remove 1']);
});

test('too many are split, and one that fits nowhere gets no share', async () => {
  const { out, shares } = await store('a', 'b', 'huge', 'c');
  expect([out, shares.map(Boolean)]).toEqual([
    ['add a,b', 'add c'],
    [true, true, false, true],
  ]);
});
