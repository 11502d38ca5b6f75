import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { nkeys } from 'nats';
import { generate } from 'selfsigned';

type KeyPair = ReturnType<typeof nkeys.createUser>;

const seedOf = (pair: KeyPair) => Buffer.from(pair.getSeed()).toString();

export function createNkey() {
  const pair = nkeys.createUser();
  return { seed: seedOf(pair), publicKey: pair.getPublicKey() };
}

function signJwt(issuer: KeyPair, subject: KeyPair, nats: object, exp?: number): string {
  const claims = {
    iat: 1,
    exp,
    iss: issuer.getPublicKey(),
    sub: subject.getPublicKey(),
    nats: { ...nats, version: 2 },
  };
  const signed = [{ typ: 'JWT', alg: 'ed25519-nkey' }, claims]
    .map((part) => Buffer.from(JSON.stringify(part)).toString('base64url'))
    .join('.');
  return `${signed}.${Buffer.from(issuer.sign(Buffer.from(signed))).toString('base64url')}`;
}

/** A new operator with one account and user: the user's `.creds` file, and the server configuration that trusts it. */
export function createOperator(directory: string, name: string) {
  const [operator, account, user] = [nkeys.createOperator(), nkeys.createAccount(), nkeys.createUser()];
  const unlimited = { subs: -1, data: -1, payload: -1 };
  const accountJwt = signJwt(operator, account, { type: 'account', limits: { ...unlimited, conn: -1 } });
  const block = (title: string, body: string) => `-----BEGIN ${title}-----\n${body}\n------END ${title}------\n`;
  const credentialsFile = join(directory, `${name}.creds`);
  /** Writes the file anew. `expiresAt` is in seconds since the Unix epoch. */
  const issue = (expiresAt?: number) => {
    const userJwt = signJwt(account, user, { type: 'user', ...unlimited }, expiresAt);
    writeFileSync(credentialsFile, `${block('NATS USER JWT', userJwt)}\n${block('USER NKEY SEED', seedOf(user))}`);
  };
  issue();
  const config = [
    `operator: "${signJwt(operator, operator, { type: 'operator' })}"`,
    'resolver: MEMORY',
    `resolver_preload { ${account.getPublicKey()}: "${accountJwt}" }`,
  ].join('\n');
  return { credentialsFile, config, issue };
}

/** A certificate for one IP address, fit for a server or a client, that is its own authority. */
export async function createCertificate(directory: string, name: string, ip = '127.0.0.1') {
  const pems = await generate([{ name: 'commonName', value: name }], {
    keyType: 'ec',
    algorithm: 'sha256',
    extensions: [
      { name: 'basicConstraints', cA: true },
      { name: 'subjectAltName', altNames: [{ type: 7, ip }] },
    ],
  });
  const files = { certFile: join(directory, `${name}.pem`), keyFile: join(directory, `${name}.key`) };
  writeFileSync(files.certFile, pems.cert);
  writeFileSync(files.keyFile, pems.private);
  return files;
}
