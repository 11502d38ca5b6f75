import { copyFileSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { type AddressInfo, createConnection } from 'node:net';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { createServer } from 'node:tls';
import { connect as connectApplication } from 'nats';
import { getResolveFn, newTransport } from 'nats/lib/nats-base-client/transport.js';
import { NodeTransport } from 'nats/lib/src/node_transport.js';
import { startGrid, startNode } from 'rekindle';
import { afterAll, describe, expect, onTestFinished, test } from 'vitest';
import { journalled, newPlan, quickGrid } from '../durable/harness.js';
import { Numbers } from '../durable/tasks.js';
import { bytes, connect, eventSeen, inbox } from '../ports/fixtures.js';
import { createCertificate, createOperator } from '../support/credentials.js';
import { failureOf, testGrid, testProxy, testServer } from '../support/grids.js';
import { runCli } from '../support/processes.js';
import { capturedLog } from './captured-log.js';
import { Where } from './tasks.js';

const directory = mkdtempSync(join(tmpdir(), 'rekindle-reconnecting-'));
afterAll(() => rmSync(directory, { recursive: true }));

const [own, client, renewed] = await Promise.all(
  ['server', 'client', 'renewed'].map((name) => createCertificate(directory, name)),
);
const serve = (config: string) => testServer({ jetstream: false, config });
const tlsBlock = (more = '') => `tls { cert_file: "${own.certFile}", key_file: "${own.keyFile}", timeout: 10 ${more} }`;
const accepting = (password: string, more = '') =>
  `authorization { users: [{ user: me, password: ${password} ${more} }] }`;
const inline = { tasks: [Where], isolation: 'inline', name: 'here' } as const;

test('a grid rides out a refusal of its password, and logs it once', async () => {
  const server = await serve(accepting('good'));
  const proxy = await testProxy(server);
  const { logger, text } = capturedLog();
  const grid = await testGrid({ servers: proxy.url, user: 'me', password: 'good', logger, ...inline });

  await server.reload({ config: accepting('other') });
  const result = grid.execute(Where, 1);
  await expect.poll(() => proxy.connections).toBeGreaterThan(6);
  await server.reload({ config: accepting('good') });

  expect(await result).toEqual(['here']);
  expect(text().match(/refused the credentials/g)).toHaveLength(1);
});

describe('a refusal that lasts for orphanTimeout', () => {
  const login = { user: 'me', password: 'good', orphanTimeout: 1000 };
  const refused = { code: 'CONNECTION_FAILED', message: expect.stringContaining('refused the credentials') };

  test('fails the tasks with the reason, and the grid and its node work again once NATS accepts them', async () => {
    const server = await serve(accepting('good'));
    const grid = await testGrid({ servers: server.url, ...login, ...inline });
    await server.reload({ config: accepting('other') });
    expect(await failureOf(grid.execute(Where, 1))).toMatchObject(refused);
    expect(await failureOf(grid.execute(Where, 1))).toMatchObject(refused);

    await server.reload({ config: accepting('good') });
    await expect.poll(() => grid.localNodes[0]?.connected).toBe(true);
    expect(await grid.execute(Where, 1)).toEqual(['here']);
  });

  test('fails the handle of a durable task, which goes on afterwards with its finished jobs', async () => {
    const server = await testServer({ config: accepting('good') });
    const { grid, addNode } = await quickGrid({ servers: [server.url] }, [Numbers], login);
    const node = await addNode();
    const { plan, open, starts } = newPlan(4, 2);
    const task = grid.submit(Numbers, plan, { id: 'kept' });
    await journalled(task, 2);

    await server.reload({ config: accepting('other') });
    const unstored = grid.execute(Numbers, plan, { id: 'unstored' });
    for (const error of await Promise.all([task.result, unstored, grid.status('kept')].map(failureOf)))
      expect(error).toMatchObject(refused);

    await server.reload({ config: accepting('good') });
    await expect.poll(() => node.connected).toBe(true);
    open();
    expect(await (await grid.attach('kept')).result).toHaveLength(4);
    expect(starts().slice(0, 2)).toEqual([1, 1]);
    expect(await failureOf(grid.status('unstored'))).toMatchObject({ code: 'UNKNOWN_TASK' });
  });

  test('ends a node that stands alone, so that its supervisor sees it', async () => {
    const server = await serve(accepting('good'));
    const node = await startNode({ servers: server.url, ...login, ...inline });
    onTestFinished(() => node.kill());
    await server.reload({ config: accepting('other') });
    expect(await failureOf(node.stopped)).toMatchObject(refused);
  });
});

test('a subscription outlives a short loss of its permission', async () => {
  const server = await serve(accepting('pw', ', permissions { subscribe: ">" }'));
  const { transport, events } = await connect({ servers: server.url, user: 'me', password: 'pw' });
  const received = await inbox(transport, 'x');
  await server.reload({ config: accepting('pw', ', permissions { subscribe: "rekindle.>" }') });
  await eventSeen(events, 'refused');
  await server.reload({ config: accepting('pw', ', permissions { subscribe: ">" }') });
  const hears = () => {
    transport.publish('x', bytes('again'));
    return received;
  };
  await expect.poll(hears).toContain('again');
});

test('a .creds file that is renewed after it expired is read again, even if it was broken in between', async () => {
  const { config, credentialsFile, issue } = createOperator(directory, 'expiring');
  const server = await serve(config);
  issue(Math.ceil(Date.now() / 1000) + 1);
  const { events } = await connect({ servers: server.url, credentialsFile });
  writeFileSync(credentialsFile, '-----BEGIN');
  await eventSeen(events, 'denied');
  issue();
  await eventSeen(events, 'reconnected');
});

test('renewed TLS files are read again', async () => {
  const trusting = ({ certFile }: typeof client) => tlsBlock(`, verify: true, ca_file: "${certFile}"`);
  const server = await serve(trusting(client));
  const files = { certFile: join(directory, 'live.pem'), keyFile: join(directory, 'live.key') };
  for (const name of ['certFile', 'keyFile'] as const) copyFileSync(client[name], files[name]);
  const { events } = await connect({ servers: server.url, tls: { caFile: own.certFile, ...files } });
  const refusals = () => events.flatMap((event) => (event.type === 'denied' ? event.reason : []));

  await server.restart({ config: trusting(renewed) });
  await expect.poll(refusals).toContainEqual(expect.stringContaining('refused the TLS handshake'));
  copyFileSync(renewed.certFile, files.certFile);
  await expect.poll(refusals).toContainEqual(expect.stringContaining('TLS files cannot be used'));
  copyFileSync(renewed.keyFile, files.keyFile);
  await eventSeen(events, 'reconnected');
});

test('a server that is full says so', async () => {
  const { url: servers } = await serve('max_connections: 1');
  await connect({ servers });
  expect(await failureOf(connect({ servers }))).toMatchObject({ message: expect.stringContaining('max_connections') });
});

test('a server that was down at the start is used later', async () => {
  const [first, second] = await Promise.all([serve(''), serve('')]);
  await second.kill();
  // The order is random, so several connections make sure that one meets the dead server first.
  const all = await Promise.all(Array.from({ length: 8 }, () => connect({ servers: [first.url, second.url] })));
  await second.restart();
  await first.kill();
  for (const { events } of all) await eventSeen(events, 'reconnected');
});

test('with TLS and a round trip of 300 ms, a connection comes back', async () => {
  const proxy = await testProxy(await serve(tlsBlock()), { tls: true, roundTripMs: 300 });
  const { events, transport } = await connect({ servers: proxy.url, tls: { caFile: own.certFile } });
  await transport.flush();
  expect(transport.roundTripMs).toBeGreaterThan(299);
  proxy.reset();
  await eventSeen(events, 'reconnected');
  expect(proxy.connections).toBe(2);
});

test("the application's own NATS connections keep the client's sockets and resolver", async () => {
  const server = await serve('');
  const application = await connectApplication({ servers: server.url });
  onTestFinished(() => application.close());
  const resolver = getResolveFn();
  const { events } = await connect({ servers: server.url });
  await server.restart();
  await eventSeen(events, 'reconnected');
  expect([newTransport().constructor, getResolveFn()]).toEqual([NodeTransport, resolver]);
});

describe('a server that starts with TLS', () => {
  /** `handshake_first` came with nats-server 2.10. Before that, the same takes a proxy that ends the TLS. */
  async function serveTlsFirst() {
    const server = await serve(`${tlsBlock()}\nallow_non_tls: true`);
    if (!/Version: +2\.9\./.test(server.log)) {
      await server.restart({ config: tlsBlock(', handshake_first: true') });
      return server.url;
    }
    const front = createServer({ cert: readFileSync(own.certFile), key: readFileSync(own.keyFile) }, (outer) => {
      const inner = createConnection(server.port, '127.0.0.1');
      outer
        .on('error', () => inner.destroy())
        .pipe(inner.on('error', () => outer.destroy()))
        .pipe(outer);
    });
    await new Promise<void>((resolve) => front.listen(0, '127.0.0.1', resolve));
    onTestFinished(() => void front.close());
    return `nats://127.0.0.1:${(front.address() as AddressInfo).port}`;
  }

  test('is reached by option, flag or variable, and otherwise the error names them', async () => {
    const servers = await serveTlsFirst();
    const unaware = failureOf(startGrid({ servers, tls: { caFile: own.certFile } }));
    const grid = await testGrid({ servers, tls: { caFile: own.certFile, handshakeFirst: true }, ...inline });
    expect(await grid.execute(Where, 1)).toEqual(['here']);
    const command = ['nodes', '--server', servers, '--tls-ca', own.certFile];
    expect((await runCli([...command, '--tls-first'])).stdout).toContain('here');
    expect((await runCli(command, { env: { REKINDLE_TLS_FIRST: '1' } })).stdout).toContain('here');
    expect((await failureOf(startGrid({ servers, tls: { handshakeFirst: true } }))).message).toContain('not trusted');
    expect((await unaware).message).toContain('tls.handshakeFirst');
  });

  test('is not what an ordinary server is', async () => {
    const { url: servers } = await serve(tlsBlock());
    const error = await failureOf(startGrid({ servers, tls: { caFile: own.certFile, handshakeFirst: true } }));
    expect(error).toMatchObject({ code: 'ACCESS_DENIED', message: expect.stringContaining('does not start with TLS') });
  });
});
