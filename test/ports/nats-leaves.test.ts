import { GridTask, GridTaskDurable } from 'rekindle';
import { expect, onTestFinished, test } from 'vitest';
import { writeEntries } from '../durable/raw-store.js';
import { testGrid } from '../support/grids.js';
import { startNatsServer } from '../support/nats-server.js';
import { documentedPermissions } from '../support/permissions.js';
import { startProxy } from '../support/proxy.js';
import { advanceWallClock, bytes, connect, inbox, onceAvailable, readLog, streamsOn } from './fixtures.js';

@GridTaskDurable()
class Double extends GridTask {
  split(numbers: number[]) {
    return numbers;
  }

  execute(number: number) {
    return 2 * number;
  }
}

/** A hub with JetStream, and a leaf node linked to it through a proxy. */
async function hubAndLeaf(leafHasJetStream: boolean, hubDomain = 'domain: hub', leafDomain = 'domain: edge') {
  const hub = await startNatsServer({ jetStreamConfig: hubDomain, config: 'leafnodes { listen: "127.0.0.1:-1" }' });
  const port = Number((await hub.waitForLog(/leafnode connections on [\d.]+:(\d+)/))[1]);
  // The proxy must not parse the protocol between servers.
  const link = await startProxy({ port }, { tls: true });
  onTestFinished(() => link.stop());
  const leaf = await startNatsServer({
    jetstream: leafHasJetStream,
    jetStreamConfig: leafDomain,
    config: `leafnodes { remotes: [{ url: "${link.url}" }] }`,
  });
  const [near, far] = await Promise.all([connect({ servers: leaf.url }), connect({ servers: hub.url })]);
  /** Waits until subscriptions made so far are known on the other side. */
  async function linked() {
    for (const [from, to] of [
      [near, far],
      [far, near],
    ] as const) {
      const subject = `linked.${Math.random()}`;
      const received = await inbox(to.transport, subject);
      const heard = () => {
        from.transport.publish(subject, bytes(''));
        return received;
      };
      await expect.poll(heard).not.toEqual([]);
    }
  }
  await linked();
  return { hub, leaf, link, linked, near, far };
}

/** Leaves out the history's, which is made by whichever process first has something to record. */
async function streamCount({ url }: { url: string }) {
  return (await (await streamsOn(url)).names().next()).filter((name) => !name.endsWith('_HISTORY')).length;
}

test.each([
  ['the domain that is given', true, 'hub', [3, 0]],
  ['the domain that is given, from a leaf with no JetStream', false, 'hub', [3]],
  ["the submitter's domain, where none is given", true, undefined, [0, 3]],
])(
  'a task submitted at a leaf runs at the hub, and is kept in %s',
  async (_, hasJetStream, jetStreamDomain, streams) => {
    const { hub, leaf, linked } = await hubAndLeaf(hasJetStream);
    const submitter = await testGrid({ servers: leaf.url, jetStreamDomain });
    const task = submitter.submit(Double, [1, 2], { detach: true });
    await task.accepted;
    await linked();
    await testGrid({ servers: hub.url, tasks: [Double], isolation: 'inline' });
    expect(await task.result).toEqual([2, 4]);
    expect(await Promise.all([hub, leaf].slice(0, streams.length).map(streamCount))).toEqual(streams);
  },
);

test.each([true, false])('a leaf finds streams at the hub and rides out a reset (own JetStream: %s)', async (own) => {
  const { link, linked, near, far } = await hubAndLeaf(own);
  const revision = await far.store.append('lasting', 'a', bytes('one'), 0);
  await far.store.enqueue('q.a', bytes('x'));
  await linked();
  expect(await near.store.read('lasting', 'a', 0)).toHaveLength(1);
  await near.store.settle((await near.store.take('q.a', 1, 60_000))[0]!.receipt, 'again');
  expect(await near.store.take('q.a', 1, 60_000)).toHaveLength(1);
  expect((await near.describe(true)).store).toMatchObject({ domain: 'hub', problem: undefined });
  link.reset();
  await expect(near.store.next('lasting', 'a', 0)).rejects.toMatchObject({ code: 'STORE_UNAVAILABLE' });
  await onceAvailable(() => near.store.append('lasting', 'a', bytes('two'), revision!));
  expect(await readLog(far.store, 'a')).toEqual(['one', 'two']);
});

