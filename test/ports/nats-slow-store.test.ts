import { randomBytes } from 'node:crypto';
import { connect as connectClient } from 'nats';
import { expect, onTestFinished, test } from 'vitest';
import { startNatsServer } from '../support/nats-server.js';
import { type ProxyOptions, startProxy } from '../support/proxy.js';
import { bytes, connect } from './fixtures.js';

async function behind(speed: ProxyOptions) {
  const server = await startNatsServer();
  const proxy = await startProxy(server, speed);
  onTestFinished(() => proxy.stop());
  return { server, near: await connect({ servers: server.url }), far: await connect({ servers: proxy.url }) };
}

test('a burst of large entries, written and read, leaves room for heartbeats', async () => {
  const { far } = await behind({ bitsPerSecond: 8e6, roundTripMs: 40 });
  const { store, transport } = far;
  const keys = Array.from({ length: 20 }, (_, index) => `a.${index}`);
  const data = randomBytes(store.maxEntryBytes);
  let longestTrip = 0;
  let isDone = false;
  const pinging = (async () => {
    while (!isDone) {
      const start = performance.now();
      await transport.flush();
      longestTrip = Math.max(longestTrip, performance.now() - start);
    }
  })();
  // Sent at once, each burst would hold the link for about three seconds.
  await Promise.all(keys.map((key) => store.append('lasting', key, data, 0)));
  const entries = await Promise.all(keys.map((key) => store.next('lasting', key, 0)));
  isDone = true;
  await pinging;
  expect(entries.filter((entry) => data.equals(entry!.data))).toHaveLength(keys.length);
  expect(longestTrip).toBeLessThan(1500);
  expect(far.events).toEqual([]);
});

test('a 1 MB entry of an earlier release is read over a link that takes longer than the timeout', async () => {
  const { server, near, far } = await behind({ bitsPerSecond: 3e6, roundTripMs: 40 });
  const first = (await near.store.append('lasting', 'a', bytes('first'), 0))!;
  const client = await connectClient({ servers: server.url });
  onTestFinished(() => client.close());
  const data = randomBytes(1_040_000);
  await client.request('rekindle.default.store.lasting.a', data, { timeout: 20_000 });
  const [entry] = await far.store.read('lasting', 'a', first);
  expect(data.equals(entry!.data)).toBe(true);
});

test.each([4096, 65_536])('the reply with the largest entry fits a max_payload of %i', async (maxPayload) => {
  const { url } = await startNatsServer({ maxPayload });
  const { store } = await connect({ servers: url });
  await store.append('lasting', `a.${'k'.repeat(500)}`, Buffer.alloc(store.maxEntryBytes), 0);
  const client = await connectClient({ servers: url });
  onTestFinished(() => client.close());
  const reply = await client.request('$JS.API.STREAM.MSG.GET.REKINDLE_default_LASTING', '{"seq":1}', {
    timeout: 20_000,
  });
  expect(reply.data.length).toBeGreaterThan(store.maxEntryBytes);
  expect(reply.data.length).toBeLessThan(maxPayload);
});
