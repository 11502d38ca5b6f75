import { GridError, messageOf } from '@rekindle/core';
import { type ConnectionOptions, ErrorCode, type NatsConnection } from 'nats';
import { NatsConnectionImpl } from 'nats/lib/nats-base-client/nats.js';
import type { Access } from './credentials.js';
import { useRepairedSockets } from './socket.js';

/** Short at first, to pass over a frozen server; then long enough for a busy machine. */
const FIRST_CONNECT_TIMEOUTS_MS = [1000, 3000, 6000];
const RECONNECT_TIMEOUT_MS = 1000;
const RECONNECT_WAIT_MS = 20;
const RECONNECT_JITTER_MS = 10;

const STAY_CONNECTED: ConnectionOptions = {
  maxReconnectAttempts: -1,
  // The client counts unanswered pings, not time, so a blocked event loop costs one ping however long it lasts.
  pingInterval: 500,
  maxPingOut: 3,
  noAsyncTraces: true,
  // Leaves names to the system's resolver, which knows the hosts file.
  resolve: false,
  reconnectDelayHandler() {
    // The client asks for this before every dial, the first included.
    useRepairedSockets();
    return RECONNECT_WAIT_MS + Math.random() * RECONNECT_JITTER_MS;
  },
};

/** Opens a connection that reconnects for ever, or explains why there is none. */
export async function dial(options: Access & Pick<ConnectionOptions, 'name' | 'inboxPrefix'>): Promise<NatsConnection> {
  const open = (overrides: ConnectionOptions) =>
    NatsConnectionImpl.connect({ ...STAY_CONNECTED, ...options, ...overrides });
  const where = options.servers.join(', ');
  let failure: unknown;
  for (const timeout of FIRST_CONNECT_TIMEOUTS_MS) {
    try {
      const connection = await open({ timeout });
      (connection as NatsConnectionImpl).options.timeout = RECONNECT_TIMEOUT_MS;
      return connection;
    } catch (error) {
      failure = error;
      throwIfDenied(where, error);
    }
    if (options.servers.length === 1) continue;
    // The client reports only the last server's failure, which can hide another's refusal.
    await Promise.all(
      options.servers.map((server) =>
        open({ servers: server, timeout: RECONNECT_TIMEOUT_MS }).then(
          (connection) => connection.close(),
          (error) => throwIfDenied(server, error),
        ),
      ),
    );
  }
  throw new GridError(
    'CONNECTION_FAILED',
    `No NATS server answered at ${where} (${messageOf(failure)}). Start one with "nats-server -js", or correct the URL.`,
    { cause: failure },
  );
}

function throwIfDenied(where: string, error: unknown): void {
  const reason = denialOf(error);
  if (reason) throw new GridError('ACCESS_DENIED', `Cannot use NATS at ${where}: ${reason}`, { cause: error });
}

function denialOf(error: unknown): string | undefined {
  const code = String((error as { code?: unknown } | undefined)?.code);
  const detail = messageOf(error).trim();
  const tlsAlert = /ERR_SSL_\w+/.exec(`${code} ${detail}`);
  if (tlsAlert) {
    return `it refused the TLS handshake (${tlsAlert[0]}). Give a certificate it trusts, as tls.certFile and tls.keyFile.`;
  }
  switch (code) {
    case ErrorCode.AuthorizationViolation:
    case ErrorCode.AuthenticationExpired:
    case ErrorCode.AccountExpired:
      return `it refused the credentials (${detail}). Give a valid token, user and password, NKey seed or .creds file.`;
    case ErrorCode.ServerOptionNotAvailable:
      return 'TLS was required, but the server does not offer it. Enable TLS there, or connect without it.';
  }
  if (/CERT|SIGNATURE|INVALID_CA/.test(code)) {
    return `its TLS certificate is not trusted (${detail}). Give its authority as tls.caFile, and use a host name it covers.`;
  }
  return undefined;
}
