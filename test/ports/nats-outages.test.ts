import { describe, expect, onTestFinished, test } from 'vitest';
import { startNatsServer } from '../support/nats-server.js';
import { startProxy } from '../support/proxy.js';
import { bytes, connect, eventSeen, inbox, onceAvailable, readLog } from './fixtures.js';

const UNAVAILABLE = { code: 'STORE_UNAVAILABLE' };
const openSockets = () => process.getActiveResourcesInfo().filter((resource) => resource.startsWith('TCP')).length;

test('no server gives the URL and the fix, without the password', async () => {
  const server = await startNatsServer();
  await server.stop();
  const error = await connect({ servers: server.url.replace('//', '//me:hunter2@') }).catch((thrown) => thrown);
  expect(error.code).toBe('CONNECTION_FAILED');
  expect(error.message).toContain(server.url);
  expect(error.message).toContain('nats-server -js');
  expect(error.message).not.toContain('hunter2');
});

test('the first connect passes over a dead server, and outlasts a slow one', async () => {
  const [dead, slow] = await Promise.all([startNatsServer(), startNatsServer({ maxPayload: 4096 })]);
  await dead.stop();
  slow.freeze();
  setTimeout(() => slow.thaw(), 2500);
  const { describe } = await connect({ servers: `${dead.url}, ${slow.url}` });
  expect(await describe()).toEqual({
    server: slow.url,
    version: expect.stringMatching(/^2\./),
    maxPayload: 4096,
    jetStream: true,
    clusterSize: 1,
    roundTripMs: expect.any(Number),
  });
});

test.each(['SIGKILL', 'SIGINT'] as const)('subscriptions and entries outlive a restart by %s', async (signal) => {
  const server = await startNatsServer();
  const { transport, store, events } = await connect({ servers: server.url });
  const before = await inbox(transport, 'x');
  const revision = await store.append('lasting', 'a', bytes('one'), 0);
  await server.kill(signal);
  await eventSeen(events, 'disconnected');
  const during = await inbox(transport, 'x');
  transport.publish('x', bytes('dropped'));
  await expect(store.next('lasting', 'a', 0)).rejects.toMatchObject(UNAVAILABLE);
  await server.restart();
  await eventSeen(events, 'reconnected');
  transport.publish('x', bytes('heard'));
  await expect.poll(() => [before, during]).toEqual([['heard'], ['heard']]);
  await onceAvailable(() => store.append('lasting', 'a', bytes('two'), revision!));
  expect(await readLog(store, 'a')).toEqual(['one', 'two']);
  expect(events.map((event) => event.type)).toEqual(['disconnected', 'reconnected']);
});

test('a blocked event loop does not cost the connection', async () => {
  const { transport, events } = await connect({ servers: (await startNatsServer()).url });
  const received = await inbox(transport, 'x');
  Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, 4000);
  transport.publish('x', bytes('still here'));
  await expect.poll(() => received).toEqual(['still here']);
  expect(events).toEqual([]);
});

describe('with a frozen server', () => {
  async function frozen() {
    const server = await startNatsServer();
    const socketsBefore = openSockets();
    const ports = await connect({ servers: server.url });
    server.freeze();
    return { server, socketsBefore, ...ports };
  }

  test('flush and store calls end although the socket is full, and the thaw reconnects', async () => {
    const { server, transport, store, events } = await frozen();
    for (let count = 0; count < 2048; count++) transport.publish('x', Buffer.alloc(16 * 1024));
    await Promise.all([transport.flush(), expect(store.keys('lasting', 'a')).rejects.toMatchObject(UNAVAILABLE)]);
    await eventSeen(events, 'disconnected');
    server.thaw();
    await eventSeen(events, 'reconnected');
  });

  test('close is prompt and leaves no socket', async () => {
    const { transport, socketsBefore } = await frozen();
    const start = performance.now();
    await transport.close();
    expect(performance.now() - start).toBeLessThan(4000);
    await expect.poll(openSockets).toBeLessThanOrEqual(socketsBefore);
  });

  test('close in the middle of a dial leaves no socket', async () => {
    const { transport, events, socketsBefore } = await frozen();
    await eventSeen(events, 'disconnected');
    await expect.poll(openSockets).toBeGreaterThan(socketsBefore);
    await transport.close();
    await expect.poll(openSockets).toBeLessThanOrEqual(socketsBefore);
  });
});

describe('through a faulty link', () => {
  async function proxied() {
    const server = await startNatsServer();
    const proxy = await startProxy(server);
    onTestFinished(() => proxy.stop());
    return { proxy, near: await connect({ servers: server.url }), far: await connect({ servers: proxy.url }) };
  }

  test('a reset is a disconnect and a reconnect', async () => {
    const { proxy, far } = await proxied();
    proxy.reset();
    await expect.poll(() => far.events).toEqual([{ type: 'disconnected' }, { type: 'reconnected' }]);
  });

  test('a message that takes many seconds to cross does not cost the connection, either way', async () => {
    const { proxy, near, far } = await proxied();
    const heard = await Promise.all([inbox(near.transport, 'up'), inbox(far.transport, 'down')]);
    const other = await startProxy({ port: proxy.serverPorts[0] });
    onTestFinished(() => other.stop());
    const sender = await connect({ servers: other.url });
    for (const link of [proxy, other]) link.throttle({ bitsPerSecond: 1e6 });
    sender.transport.publish('up', Buffer.alloc(640_000));
    near.transport.publish('down', Buffer.alloc(640_000));
    await expect.poll(() => heard.map(({ length }) => length)).toEqual([1, 1]);
    expect([sender.events, far.events]).toEqual([[], []]);
  });

  test('a partition looks like silence to others, and heals', async () => {
    const { proxy, near, far } = await proxied();
    await inbox(far.transport, 'probe.far');
    proxy.partition();
    await eventSeen(far.events, 'disconnected');
    near.transport.probe('probe.far');
    near.transport.probe('probe.nobody');
    await expect.poll(() => near.events).toEqual([{ type: 'no-listener', subject: 'probe.nobody' }]);
    proxy.heal();
    await eventSeen(far.events, 'reconnected');
  });

  test.each(['PUB', 'MSG'])('a lost %s takes nothing else with it', async (kind) => {
    const { proxy, far } = await proxied();
    const received = await inbox(far.transport, 'x');
    proxy.drop = (message) => message.kind === kind && message.payload.toString() === 'lost';
    const sent = ['PUB x 1\r\n'.repeat(20_000), 'lost', 'last'];
    for (const message of sent) far.transport.publish('x', bytes(message));
    await expect.poll(() => received).toEqual([sent[0], 'last']);
    expect(proxy.dropped).toBe(1);
  });

  test('a write whose acknowledgement is lost is unavailable, and has happened', async () => {
    const { proxy, near, far } = await proxied();
    proxy.drop = ({ kind, payload }) => kind === 'MSG' && /"seq": ?1\b/.test(payload.toString());
    await expect(far.store.append('lasting', 'a', bytes('one'), 0)).rejects.toMatchObject(UNAVAILABLE);
    expect(await readLog(near.store, 'a')).toEqual(['one']);
  });
});
