import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { inspect } from 'node:util';
import { type ConnectionOptions, startGrid, startNode } from 'rekindle';
import { afterAll, afterEach, describe, expect, test, vi } from 'vitest';
import { compiled } from '../support/compiled.js';
import { createCertificate, createNkey, createOperator } from '../support/credentials.js';
import { failureOf, testGrid } from '../support/grids.js';
import { startNatsServer } from '../support/nats-server.js';
import { runCli, startNodeProcess } from '../support/processes.js';
import { capturedLog } from './captured-log.js';
import { Where } from './tasks.js';

const TASKS = await compiled('./tasks.ts', import.meta.url);
const directory = mkdtempSync(join(tmpdir(), 'rekindle-credentials-'));
afterAll(() => rmSync(directory, { recursive: true }));
afterEach(() => void vi.unstubAllEnvs());

const nkey = createNkey();
const operator = createOperator(directory, 'trusted');
const [own, client, stranger] = await Promise.all(
  ['server', 'client', 'stranger'].map((name) => createCertificate(directory, name)),
);
const SECRETS = /s3cret|SU[A-Z2-7]{56}|PRIVATE KEY/;
const TOKEN = 'authorization { token: "s3cret" }';
const USER = 'authorization { user: me, password: "s3cret @/" }';

function flagValues({ credentialsFile, tls, ...plain }: ConnectionOptions): [string, string][] {
  const { caFile, certFile, keyFile } = Object(tls);
  const all = {
    ...plain,
    'credentials-file': credentialsFile,
    'tls-ca': caFile,
    'tls-cert': certFile,
    'tls-key': keyFile,
  };
  return Object.entries(all).filter(([, value]) => value);
}

const asFlags = (options: ConnectionOptions) => flagValues(options).flatMap(([flag, value]) => [`--${flag}`, value]);
const asVariables = (options: ConnectionOptions) =>
  Object.fromEntries(
    flagValues(options).map(([flag, value]) => [`REKINDLE_${flag.toUpperCase().replace('-', '_')}`, value]),
  );

function setVariables(options: ConnectionOptions) {
  for (const [name, value] of Object.entries(asVariables(options))) vi.stubEnv(name, value);
}

const serverWith = async (config: string) => (await startNatsServer({ jetstream: false, config })).url;
const inline = { tasks: [Where], isolation: 'inline', name: 'here' } as const;

describe.each<[string, string, ConnectionOptions, ConnectionOptions, RegExp]>([
  ['a token', TOKEN, { token: 's3cret' }, { token: 's3cret2' }, /refused the credentials/],
  [
    'a password',
    USER,
    { user: 'me', password: 's3cret @/' },
    { user: 'me', password: 's3cret' },
    /refused the credentials/,
  ],
  [
    'an NKey',
    `authorization { users: [{ nkey: ${nkey.publicKey} }] }`,
    { nkey: nkey.seed },
    { nkey: createNkey().seed },
    /refused the credentials/,
  ],
  [
    'a credentials file',
    operator.config,
    { credentialsFile: operator.credentialsFile },
    { credentialsFile: createOperator(directory, 'other').credentialsFile },
    /refused the credentials/,
  ],
  [
    'mutual TLS',
    `tls { cert_file: "${own.certFile}", key_file: "${own.keyFile}", ca_file: "${client.certFile}", verify: true }`,
    { tls: { caFile: own.certFile, ...client } },
    { tls: { caFile: stranger.certFile, ...client } },
    /certificate/,
  ],
])('%s', (_, config, right, wrong, reason) => {
  test('works as an option and from the environment, and a wrong one is refused with the reason', async () => {
    const servers = await serverWith(config);
    const { logger, text } = capturedLog();
    for (const start of [startGrid, startNode]) {
      const error = await failureOf(start({ servers, logger, ...inline, ...wrong }));
      expect(error).toMatchObject({ code: 'ACCESS_DENIED', message: expect.stringMatching(reason) });
      expect(inspect(error)).not.toMatch(SECRETS);
    }
    setVariables(wrong);
    expect((await failureOf(startGrid({ servers }))).code).toBe('ACCESS_DENIED');
    await testGrid({ servers, logger, ...inline, ...right });
    setVariables(right);
    expect(await (await testGrid({ servers, logger })).execute(Where, 1)).toEqual(['here']);
    expect(text()).toContain('node ready');
    expect(text()).not.toMatch(SECRETS);
  });

  test('works on the command line as flags and as variables, and a wrong one ends it with the reason', async () => {
    const servers = await serverWith(config);
    const flags = ['--isolation', 'inline', '--log-level', 'trace', ...asFlags(right)];
    const node = await startNodeProcess(TASKS, servers, 'a', flags);
    const env = { ...asVariables(right), REKINDLE_SERVER: servers, REKINDLE_LOG_LEVEL: 'trace' };
    const run = await runCli(['run', fileURLToPath(TASKS), 'Where', '--input', '1'], { env });
    expect(run.code, run.stderr).toBe(0);
    expect(JSON.parse(run.stdout)).toEqual(['a']);

    const refused = await runCli(['node', fileURLToPath(TASKS), ...asFlags(wrong)], { env });
    expect(refused).toMatchObject({ code: 1, stderr: expect.stringMatching(reason) });
    expect(node.output.stderr + run.stderr + refused.stderr).not.toMatch(SECRETS);
  });
});

test('requiring TLS, by option, flag or variable, refuses a server without it', async () => {
  const servers = await serverWith('');
  const refusal = { code: 'ACCESS_DENIED', message: expect.stringContaining('TLS') };
  expect(await failureOf(startGrid({ servers, tls: true }))).toMatchObject(refusal);
  const command = await runCli(['node', fileURLToPath(TASKS), '--server', servers, '--tls']);
  expect(command).toMatchObject({ code: 1, stderr: refusal.message });
  vi.stubEnv('REKINDLE_TLS', '1');
  expect(await failureOf(startGrid({ servers }))).toMatchObject(refusal);
  vi.stubEnv('REKINDLE_TLS', 'false');
  expect((await testGrid({ servers })).nodes()).toEqual([]);
});

test('an option beats the environment, which beats the config module, even across kinds of credential', async () => {
  const servers = await serverWith(USER);
  const signIn = { user: 'me', password: 's3cret @/' };
  const configWith = (name: string, options: object) => {
    const path = join(directory, `${name}.mjs`);
    writeFileSync(path, `export default ${JSON.stringify({ servers, ...options })};`);
    return path;
  };
  const signsIn = (options: object) =>
    testGrid(options).then(
      () => true,
      ({ code }) => code,
    );

  expect(await signsIn({ config: configWith('whole', signIn) })).toBe(true);
  setVariables({ password: signIn.password });
  expect(await signsIn({ config: configWith('user-only', { user: 'me' }) })).toBe(true);
  setVariables(signIn);
  expect(await signsIn({ config: configWith('token', { token: 'stale' }) })).toBe(true);
  expect(await signsIn({ servers, token: 'stale' })).toBe('ACCESS_DENIED');
  vi.unstubAllEnvs();
  setVariables({ token: 'stale' });
  expect(await signsIn({ config: configWith('whole', signIn) })).toBe('ACCESS_DENIED');
  expect(await signsIn({ servers, ...signIn })).toBe(true);
});
