import { connect as connectClient } from 'nats';
import { beforeAll, describe, expect, onTestFinished, test } from 'vitest';
import { writeEntries } from '../durable/raw-store.js';
import { startNatsCluster } from '../support/nats-server.js';
import { startProxy } from '../support/proxy.js';
import { advanceWallClock, bytes, connect, gridNames, onceAvailable, text } from './fixtures.js';

let cluster: Awaited<ReturnType<typeof startNatsCluster>>;
beforeAll(async () => {
  cluster = await startNatsCluster();
});

describe('a leader that has not caught up', () => {
  /** An election leaves too short a moment to hit, so a stand-in gives the first answer in the leader's place. */
  async function behind(name: string) {
    const proxy = await startProxy(cluster.servers[0]!);
    const standIn = await connectClient({ servers: cluster.urls[0] });
    onTestFinished(async () => void (await Promise.all([proxy.stop(), standIn.close()])));
    const { store } = await connect({ servers: proxy.url, ...gridNames(name) });
    const revision = (await onceAvailable(() => store.append('lasting', 'a', bytes('one'), 0)))!;
    const answerUntilCaughtUp = (subject: RegExp, answer: object) => {
      proxy.drop = (message) => {
        if (message.subject.includes('.MSG.DELETE.')) proxy.drop = undefined;
        if (message.kind !== 'PUB' || !subject.test(message.subject)) return false;
        standIn.publish(message.reply!, JSON.stringify(answer));
        return true;
      };
    };
    return { proxy, store, revision, answerUntilCaughtUp };
  }

  test('is not believed that a log is empty, shorter, or has moved on', async () => {
    const { proxy, store, revision, answerUntilCaughtUp } = await behind('behind');
    const noMessage = { error: { code: 404, err_code: 10037, description: 'no message found' } };
    answerUntilCaughtUp(/MSG\.GET/, noMessage);
    expect((await store.next('lasting', 'a', 0))?.revision).toBe(revision);
    answerUntilCaughtUp(/MSG\.GET/, noMessage);
    expect((await store.last('lasting', 'a'))?.revision).toBe(revision);
    answerUntilCaughtUp(/\.store\./, { error: { code: 400, err_code: 10071, description: 'wrong last sequence: 0' } });
    expect(await store.append('lasting', 'a', bytes('two'), revision)).toBeGreaterThan(revision);
    answerUntilCaughtUp(/MSG\.GET/, { message: { subject: 'a', seq: revision, data: btoa('one') } });
    expect(text((await store.last('lasting', 'a'))!.data)).toBe('two');
    await store.append('lasting', 'b.c', bytes('x'), 0);
    answerUntilCaughtUp(/STREAM\.INFO/, { state: {} });
    expect(await store.keys('lasting', 'b')).toEqual(['b.c']);
    answerUntilCaughtUp(/MSG\.GET/, { error: { code: 404, err_code: 10059, description: 'stream not found' } });
    await expect(store.next('lasting', 'a', 0)).rejects.toMatchObject({ code: 'STORE_UNAVAILABLE' });
    expect(proxy.dropped).toBe(5);
  });
});

test('removing some entries costs no others when all servers crash', async () => {
  const { store } = await connect({ servers: cluster.urls, ...gridNames('crash') });
  for (const key of ['a.kept', 'a.trimmed', 'a.all.x'])
    await onceAvailable(() => store.append('lasting', key, bytes('x'), 0));
  await store.trim('lasting', 'a.trimmed');
  await store.removeAll('lasting', 'a.all');
  await store.append('lasting', 'a.later', bytes('x'), 0);
  await Promise.all(cluster.servers.map((server) => server.kill()));
  await Promise.all(cluster.servers.map((server) => server.restart()));
  expect((await onceAvailable(() => store.keys('lasting', 'a'))).sort()).toEqual(['a.kept', 'a.later']);
});

test('with one of three servers down, a new grid waits for it, and an old one goes on', async () => {
  const [up, , down] = cluster.servers;
  const open = (name: string) => connect({ servers: up!.url, ...gridNames(name) });
  const replicasOf = async ({ describe }: Awaited<ReturnType<typeof open>>) =>
    (await describe(true)).store!.streams.map(({ liveReplicas, replicas }) => `${liveReplicas}/${replicas}`);
  const [full, fresh, old] = await Promise.all([open('full'), open('fresh'), open('old')]);
  await onceAvailable(() => full.store.append('lasting', 'a', bytes('x'), 0));
  await down!.kill('SIGINT');
  await expect.poll(() => replicasOf(full), { timeout: 30_000 }).toEqual(['2/3', '2/3', '2/3']);

  await writeEntries({ servers: up!.url, grid: 'old' }, []);
  await onceAvailable(() => old.store.enqueue('q.a', bytes('x')));
  expect(await replicasOf(old)).toEqual(['1/1', '1/1', '1/1']);

  const write = () => fresh.store.append('lasting', 'a', bytes('x'), 0);
  const tooFew = expect.stringContaining('cannot hold 3 replicas');
  await expect(write()).rejects.toMatchObject({ code: 'STORE_UNAVAILABLE', message: tooFew });
  advanceWallClock();
  await expect(write()).rejects.toMatchObject({ code: 'INVALID_OPTION', message: tooFew });
  expect(await replicasOf(fresh)).toEqual([]);
  await down!.restart();
  await expect.poll(() => write().catch(() => 0), { interval: 200 }).toBe(1);
  await expect.poll(() => replicasOf(fresh)).toEqual(['3/3', '3/3', '3/3']);
});
