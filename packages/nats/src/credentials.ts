import { X509Certificate } from 'node:crypto';
import { readFileSync } from 'node:fs';
import { resolve } from 'node:path';
import { createSecureContext } from 'node:tls';
import { type ConnectionOptions, GridError, messageOf } from '@rekindle/core';
import {
  type Authenticator,
  type ConnectionOptions as ClientOptions,
  credsAuthenticator,
  nkeyAuthenticator,
} from 'nats';

/** Where to connect, and as whom. The `servers` hold no credentials, so they are fit for messages. */
export type Access = Pick<ClientOptions, 'token' | 'user' | 'pass' | 'authenticator' | 'tls'> & { servers: string[] };

/** Checks the options and their files. The files are read again at each dial, so they can be renewed in place. */
export function readAccess(options: ConnectionOptions): Access {
  const urls = [options.servers ?? []]
    .flat()
    .flatMap((list) => list.split(','))
    .map((text) => text.trim())
    .filter(Boolean)
    .map(parseServer);
  if (urls.length === 0) throw invalid('servers is empty. Give a URL such as nats://127.0.0.1:4222.');
  return {
    servers: urls.map((url) => `${url.protocol}//${url.hostname}:${url.port || 4222}`),
    tls: readTls(options.tls || urls.some((url) => url.protocol === 'tls:')),
    ...readIdentity(options, urls),
  };
}

function invalid(message: string): GridError {
  return new GridError('INVALID_OPTION', message);
}

/** Runs a parser whose own error could quote a secret, and so is left out. */
function parsed<T>(parse: () => T, problem: string): T {
  try {
    return parse();
  } catch {
    throw invalid(problem);
  }
}

function parseServer(text: string, index: number): URL {
  const problem =
    `Entry ${index + 1} of servers is not a NATS URL. Write it as nats://host:4222 or tls://host:4222, ` +
    'and percent-encode special characters in a password.';
  const url = parsed(() => new URL(text.includes('://') ? text : `nats://${text}`), problem);
  const hasTail = url.pathname.length > 1 || url.search || url.hash;
  if (!['nats:', 'tls:'].includes(url.protocol) || !url.hostname || hasTail) throw invalid(problem);
  return url;
}

function readOptionFile(option: string, path: string): string {
  try {
    return readFileSync(path, 'utf8');
  } catch (error) {
    throw invalid(`Cannot read ${option} (${messageOf(error)}). Check the path and its permissions.`);
  }
}

function readIdentity(options: ConnectionOptions, urls: readonly URL[]): Partial<Access> {
  const { token, user, password, nkey, credentialsFile } = options;
  if (password && !user) throw invalid('password was given without user. Give both.');
  const given = Object.entries({ token, user, nkey, credentialsFile }).filter(([, value]) => value);
  if (given.length > 1) {
    throw invalid(`${given.map(([name]) => name).join(' and ')} were given together. Keep one kind of credential.`);
  }
  if (token) return { token };
  if (user) return { user, pass: password };
  if (nkey) {
    const authenticator = nkeyAuthenticator(Buffer.from(nkey.trim()));
    parsed(() => authenticator(), 'nkey is not an NKey seed. Give the seed itself, which starts with SU.');
    return { authenticator };
  }
  if (credentialsFile) return { authenticator: renewableCredentials(resolve(credentialsFile)) };
  const url = urls.find(({ username }) => username);
  if (!url) return {};
  const decode = (text: string) =>
    parsed(() => decodeURIComponent(text), 'A credential in servers has a stray %. Write it as %25.');
  return url.password ? { user: decode(url.username), pass: decode(url.password) } : { token: decode(url.username) };
}

function readCredentials(path: string): Authenticator {
  const text = readOptionFile('credentialsFile', path);
  const authenticator = credsAuthenticator(Buffer.from(`${text.replaceAll('\r', '')}\n`));
  parsed(() => authenticator(), `${path} is not a .creds file. Give one with a user JWT and its seed.`);
  return authenticator;
}

function renewableCredentials(path: string): Authenticator {
  let latest = readCredentials(path);
  return (nonce) => {
    try {
      latest = readCredentials(path);
    } catch {
      // The file may be half written, and an error here would close the connection for good.
    }
    return latest(nonce);
  };
}

function readTls(tls: NonNullable<ConnectionOptions['tls']>): Access['tls'] {
  if (typeof tls === 'boolean') return tls ? {} : undefined;
  if (!tls.certFile !== !tls.keyFile) throw invalid('tls.certFile and tls.keyFile go together. Give both.');
  const names = ['caFile', 'certFile', 'keyFile'] as const;
  const [ca, cert, key] = names.map((name) => tls[name] && readOptionFile(`tls.${name}`, tls[name]));
  if (ca !== undefined) {
    parsed(() => new X509Certificate(ca), `tls.caFile ${tls.caFile} holds no certificate. Give a PEM file.`);
  }
  parsed(
    () => createSecureContext({ cert, key }),
    'tls.certFile and tls.keyFile do not match. Give a PEM certificate and its unencrypted key.',
  );
  const [caFile, certFile, keyFile] = names.map((name) => tls[name] && resolve(tls[name]));
  return { caFile, certFile, keyFile, handshakeFirst: tls.handshakeFirst };
}
