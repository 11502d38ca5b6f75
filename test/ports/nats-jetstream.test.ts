import { beforeAll, describe, expect, test } from 'vitest';
import { writeEntries } from '../durable/raw-store.js';
import { startNatsCluster, startNatsServer } from '../support/nats-server.js';
import {
  advanceWallClock,
  bytes,
  connect,
  eventSeen,
  gridNames,
  onceAvailable,
  readLog,
  streamsOn,
} from './fixtures.js';

async function raceToCreate(urls: string[], name: string) {
  const writers = await Promise.all([...urls, ...urls].map((servers) => connect({ servers, ...gridNames(name) })));
  await Promise.all(
    writers.map(({ store }, index) => onceAvailable(() => store.append('lasting', `a.${index}`, bytes('x'), 0))),
  );
  expect(await writers[0]!.store.keys('lasting', 'a')).toHaveLength(writers.length);
}

describe('on one server', () => {
  test.each([
    ['server', { jetstream: false }],
    ['account', { config: 'accounts { A { users: [{ user: a, password: a }] } }\nno_auth_user: a' }],
  ])('the lack of JetStream on the %s is named, with the fix', async (_, options) => {
    const { store } = await connect({ servers: (await startNatsServer(options)).url });
    const refusal = { code: 'NO_JETSTREAM', message: expect.stringContaining('nats-server -js') };
    await expect(store.append('lasting', 'a', bytes('x'), 0)).rejects.toMatchObject(refusal);
    await expect(store.next('lasting', 'a', 0)).rejects.toMatchObject(refusal);
    await expect(store.keys('lasting', 'a')).rejects.toMatchObject(refusal);
    await expect(store.trim('lasting', 'a')).rejects.toMatchObject(refusal);
  });

  test('all streams are made by the first write, and again if one is deleted', async () => {
    const { url } = await startNatsServer();
    const [{ store }, streams] = await Promise.all([connect({ servers: url, retention: 5000 }), streamsOn(url)]);
    await store.next('expiring', 'a', 0);
    expect(await streams.names().next()).toEqual([]);
    await store.append('expiring', 'a', bytes('x'), 0);
    expect((await streams.list().next()).map((stream) => stream.config)).toMatchObject([
      { name: 'REKINDLE_default_EXPIRING', storage: 'file', discard: 'new', max_age: 5e9, num_replicas: 1 },
      { name: 'REKINDLE_default_LASTING', storage: 'file', discard: 'new', max_age: 0, num_replicas: 1 },
      { name: 'REKINDLE_default_QUEUE', storage: 'file', retention: 'workqueue', max_age: 0, num_replicas: 1 },
    ]);
    await streams.delete('REKINDLE_default_EXPIRING');
    expect(await store.append('expiring', 'a', bytes('x'), 0)).toBe(1);
  });

  test('the queue is added to the two streams of an earlier release', async () => {
    const { url } = await startNatsServer();
    await writeEntries({ servers: url, grid: 'default' }, [{ area: 'lasting', key: 'a', data: bytes('old') }]);
    const { store } = await connect({ servers: url });
    expect(await store.take('q.a', 1, 1000)).toEqual([]);
    await store.enqueue('q.a', bytes('x'));
    expect(await store.take('q.a', 1, 1000)).toHaveLength(1);
    expect(await readLog(store, 'a')).toEqual(['old']);
  });

  test('consumers go away when unused, and come back', async () => {
    const { url } = await startNatsServer();
    const [{ store }, streams] = await Promise.all([connect({ servers: url }), streamsOn(url)]);
    const consumers = async () => (await streams.list().next()).map(({ state }) => state.consumer_count);
    await store.append('lasting', 'a', bytes('x'), 0);
    await store.enqueue('q.a', bytes('x'));
    expect(await store.read('lasting', 'a', 0)).toHaveLength(1);
    expect(await store.take('q.a', 1, 100)).toHaveLength(1);
    expect(await consumers()).toEqual([0, 0, 1]);
    await expect.poll(consumers).toEqual([0, 0, 0]);
    expect(await store.take('q.a', 1, 100)).toHaveLength(1);
  });

  test("the time is the server's, whatever this process's clock says, and leaves nothing stored", async () => {
    const { store } = await connect({ servers: (await startNatsServer()).url });
    const before = Date.now();
    advanceWallClock();
    expect(await store.now()).toBeLessThan(Date.now() - 10_000);
    expect(await store.now()).toBeGreaterThanOrEqual(before - 1);
    expect(await store.last('expiring', 'clock')).toBeUndefined();
  });

  test('writers may race to create a stream', async () => {
    await raceToCreate([(await startNatsServer()).url], 'race');
  });

  test('more replicas than servers is an invalid option', async () => {
    const { store } = await connect({ servers: (await startNatsServer()).url, replicas: 3 });
    await expect(store.append('lasting', 'a', bytes('x'), 0)).rejects.toMatchObject({ code: 'INVALID_OPTION' });
  });

  test.each(['server', 'stream'])('a full %s refuses writes, keeps its entries, and recovers', async (limited) => {
    const limit = 256 * 1024;
    const server = await startNatsServer(limited === 'server' ? { maxStore: limit } : {});
    const { url } = server;
    const { store, describe } = await connect({ servers: url });
    await store.append('lasting', 'first', bytes('kept'), 0);
    if (limited === 'stream') await (await streamsOn(url)).update('REKINDLE_default_LASTING', { max_bytes: limit });
    const fill = async () => {
      for (let index = 0; index < 50; index++) await store.append('lasting', `a.${index}`, Buffer.alloc(32 * 1024), 0);
    };
    await expect(fill()).rejects.toMatchObject({ code: 'STORE_FULL' });
    expect(await readLog(store, 'first')).toEqual(['kept']);
    await store.removeAll('lasting', 'a');
    if (limited === 'server' && (await describe()).version.startsWith('2.9.')) {
      // 2.9.10 counts purged bytes against the server's limit until it restarts.
      await expect(fill()).rejects.toThrow('until it is restarted');
      await server.restart();
    }
    expect(await onceAvailable(() => store.append('lasting', 'b', bytes('room'), 0))).toBeGreaterThan(0);
  });
});