test('a domain that never answers is waited for, and then reported', async () => {
  const { leaf } = await hubAndLeaf(false);
  const { store } = await connect({ servers: leaf.url, jetStreamDomain: 'typo' });
  await expect(store.next('lasting', 'a', 0)).rejects.toMatchObject({ code: 'STORE_UNAVAILABLE' });
  advanceWallClock();
  await expect(store.next('lasting', 'a', 0)).rejects.toMatchObject({
    code: 'NO_JETSTREAM',
    message: expect.stringContaining('domain "typo"'),
  });
});

test('a confined user needs the documented permissions under the name of the domain', async () => {
  const config = documentedPermissions('default').replaceAll('$JS.API', '$JS.hub.API');
  const { link, leaf } = await hubAndLeaf(false);
  await leaf.restart({ config: `${config}\nleafnodes { remotes: [{ url: "${link.url}" }] }` });
  const { store } = await connect({
    servers: leaf.url,
    user: 'default',
    password: 'default-word',
    jetStreamDomain: 'hub',
  });
  await onceAvailable(() => store.enqueue('q.a', bytes('x')));
  await store.settle((await store.take('q.a', 1, 60_000))[0]!.receipt, 'again');
  expect(await store.take('q.a', 1, 60_000)).toHaveLength(1);
});

test('streams that cannot be reached from a leaf are not created a second time', async () => {
  const { leaf, linked, near, far } = await hubAndLeaf(true, '');
  await far.store.append('lasting', 'a', bytes('one'), 0);
  await linked();
  await expect(near.store.append('lasting', 'a', bytes('two'), 0)).rejects.toMatchObject({
    code: 'STORE_REFUSED',
    message: expect.stringContaining('has no domain'),
  });
  expect(await streamCount(leaf)).toBe(0);
});

test('a leaf whose own JetStream has no domain finds the streams at the hub', async () => {
  const { leaf, linked, near, far } = await hubAndLeaf(true, 'domain: hub', '');
  const revision = await far.store.append('lasting', 'a', bytes('one'), 0);
  await linked();
  await near.store.append('lasting', 'a', bytes('two'), revision!);
  expect(await readLog(far.store, 'a')).toEqual(['one', 'two']);
  expect(await streamCount(leaf)).toBe(0);
});

test.each(['hub', 'leaf'])('with no domain on either side, the %s makes no second set of streams', async (second) => {
  const { hub, leaf, linked, near, far } = await hubAndLeaf(true, '', '');
  const [early, late, server] = second === 'leaf' ? [far, near, leaf] : [near, far, hub];
  await early.store.append('lasting', 'a', bytes('one'), 0);
  await linked();
  const append = () => late.store.append('lasting', 'b', bytes('two'), 0);
  await expect(append()).rejects.toMatchObject({ code: 'STORE_UNAVAILABLE' });
  advanceWallClock();
  await expect(append()).rejects.toMatchObject({
    code: 'STORE_REFUSED',
    message: expect.stringContaining('has no domain'),
  });
  expect(await streamCount(server)).toBe(0);
});

test('a subscriber that only listens to every subject does not keep the streams from being made', async () => {
  const { url } = await startNatsServer();
  const { store, transport } = await connect({ servers: url });
  await inbox(transport, 'rekindle.default.store.>');
  await store.append('lasting', 'a', bytes('one'), 0);
  expect(await readLog(store, 'a')).toEqual(['one']);
});

test('a second set of streams on the other side of the link is reported', async () => {
  const { leaf, link, far } = await hubAndLeaf(true);
  await far.store.append('lasting', 'a', bytes('one'), 0);
  await writeEntries({ servers: leaf.url, grid: 'default' }, []);
  link.throttle({ roundTripMs: 300 });
  const { store } = await connect({ servers: leaf.url, jetStreamDomain: 'hub' });
  await expect(store.append('lasting', 'b', bytes('two'), 0)).rejects.toMatchObject({
    code: 'STORE_REFUSED',
    message: expect.stringContaining('both in the domain "hub" and in "edge"'),
  });
});

test('replies that are slow between the servers raise the time allowed', async () => {
  const { leaf, link, far } = await hubAndLeaf(false);
  await far.store.append('lasting', 'a', bytes('one'), 0);
  const { store } = await connect({ servers: leaf.url, jetStreamDomain: 'hub' });
  await store.next('lasting', 'a', 0);
  link.throttle({ roundTripMs: 2800 });
  expect(await onceAvailable(() => store.next('lasting', 'a', 0))).toBeDefined();
});
