import { MemoryStore } from '@rekindle/memory';
import type { Store } from '@rekindle/protocol';
import fc from 'fast-check';
import { beforeAll, describe, expect, test } from 'vitest';
import { type NatsServer, startNatsServer } from '../support/nats-server.js';
import { bytes, connect, gridNames, readLog, realClock, text } from './fixtures.js';

let server: NatsServer;
beforeAll(async () => {
  server = await startNatsServer({ maxPayload: 64 * 1024 });
});

const stores: Record<string, (retention?: number) => Promise<Store>> = {
  memory: async (retention = 60_000) => new MemoryStore({ clock: realClock, retention }),
  nats: async (retention = 60_000) => (await connect({ servers: server.url, ...gridNames(), retention })).store,
};

describe.each(Object.keys(stores))('the %s store', (kind) => {
  const open = stores[kind]!;

  test('is empty before the first write', async () => {
    const store = await open();
    await store.trim('lasting', 'a.b');
    await store.removeAll('expiring', 'a');
    expect(await store.next('lasting', 'a.b', 0)).toBeUndefined();
    expect(await store.keys('expiring', 'a')).toEqual([]);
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
      action: fc.constantFrom('append', 'append', 'append', 'append', 'trimOld', 'trimOld', 'trim', 'removeAll'),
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
    await fc.assert(property, { seed: 1, numRuns: 25, endOnFailure: true });
  });
});