describe('on a cluster', () => {
  let cluster: Awaited<ReturnType<typeof startNatsCluster>>;
  beforeAll(async () => {
    cluster = await startNatsCluster({ maxPayload: 64 * 1024 });
  });

  test('racing writers get one stream with three replicas', async () => {
    await raceToCreate(cluster.urls, 'race');
    expect((await (await streamsOn(cluster.urls)).info('REKINDLE_race_LASTING')).config.num_replicas).toBe(3);
  });

  test('the largest entry can be read at once through every server', async () => {
    const peers = await Promise.all(cluster.urls.map((servers) => connect({ servers, ...gridNames('large') })));
    const largest = 'x'.repeat(peers[0]!.store.maxEntryBytes);
    await onceAvailable(() => peers[0]!.store.append('lasting', 'a', bytes(largest), 0));
    for (const { store, describe } of peers) {
      expect(await readLog(store, 'a')).toEqual([largest]);
      expect((await describe()).clusterSize).toBe(3);
    }
  });

  test("the death of a stream's leader moves its clients, is reported to the others, and loses nothing", async () => {
    const peers = await Promise.all(cluster.urls.map((servers) => connect({ servers })));
    const allNamed = await Promise.all(peers.map(() => connect({ servers: cluster.urls })));
    await onceAvailable(() => peers[0]!.store.append('lasting', 'a', bytes('one'), 0));
    const { cluster: placement } = await (await streamsOn(cluster.urls)).info('REKINDLE_default_LASTING');
    const leader = Number(placement!.leader!.slice(1));
    await cluster.servers[leader]!.kill();

    await eventSeen(peers[leader]!.events, 'reconnected');
    for (const { events } of [...peers.filter((_, index) => index !== leader), ...allNamed]) {
      await eventSeen(events, 'server-removed');
    }
    const { store } = peers[leader]!;
    const first = await onceAvailable(() => store.next('lasting', 'a', 0));
    await onceAvailable(() => store.append('lasting', 'a', bytes('two'), first!.revision));
    expect(await onceAvailable(() => readLog(store, 'a'))).toEqual(['one', 'two']);
  });
});
