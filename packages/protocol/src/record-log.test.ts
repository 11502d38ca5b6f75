import fc from 'fast-check';
import { expect, test } from 'vitest';
import { RecordLog } from './record-log.js';
import type { Store, StoreEntry } from './store.js';

fc.configureGlobal({ seed: 20_006, numRuns: 200 });

/** One log with tiny entries, whose writer can be made to die or to lose its acknowledgements. */
class FaultyStore {
  readonly maxEntryBytes = 32;
  entries: StoreEntry[] = [];
  calls: string[] = [];
  appendsLeft = Number.POSITIVE_INFINITY;
  losesAcknowledgements = false;
  #revision = 0;

  async append(_area: string, _key: string, data: Uint8Array, after: number) {
    if (this.appendsLeft-- <= 0) throw new Error('the writer died');
    if (data.length > this.maxEntryBytes) throw new RangeError('the entry is too long');
    if (after !== (this.entries.at(-1)?.revision ?? 0)) return undefined;
    this.entries.push({ revision: ++this.#revision, data });
    return this.losesAcknowledgements ? undefined : this.#revision;
  }

  async next(_area: string, _key: string, after: number) {
    this.calls.push('next');
    return this.entries.find(({ revision }) => revision > after);
  }

  async last() {
    this.calls.push('last');
    return this.entries.at(-1);
  }

  async read(_area: string, _key: string, after: number) {
    this.calls.push('read');
    return this.entries.filter(({ revision }) => revision > after).slice(0, 1000);
  }

  async remove(_area: string, removed: number) {
    this.calls.push('remove');
    this.entries = this.entries.filter(({ revision }) => revision !== removed);
  }

  async trim(_area: string, _key: string, before = Number.POSITIVE_INFINITY) {
    this.entries = this.entries.filter(({ revision }) => revision >= before);
  }

  open() {
    return new RecordLog<string>(this as unknown as Store, 'lasting', 'log');
  }

  async records() {
    return (await this.open().read()).map(({ record }) => record);
  }
}

const record = fc.string({ maxLength: 100, size: 'max' });
const records = fc.array(record, { minLength: 1, maxLength: 6 });

test('records of any size are read back once each, though acknowledgements get lost', () =>
  fc.assert(
    fc.asyncProperty(records, fc.boolean(), async (written, losesAcknowledgements) => {
      const store = Object.assign(new FaultyStore(), { losesAcknowledgements });
      const [writer, follower] = [store.open(), store.open()];
      for (const record of written) {
        const revision = await writer.append(record);
        expect(await follower.read()).toEqual([{ record, revision }]);
      }
      expect(await store.records()).toEqual(written);
    }),
  ));

test('a record whose writer died part-way is never read, and its successor carries on', () =>
  fc.assert(
    fc.asyncProperty(fc.array(fc.tuple(record, fc.nat(5))), async (writers) => {
      const store = new FaultyStore();
      const finished: string[] = [];
      for (const [record, appendsLeft] of writers) {
        const log = Object.assign(store, { appendsLeft }).open();
        await log.read();
        await log.append(record).then(
          () => finished.push(record),
          (error) => expect(error.message).toBe('the writer died'),
        );
      }
      expect(await store.records()).toEqual(finished);
      const latecomer = Object.assign(store, { appendsLeft: 100 }).open();
      expect((await latecomer.last())?.record).toBe(finished.at(-1));
      expect(await latecomer.append('more')).toBeDefined();
    }),
  ));

test('of two writers that race with different records, only one succeeds', () =>
  fc.assert(
    fc.asyncProperty(record, async (start) => {
      const store = new FaultyStore();
      const rivals = [`${start}a`, `${start}b`];
      const revisions = await Promise.all(rivals.map((record) => store.open().append(record)));
      const winners = rivals.filter((_, at) => revisions[at] !== undefined);
      expect(winners).toHaveLength(1);
      expect(await store.records()).toEqual(winners);
    }),
  ));

test("trimming at a record's revision keeps that record and the later ones", () =>
  fc.assert(
    fc.asyncProperty(records, fc.nat(), async (written, pick) => {
      const store = new FaultyStore();
      const log = store.open();
      const revisions: (number | undefined)[] = [];
      for (const record of written) revisions.push(await log.append(record));
      await log.trim(revisions[pick % written.length]);
      expect(await store.records()).toEqual(written.slice(pick % written.length));
    }),
  ));

test.each([
  [0, ['next']],
  [1, ['next', 'last']],
  [3, ['next', 'last', 'next', 'next']],
  [2500, ['next', 'last', 'next', 'next', 'next', 'read', 'read', 'read']],
])('reading %i records takes few calls, and finding the newest takes one', async (length, calls) => {
  const store = new FaultyStore();
  const writer = store.open();
  for (let index = 0; index < length; index++) await writer.append(`${index}`);
  expect(await store.records()).toHaveLength(length);
  expect(store.calls.splice(0)).toEqual(calls);
  expect((await store.open().last())?.record).toBe(length ? `${length - 1}` : undefined);
  expect(store.calls).toEqual(['last']);
});

test('clearing removes what was seen or skipped, and spares what was written since', () =>
  fc.assert(
    fc.asyncProperty(records, fc.constantFrom('read', 'last'), async (written, method) => {
      const store = new FaultyStore();
      const [writer, cleaner] = [store.open(), store.open()];
      for (const record of written) await writer.append(record);
      await cleaner[method]();
      await writer.append('later');
      await cleaner.clear();
      expect(await store.records()).toEqual(['later']);
      await writer.clear();
      expect(store.entries).toEqual([]);
      expect(await writer.append('anew')).toBeDefined();
    }),
  ));

test('a short log is cleared entry by entry', async () => {
  const store = new FaultyStore();
  const log = store.open();
  for (const record of ['a', 'b']) await log.append(record);
  await log.clear();
  expect(store.calls).toEqual(['remove', 'remove']);
});

test('an entry in a later format is refused, with the fix', async () => {
  const store = new FaultyStore();
  await store.open().append('record');
  store.entries[0]!.data[0] = 200;
  await expect(store.records()).rejects.toMatchObject({
    code: 'STORE_FORMAT',
    message: expect.stringMatching(/format version 200.*Upgrade/),
  });
});
