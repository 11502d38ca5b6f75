import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { inspect } from 'node:util';
import type { ConnectionOptions } from '@rekindle/core';
import { afterAll, describe, expect, test } from 'vitest';
import { createCertificate, createNkey, createOperator } from '../support/credentials.js';
import { startNatsServer } from '../support/nats-server.js';
import { documentedPermissions } from '../support/permissions.js';
import { bytes, connect, gridNames, inbox, readLog } from './fixtures.js';

const directory = mkdtempSync(join(tmpdir(), 'rekindle-access-'));
afterAll(() => rmSync(directory, { recursive: true }));

const serve = (config: string) => startNatsServer({ jetstream: false, config });
const nkey = createNkey();
const operator = createOperator(directory, 'trusted');
const own = await createCertificate(directory, 'server');
const client = await createCertificate(directory, 'client');
const stranger = await createCertificate(directory, 'stranger', '127.0.0.2');

async function expectAccepted(options: ConnectionOptions) {
  const { transport, describe } = await connect(options);
  const received = await inbox(transport, 'x');
  transport.publish('x', bytes('in'));
  await expect.poll(() => received).toEqual(['in']);
  expect((await describe()).server).toMatch(/^(nats|tls):\/\/127\.0\.0\.1:\d+$/);
}

async function expectRefused(options: ConnectionOptions, code: string, reason: string) {
  const error = await connect(options).catch((thrown) => thrown);
  expect(error).toMatchObject({ code, message: expect.stringContaining(reason) });
  expect(inspect(error)).not.toContain('s3cret');
}

const expectDenied = (options: ConnectionOptions, reason = 'refused the credentials') =>
  expectRefused(options, 'ACCESS_DENIED', reason);

const TOKEN = 'authorization { token: "s3cret" }';
const USER = 'authorization { user: me, password: "s3cret@/," }';

test.each([
  ['a token', TOKEN, { token: 's3cret' }, { token: 's3cret2' }],
  ['a password', USER, { user: 'me', password: 's3cret@/,' }, { user: 'me', password: 's3cret' }],
  [
    'an NKey',
    `authorization { users: [{ nkey: ${nkey.publicKey} }] }`,
    { nkey: nkey.seed },
    { nkey: createNkey().seed },
  ],
  [
    'a .creds file',
    operator.config,
    { credentialsFile: operator.credentialsFile },
    { credentialsFile: createOperator(directory, 'other').credentialsFile },
  ],
])('%s lets in its holder only', async (_, config, right, wrong) => {
  const { url: servers } = await serve(config);
  await expectAccepted({ servers, ...right });
  await expectDenied({ servers, ...wrong });
  await expectDenied({ servers });
});

test.each([
  ['a token', TOKEN, 's3cret'],
  ['a password', USER, 'me:s3cret%40%2F%2C'],
])('%s may be part of the URL', async (_, config, credential) => {
  const { url } = await serve(config);
  await expectAccepted({ servers: url.replace('//', `//${credential}@`) });
  await expectDenied({ servers: url.replace('//', `//${credential}x@`) });
});

test('a dead server in the list does not hide a refusal', async () => {
  const [strict, dead] = await Promise.all([serve(TOKEN), serve('')]);
  await dead.stop();
  for (let round = 0; round < 8; round++) await expectDenied({ servers: [strict.url, dead.url] });
});

describe('TLS', () => {
  const serveTls = ({ certFile, keyFile }: typeof own, more = '') =>
    serve(`tls { cert_file: ${JSON.stringify(certFile)}, key_file: ${JSON.stringify(keyFile)}, timeout: 10 ${more} }`);

  test('needs the authority of the server', async () => {
    const { url: servers } = await serveTls(own);
    await expectAccepted({ servers, tls: { caFile: own.certFile } });
    await expectDenied({ servers }, 'tls.caFile');
    await expectDenied({ servers, tls: { caFile: stranger.certFile } }, 'not trusted');
  });

  test('needs a certificate for the address dialled', async () => {
    await expectDenied({ servers: (await serveTls(stranger)).url, tls: { caFile: stranger.certFile } }, 'not trusted');
  });

  test('presents a client certificate', async () => {
    const { url: servers } = await serveTls(own, `, verify: true, ca_file: ${JSON.stringify(client.certFile)}`);
    await expectAccepted({ servers, tls: { caFile: own.certFile, ...client } });
    await expectDenied({ servers, tls: { caFile: own.certFile } }, 'tls.certFile');
    await expectDenied({ servers, tls: { caFile: own.certFile, ...stranger } }, 'tls.certFile');
  });

  test('never falls back to plain text', async () => {
    const { url } = await serve('');
    await expectDenied({ servers: url, tls: true }, 'does not offer');
    await expectDenied({ servers: url.replace('nats:', 'tls:') }, 'does not offer');
  });
});

test.each<[string, ConnectionOptions]>([
  ['servers is empty', { servers: ' , ' }],
  ['not a NATS URL', { servers: 'http://me:s3cret@127.0.0.1' }],
  ['not a NATS URL', { servers: 'nats://me:s3cret@127.0.0.1:port' }],
  ['not an NKey seed', { nkey: 'SUs3cret' }],
  ['Cannot read credentialsFile', { credentialsFile: join(directory, 'missing') }],
  ['not a .creds file', { credentialsFile: own.certFile }],
  ['Cannot read tls.caFile', { tls: { caFile: join(directory, 'missing') } }],
  ['holds no certificate', { tls: { caFile: operator.credentialsFile } }],
  ['go together', { tls: { certFile: client.certFile } }],
  ['do not match', { tls: { certFile: client.certFile, keyFile: own.keyFile } }],
  ['without user', { password: 's3cret' }],
  ['one kind of credential', { token: 's3cret', user: 'me' }],
])('an invalid option is explained: %s', async (reason, options) => {
  await expectRefused({ servers: (await serve('')).url, ...options }, 'INVALID_OPTION', reason);
});

describe('a user confined to one grid', () => {
  const config = documentedPermissions('default');
  const login = async () => ({
    servers: (await startNatsServer({ config })).url,
    user: 'default',
    password: 'default-word',
  });

  test('can use all of both ports', async () => {
    const { transport, store, events } = await connect(await login());
    for (const area of ['lasting', 'expiring'] as const) await store.append(area, 'a.b', bytes('x'), 0);
    expect([await readLog(store, 'a.b'), await store.keys('expiring', 'a')]).toEqual([['x'], ['a.b']]);
    await store.enqueue('a.b', bytes('x'));
    const [taken] = await store.take('a.b', 1, 1000);
    await store.settle(taken!.receipt, 'again');
    for (const area of ['lasting', 'expiring', 'queue'] as const) {
      const [entry] = await store.read(area, 'a.b', 0);
      await store.remove(area, entry!.revision);
      await store.removeAll(area, 'a');
    }
    transport.probe('rekindle.default.probe.gone');
    await expect.poll(() => events).toEqual([{ type: 'no-listener', subject: 'rekindle.default.probe.gone' }]);
  });

  test('is told which subject it may not use', async () => {
    const { transport, store, events } = await connect({ ...(await login()), ...gridNames('other') });
    transport.publish('rekindle.other.x', bytes(''));
    await expect
      .poll(() => events)
      .toContainEqual({ type: 'refused', reason: expect.stringContaining('rekindle.other.x') });
    await expect(store.next('lasting', 'a', 0)).rejects.toMatchObject({ code: 'ACCESS_DENIED' });
  });
});
