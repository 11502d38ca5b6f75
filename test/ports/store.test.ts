import { MemoryStore } from '@rekindle/memory';
import type { Store, StoreEntry } from '@rekindle/protocol';
import fc from 'fast-check';
import { beforeAll, describe, expect, test } from 'vitest';
import { type NatsServer, startNatsCluster, startNatsServer } from '../support/nats-server.js';
import { bytes, connect, gridNames, onceAvailable, readLog, realClock, text } from './fixtures.js';

let server: NatsServer;
let clusterUrls: string[];
beforeAll(async () => {
  server = await startNatsServer({ maxPayload: 64 * 1024 });
  clusterUrls = (await startNatsCluster({ maxPayload: 64 * 1024 })).urls;
});

const stores: Record<string, (retention?: number) => Promise<Store>> = {
  memory: async (retention = 60_000) => new MemoryStore({ clock: realClock, retention }),
  nats: async (retention = 60_000) => (await connect({ servers: server.url, ...gridNames(), retention })).store,
  async clustered(retention = 60_000) {
    const { store } = await connect({ servers: clusterUrls, ...gridNames(), retention });
    await onceAvailable(() => store.enqueue('first.write', bytes('')));
    return store;
  },
};

const LEASE = 60_000;
const texts = (entries: StoreEntry[]) => entries.map(({ data }) => text(data));
const numbers = (length: number) => Array.from({ length }, (_, index) => `${index}`);

