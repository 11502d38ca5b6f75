import { type ConnectionOptions, GridError, type StoreReport } from '@rekindle/core';
import type { Store, Transport } from '@rekindle/protocol';
import { Connection } from './connection.js';
import { readAccess } from './credentials.js';
import { Standby } from './standby.js';
import { NatsStore, type NatsStoreOptions } from './store.js';
import { NatsTransport } from './transport.js';

export interface NatsOptions extends ConnectionOptions, NatsStoreOptions {
  /** The connection's name in the server's monitoring. */
  readonly name?: string;
}

export interface BrokerInfo {
  /** The URL of the server in use, without credentials. */
  readonly server: string;
  readonly version: string;
  readonly maxPayload: number;
  readonly jetStream: boolean;
  /** 1 for a lone server, and `undefined` for a cluster that does not advertise its servers. */
  readonly clusterSize: number | undefined;
  readonly store?: StoreReport;
  readonly roundTripMs: number;
}

export interface NatsPorts {
  /** Closing it ends the connection, for the store too. */
  readonly transport: Transport;
  readonly store: Store;
  describe(withStore?: boolean): Promise<BrokerInfo>;
}

/** Opens one NATS connection and gives both ports on it. */
export async function connectNats(options: NatsOptions): Promise<NatsPorts> {
  const inboxPrefix = `${options.namespace}.reply`;
  const access = readAccess(options);
  const dialOptions = { ...access, name: options.name, inboxPrefix };
  const main = new Connection(dialOptions);
  await main.open();
  const connection = main.nats;
  const transport = new NatsTransport(main, new Standby(main, dialOptions, `${options.namespace}.probe.`), inboxPrefix);
  const store = new NatsStore(main, transport, options);

  async function describe(withStore = false): Promise<BrokerInfo> {
    const start = performance.now();
    await transport.flush();
    const roundTripMs = performance.now() - start;
    const { info } = connection;
    if (!info || !transport.connected) {
      throw new GridError(
        'CONNECTION_FAILED',
        `The connection to ${access.servers.join(', ')} is down. Check that the NATS server is running.`,
      );
    }
    return {
      server: `${access.tls || info.tls_required ? 'tls' : 'nats'}://${connection.getServer()}`,
      version: info.version,
      maxPayload: info.max_payload,
      jetStream: info.jetstream === true,
      clusterSize: main.isClustered ? info.connect_urls?.length : 1,
      ...(withStore && { store: await store.describe() }),
      roundTripMs,
    };
  }

  return { transport, store, describe };
}
