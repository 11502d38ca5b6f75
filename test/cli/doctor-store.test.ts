import { expect, test } from 'vitest';
import { writeEntries } from '../durable/raw-store.js';
import { bytes, connect, onceAvailable } from '../ports/fixtures.js';
import { testServer } from '../support/grids.js';
import { startNatsCluster } from '../support/nats-server.js';
import { runCli } from '../support/processes.js';

const report = async (url: string, env = {}) => (await runCli(['doctor', '--server', url], { env })).stdout;

test('doctor warns of an account without JetStream on a server that has it', async () => {
  const { url } = await testServer({ config: 'accounts { A { users: [{ user: a, password: a }] } }\nno_auth_user: a' });
  expect(await report(url)).toMatch(/^warn +JetStream +Not usable.*enable it for this account/m);
});

test("doctor gives the domain and each stream's size, and warns of one that is nearly full", async () => {
  const { url } = await testServer({ jetStreamConfig: 'domain: hub' });
  const { store } = await connect({ servers: url, storeSize: 2 });
  for (let index = 0; index < 7; index++) await store.append('lasting', `a.${index}`, Buffer.alloc(2 ** 17), 0);
  const [own, other] = await Promise.all([report(url), report(url, { REKINDLE_JETSTREAM_DOMAIN: 'typo' })]);
  expect(own).toMatch(/^ok +JetStream +On, in the domain "hub"/m);
  expect(own).toMatch(/^warn +stream REKINDLE_default_LASTING +1 replica, 1 of 1 MiB\. It is nearly full/m);
  expect(own).toMatch(/^ok +stream REKINDLE_default_QUEUE /m);
  expect(other).toMatch(/^warn +JetStream +Not usable.*"typo"/m);
});

test('doctor gives the real number of replicas, and warns of too few on a cluster', async () => {
  const { urls, stop } = await startNatsCluster();
  const { store } = await connect({ servers: urls });
  await onceAvailable(() => store.keys('lasting', 'a'));
  await writeEntries({ servers: urls, grid: 'default' }, []);
  await onceAvailable(() => store.enqueue('q.a', bytes('x')));
  const text = await report(urls[0]!);
  await stop();
  expect(text).toMatch(/^warn +stream REKINDLE_default_LASTING +1 replica,.*--replicas 3/m);
  expect(text).toMatch(/stream REKINDLE_default_QUEUE +3 replicas/);
});