describe.each(Object.keys(stores))('the %s store', (kind) => {
  const open = stores[kind]!;

  test('is empty before the first write', async () => {
    const store = await open();
    await store.trim('lasting', 'a.b');
    await store.removeAll('expiring', 'a');
    expect(await store.next('lasting', 'a.b', 0)).toBeUndefined();
    expect(await store.keys('expiring', 'a')).toEqual([]);
    expect(await store.counts('queue', 'a')).toEqual({});
    expect(await store.last('lasting', 'a.b')).toBeUndefined();
    expect(await store.read('lasting', 'a.b', 0)).toEqual([]);
    expect(await store.take('a.b', 1, LEASE)).toEqual([]);
  });

  test('keeps the newest entries of each history log, whatever the other logs hold', async () => {
    const store = await open();
    await onceAvailable(() => store.record('log.rare', bytes('rare')));
    for (const number of numbers(300)) await store.record('log.busy', bytes(number));
    expect(await store.counts('history', 'log')).toEqual({ 'log.rare': 1, 'log.busy': 256 });
    expect(text((await store.next('history', 'log.busy', 0))!.data)).toBe('44');
    expect(Math.abs((await store.now('history')) - Date.now())).toBeLessThan(1000);
  });

  test.each(['lasting', 'expiring', 'queue'] as const)('finds, counts and removes %s entries', async (area) => {
    const store = await open();
    const first = (await store.append(area, 'a.x', bytes('first'), 0))!;
    const second = (await store.append(area, 'a.x', bytes('second'), first))!;
    await store.append(area, 'a.y.z', bytes('other'), 0);
    expect(await store.counts(area, 'a')).toEqual({ 'a.x': 2, 'a.y.z': 1 });
    expect(texts([(await store.last(area, 'a.x'))!, ...(await store.read(area, 'a.x', first))])).toEqual([
      'second',
      'second',
    ]);
    for (const revision of [first, first]) await store.remove(area, revision);
    expect((await store.next(area, 'a.x', 0))!.revision).toBe(second);
    await store.trim(area, 'a.x');
    await store.remove(area, second);
    expect(await store.counts(area, 'a')).toEqual({ 'a.y.z': 1 });
  });

  test('reads a long log in a few calls of bounded size', async () => {
    const store = await open();
    const revisions = [0];
    for (let index = 0; index < 300; index++) {
      const data = Buffer.alloc(index % 3 ? 10 : 30_000, index);
      revisions.push((await store.append('lasting', 'a', data, revisions.at(-1)!))!);
      if (index % 50 === 0) await store.append('lasting', `a.${index}`, data, 0);
    }
    const batches = [await store.read('lasting', 'a', revisions[1]!)];
    while (batches.at(-1)!.length) batches.push(await store.read('lasting', 'a', batches.at(-1)!.at(-1)!.revision));
    expect(batches.flat().map(({ revision, data }) => [revision, data[0]])).toEqual(
      revisions.slice(2).map((revision, index) => [revision, (index + 1) % 256]),
    );
    expect(batches.length).toBeLessThan(20);
    for (const batch of batches) expect(Buffer.concat(batch.map(({ data }) => data)).length).toBeLessThan(2.1e6);
  });

  test("hands out a key's oldest entries, once each, and again when they are given back", async () => {
    const store = await open();
    const revisions: number[] = [];
    for (const name of numbers(5)) revisions.push(await store.enqueue('q.a', bytes(name)));
    await store.enqueue('q.a.b', bytes('longer key'));
    await store.remove('queue', revisions[1]!);
    const taken = await store.take('q.a', 2, LEASE);
    expect(taken.map(({ revision }) => revision)).toEqual([revisions[0], revisions[2]]);
    await store.settle(taken[0]!.receipt, 'done');
    await store.settle(taken[0]!.receipt, 'done');
    await store.settle(taken[1]!.receipt, 'again');
    expect(texts(await store.take('q.a', 10, LEASE))).toEqual(['2', '3', '4']);
    expect(await store.take('q.a', 10, LEASE)).toEqual([]);
    expect(await store.counts('queue', 'q')).toEqual({ 'q.a': 3, 'q.a.b': 1 });
    await store.remove('queue', revisions[4]!);
    await store.enqueue('q.a', bytes('5'));
    expect(texts(await store.take('q.a', 10, LEASE))).toEqual(['5']);
    await store.trim('queue', 'q.a');
    await store.enqueue('q.a', bytes('6'));
    expect(texts(await store.take('q.a', 10, LEASE))).toEqual(['6']);
    expect(texts(await store.take('q.a.b', 10, LEASE))).toEqual(['longer key']);
  });

  test('hands an entry out again when its lease ends, unless it was settled or removed', async () => {
    const store = await open();
    for (const name of numbers(3)) await store.enqueue('q.a', bytes(name));
    const start = Date.now();
    const [settled, removed] = await store.take('q.a', 3, 500);
    await Promise.all([store.settle(settled!.receipt, 'done'), store.remove('queue', removed!.revision)]);
    const again: StoreEntry[] = [];
    await expect.poll(async () => again.push(...(await store.take('q.a', 3, 500)))).toBeGreaterThan(0);
    expect(Date.now() - start).toBeGreaterThanOrEqual(500);
    expect(texts(again)).toEqual(['2']);
  });

  test('gives racing takers different entries, however many are unsettled', async () => {
    const store = await open();
    const names = numbers(2500);
    await Promise.all(names.map((name) => store.enqueue('q.a', bytes(name))));
    const taken: StoreEntry[] = [];
    const takeAll = async () => {
      while (taken.length < names.length) {
        const entries = await store.take('q.a', 70, LEASE);
        taken.push(...entries);
      }
    };
    await Promise.all(numbers(8).map(takeAll));
    expect(texts(taken).sort()).toEqual(names.sort());
  });

  test('lets one of several racing writers append, and refuses a stale one', async () => {
    const store = await open();
    const revisions = await Promise.all(['0', '1', '2'].map((name) => store.append('lasting', 'a', bytes(name), 0)));
    const winner = revisions.findIndex(Boolean);
    expect(revisions.filter(Boolean)).toHaveLength(1);
    expect(await store.append('lasting', 'a', bytes('next'), revisions[winner]!)).toBeGreaterThan(revisions[winner]!);
    expect(await store.append('lasting', 'a', bytes('stale'), revisions[winner]!)).toBeUndefined();
    expect(await readLog(store, 'a')).toEqual([String(winner), 'next']);
  });

  test('lets one of several racing writers append to a log that has entries', async () => {
    const store = await open();
    let after = (await store.append('lasting', 'a', bytes('first'), 0))!;
    for (let round = 0; round < 10; round++) {
      const revisions = await Promise.all(numbers(5).map((name) => store.append('lasting', 'a', bytes(name), after)));
      expect(revisions.filter(Boolean)).toHaveLength(1);
      after = revisions.find(Boolean)!;
    }
    expect(await readLog(store, 'a')).toHaveLength(11);
  });

  test('hands out an entry whose neighbours were removed, newest first', async () => {
    const store = await open();
    await store.enqueue('q.other', bytes('other'));
    const revisions: number[] = [];
    for (const name of numbers(3)) revisions.push(await store.enqueue('q.a', bytes(name)));
    for (const at of [2, 0]) await store.remove('queue', revisions[at]!);
    const taken = await store.take('q.a', 3, LEASE);
    expect(texts(taken)).toEqual(['1']);
    await store.settle(taken[0]!.receipt, 'done');
    expect(await store.counts('queue', 'q')).toEqual({ 'q.other': 1 });
  });

  test('holds any bytes from none to maxEntryBytes, and refuses more', async () => {
    const store = await open();
    const largest = Buffer.alloc(store.maxEntryBytes, Buffer.from([0, 255, 13, 10]));
    const first = await store.append('lasting', 'a', bytes(''), 0);
    const second = await store.append('lasting', 'a', largest, first!);
    expect((await store.next('lasting', 'a', 0))!.data).toHaveLength(0);
    expect(largest.equals((await store.next('lasting', 'a', first!))!.data)).toBe(true);
    await expect(store.append('lasting', 'a', Buffer.alloc(largest.length + 1), second!)).rejects.toMatchObject({
      code: 'PAYLOAD_TOO_LARGE',
    });
  });

  test('tells the time', async () => {
    const store = await open();
    const before = Date.now();
    const times = await Promise.all([store.now(), store.now()]);
    for (const time of times) expect(time).toSatisfy((ms: number) => ms >= before - 1 && ms <= Date.now() + 1);
  });

  test('trimming below the first revision removes nothing', async () => {
    const store = await open();
    await store.trim('lasting', 'a', await store.append('lasting', 'a', bytes('kept'), 0));
    await store.trim('lasting', 'a', 0);
    expect(await readLog(store, 'a')).toEqual(['kept']);
  });

  test('only the expiring area loses entries with age', async () => {
    const store = await open(1000);
    await store.append('lasting', 'a.b', bytes('stays'), 0);
    await store.append('expiring', 'a.b', bytes('goes'), 0);
    expect(text((await store.next('expiring', 'a.b', 0))!.data)).toBe('goes');
    await expect.poll(() => store.keys('expiring', 'a')).toEqual([]);
    expect(await store.append('expiring', 'a.b', bytes('again'), 0)).toBeGreaterThan(0);
    expect(await readLog(store, 'a.b')).toEqual(['stays']);
  });

  test('any sequence of calls leaves what plain lists would hold', async () => {
    const keys = ['a', 'a.x', 'a.y', 'a.x.z', 'ab.x'];
    const step = fc.record({
      action: fc.constantFrom(
        'append',
        'append',
        'append',
        'append',
        'trimOld',
        'trimOld',
        'trim',
        'remove',
        'removeAll',
      ),
      key: fc.constantFrom(...keys),
      position: fc.nat(3),
    });
    const property = fc.asyncProperty(fc.array(step, { minLength: 20, maxLength: 60 }), async (steps) => {
      const store = await open();
      const logs = new Map(keys.map((key) => [key, [] as { revision: number; text: string }[]]));
      const under = (prefix: string) => keys.filter((key) => key.startsWith(`${prefix}.`) && logs.get(key)!.length);
      for (const [index, { action, key, position }] of steps.entries()) {
        const log = logs.get(key)!;
        if (action === 'append') {
          const revision = await store.append('lasting', key, bytes(`${index}`), log.at(-1)?.revision ?? 0);
          expect(revision).toBeGreaterThan(Math.max(0, ...[...logs.values()].flat().map((entry) => entry.revision)));
          log.push({ revision: revision!, text: `${index}` });
        } else if (action === 'trimOld' && log[position]) {
          await store.trim('lasting', key, log[position].revision);
          log.splice(0, position);
        } else if (action === 'remove' && log[0]) {
          await store.remove('lasting', log.shift()!.revision);
        } else if (action === 'trim') {
          await store.trim('lasting', key);
          log.length = 0;
        } else if (action === 'removeAll') {
          await store.removeAll('lasting', key);
          for (const removed of under(key)) logs.set(removed, []);
        }
        expect((await store.keys('lasting', 'a')).sort()).toEqual(under('a').sort());
      }
      for (const [key, log] of logs) expect(await readLog(store, key)).toEqual(log.map((entry) => entry.text));
    });
    await fc.assert(property, { seed: 1, numRuns: kind === 'clustered' ? 3 : 25, endOnFailure: true });
  });
});
