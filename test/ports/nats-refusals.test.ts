import { connect as connectClient } from 'nats';
import { describe, expect, onTestFinished, test } from 'vitest';
import { startNatsCluster, startNatsServer } from '../support/nats-server.js';
import { bytes, connect, onceAvailable, readLog, streamsOn } from './fixtures.js';

const MIB = 2 ** 20;
const LASTING = 'REKINDLE_default_LASTING';

const account = (limits: string) =>
  `accounts { A { users: [{ user: a, password: a }], jetstream { ${limits} } } }\nno_auth_user: a`;
const onAccount = async (limits: string) => (await startNatsServer({ config: account(limits) })).url;

async function sizesOn(url: string) {
  return (await (await streamsOn(url)).list().next()).map(({ config }) => config.max_bytes / MIB);
}

describe('a lasting refusal is reported with its cause', () => {
  const refused = (cause: RegExp) => ({ code: 'STORE_REFUSED', message: expect.stringMatching(cause) });

  test("another stream has the grid's subjects", async () => {
    const { url } = await startNatsServer();
    await (await streamsOn(url)).add({ name: 'AUDIT', subjects: ['rekindle.*.store.>'] });
    const { store } = await connect({ servers: url });
    await expect(store.append('lasting', 'a', bytes('x'), 0)).rejects.toMatchObject(refused(/LASTING.*overlap.*10065/));
  });

  test.each([
    [{ max_msg_size: 100 }, 'append', /size exceeds.*10054/],
    [{ sealed: true }, 'append', /sealed/],
    [{ sealed: true }, 'trim', /sealed.*10109/],
    [{ deny_purge: true }, 'trim', /not permitted/],
    [{ deny_delete: true }, 'remove', /not permitted/],
  ] as const)('a stream with %o refuses %s', async (setting, method, cause) => {
    const { url } = await startNatsServer();
    const { store } = await connect({ servers: url });
    const revision = (await store.append('lasting', 'a', bytes('x'), 0))!;
    await (await streamsOn(url)).update(LASTING, setting as object);
    const calls = {
      append: () => store.append('lasting', 'a', Buffer.alloc(200), revision),
      trim: () => store.trim('lasting', 'a'),
      remove: () => store.remove('lasting', revision),
    };
    await expect(calls[method]()).rejects.toMatchObject(refused(cause));
  });

  test('the account has too few streams', async () => {
    const { store } = await connect({ servers: await onAccount('max_streams: 2') });
    await expect(store.append('lasting', 'a', bytes('x'), 0)).rejects.toMatchObject({
      code: 'STORE_FULL',
      message: expect.stringContaining('maximum number of streams'),
    });
  });
});

test.each([
  [{ code: 503, err_code: 10008, description: 'JetStream system temporarily unavailable' }, 'STORE_UNAVAILABLE'],
  [{ code: 503, description: 'raft: not leader' }, 'STORE_UNAVAILABLE'],
  [{ code: 500, err_code: 10118, description: 'stream is offline' }, 'STORE_UNAVAILABLE'],
  [{ code: 503, err_code: 10077, description: 'store is closed' }, 'STORE_UNAVAILABLE'],
  [{ code: 500, err_code: 10052, description: 'stream configuration is invalid' }, 'STORE_REFUSED'],
  [{ code: 400, err_code: 10120, description: 'no applicable tiered limit present' }, 'STORE_REFUSED'],
  [{ code: 400, err_code: 19999, description: 'from a later release' }, 'STORE_REFUSED'],
])('the answer %o, which a server gives only in rare states, is %s', async (error, code) => {
  const { url } = await startNatsServer({ jetstream: false });
  const standIn = await connectClient({ servers: url });
  onTestFinished(() => standIn.close());
  standIn.subscribe('$JS.API.>', { callback: (_, request) => request.respond(JSON.stringify({ error })) });
  await standIn.flush();
  await expect((await connect({ servers: url })).store.next('lasting', 'a', 0)).rejects.toMatchObject({ code });
});

describe('an account with limits', () => {
  test.each([
    ['max_file: 64MB, max_mem: 0', [14, 16, 2]],
    ['max_file: 64MB, disk_max_stream_bytes: 8MB', [8, 8, 2]],
    ['', [896, 1024, 128]],
  ])('that requires max_bytes gets streams that fit: %s', async (limits, sizes) => {
    const url = await onAccount(`max_bytes_required: true\n${limits}`);
    const { store } = await connect({ servers: url });
    await store.append('lasting', 'a', bytes('one'), 0);
    await store.enqueue('q.a', bytes('x'));
    expect(await sizesOn(url)).toEqual(sizes.map((size) => expect.closeTo(size, 0)));
    expect(await store.read('lasting', 'a', 0)).toHaveLength(1);
    expect(await store.take('q.a', 1, 1000)).toHaveLength(1);
  });

  test('on a cluster counts each replica against the limit', async () => {
    const { urls } = await startNatsCluster({ config: account('max_bytes_required: true, max_file: 96MB') });
    const { store } = await connect({ servers: urls });
    await onceAvailable(() => store.append('lasting', 'a', bytes('one'), 0));
    const sizes = await sizesOn(urls[0]!);
    expect(3 * sizes.reduce((sum, size) => sum + size)).toBeLessThanOrEqual(48);
    expect(Math.max(...sizes)).toBeGreaterThan(6);
  });

  test('gets the size that was asked for', async () => {
    const url = await onAccount('max_bytes_required: true, max_file: 64MB');
    await (await connect({ servers: url, storeSize: 48 })).store.append('lasting', 'a', bytes('one'), 0);
    expect(await sizesOn(url)).toEqual([21, 24, 3]);
  });

  test('on consumers still reads a log', async () => {
    const url = await onAccount('max_consumers: 1');
    const { store } = await connect({ servers: url });
    await store.append('lasting', 'a', bytes('one'), 0);
    const client = await connectClient({ servers: url });
    onTestFinished(() => client.close());
    await (await client.jetstreamManager()).consumers.add(LASTING, { durable_name: 'other' });
    expect(await store.read('lasting', 'a', 0)).toHaveLength(1);
    expect(await readLog(store, 'a')).toEqual(['one']);
  });
});

test("a server's limit on the size of a pull is kept to", async () => {
  const server = await startNatsServer({ jetStreamConfig: 'limits { max_request_batch: 2 }' });
  const { store } = await connect({ servers: server.url });
  let after = 0;
  for (const name of 'abc') {
    after = (await store.append('lasting', 'a', bytes(name), after))!;
    await store.enqueue('q.a', bytes(name));
  }
  expect(await store.read('lasting', 'a', 0)).toHaveLength(2);
  expect(await store.take('q.a', 3, 1000)).toHaveLength(2);
});
