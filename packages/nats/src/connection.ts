import { GridError, messageOf } from '@rekindle/core';
import { type MessageData, partsOf, type TransportEvent } from '@rekindle/protocol';
import type { ConnectionOptions, NatsConnection, Subscription, SubscriptionOptions } from 'nats';
import { Client, DialTimeout, type ReplyListener } from './client.js';
import type { Access } from './credentials.js';
import { Keepalive } from './keepalive.js';
import { explainRefusal } from './refusals.js';

/** Short at first, to pass over a frozen server. Each time that a server runs out of time it gets longer. */
const DIAL_TIMEOUTS_MS = [1000, 3000, 6000];
const ROUND_TRIPS_TO_GREETING = 5;
/** Dials follow each other quickly at first, since a node that is back within 150 ms keeps its jobs. */
const SHORTEST_WAIT_MS = 20;
const LONGEST_WAIT_MS = 250;
/** Checking a credential is work for the server. */
const LONGEST_WAIT_AFTER_REFUSAL_MS = 1000;
/** Soon enough to be back on another server before peers miss this process. */
const PATIENCE_IN_CLUSTER_MS = 1500;
/** There is nowhere else to go, and others' traffic may be all that holds the pongs up. */
const PATIENCE_ALONE_MS = 3500;

export type DialOptions = Access & Pick<ConnectionOptions, 'name' | 'inboxPrefix'>;

/** One connection to NATS, which reconnects until it is closed. */
export class Connection {
  readonly nats: NatsConnection;
  /** Set it once the connection is open. */
  onEvent?: (event: TransportEvent) => void;
  readonly #options: DialOptions;
  readonly #client: Client;
  readonly #keepalive: Keepalive;
  /** Since the last connection, by server. */
  readonly #failures = new Map<
    string,
    { readonly count: number; readonly timeouts: number; readonly error: unknown }
  >();
  #onFailure: (() => void) | undefined;
  #failingSince: number | undefined;
  #refusals: { readonly lastAt: number; readonly forMs: number } | undefined;
  #isClosing = false;

  constructor(options: DialOptions) {
    this.#options = options;
    this.#client = new Client(
      {
        ...options,
        maxReconnectAttempts: -1,
        // Without it, a server that is down at the start is struck off the list for good.
        waitOnFirstConnect: true,
        ignoreAuthErrorAbort: true,
        reconnectDelayHandler: () => this.#nextWait(),
        noAsyncTraces: true,
        // Leaves names to the system's resolver, which knows the hosts file.
        resolve: false,
      },
      {
        timeoutFor: (server) => this.#timeoutFor(server),
        failed: (server, error) => this.#dialFailed(server, error),
        connected: () => this.#connected(),
        disconnected: () => this.#disconnected(),
      },
    );
    this.nats = this.#client.connection;
    this.#keepalive = new Keepalive({
      ping: () => this.nats.flush(),
      bytesSent: () => this.#client.outBytes,
      bytesRead: () => this.#client.bytesRead,
      patienceMs: () => (this.#isClosing || this.#hasAlternatives ? PATIENCE_IN_CLUSTER_MS : PATIENCE_ALONE_MS),
      drop: () => void this.nats.reconnect(),
    });
  }

  /** To the server and back. */
  get roundTripMs(): number {
    return this.#keepalive.roundTripMs;
  }

  /** Which server it is connected to, if any. */
  get serverId(): string | undefined {
    return this.#client.connected ? this.nats.info?.server_id : undefined;
  }

  /** A leaf node that stands alone also names a cluster, after itself. */
  get isClustered(): boolean {
    const { info } = this.nats;
    return info?.cluster !== undefined && info.cluster !== info.server_name;
  }

  /** Connects, or explains why it cannot. */
  async open(): Promise<void> {
    let error: GridError | undefined;
    this.#onFailure = () => {
      error = this.#reasonToGiveUp();
      if (error) void this.nats.close();
    };
    await this.openPatiently();
    this.#onFailure = undefined;
    if (error) throw error;
  }

  /** Dials until it has connected or is closed. */
  async openPatiently(): Promise<void> {
    await this.#client.dialLoop().catch(() => {});
  }

  /** Throws what the client throws. */
  publish(subject: string, data: MessageData, reply?: string): void {
    this.#client.publishParts(subject, partsOf(data), reply);
    this.#keepalive.sent();
  }

  /** `headers` are ASCII lines, each with its end. Returns the function that stops listening. */
  request(subject: string, data: Uint8Array, headers: string | undefined, listener: ReplyListener): () => void {
    return this.#client.ask(subject, data, headers, listener);
  }

  /** A message lasts only until `callback` returns. */
  subscribe(subject: string, callback: NonNullable<SubscriptionOptions['callback']>): Subscription {
    const subscription = this.nats.subscribe(subject, { callback });
    this.#client.borrowers.add(subscription);
    return subscription;
  }

  /** Resolves once the server has all that was sent, or the connection has ended. */
  flush(): Promise<void> {
    return this.#keepalive.ping();
  }

  /** Lets what was sent arrive first. */
  async close(): Promise<void> {
    this.#isClosing = true;
    await this.flush();
    await this.nats.close();
  }

  get #hasAlternatives(): boolean {
    return this.#options.servers.length > 1 || this.isClustered;
  }

  #timeoutFor(server: string): number {
    const timeouts = Math.min(this.#failures.get(server)?.timeouts ?? 0, DIAL_TIMEOUTS_MS.length - 1);
    return (DIAL_TIMEOUTS_MS[timeouts] as number) + ROUND_TRIPS_TO_GREETING * this.roundTripMs;
  }

  #nextWait(): number {
    const failingFor = this.#failingSince === undefined ? 0 : performance.now() - this.#failingSince;
    const longest = this.#refusals ? LONGEST_WAIT_AFTER_REFUSAL_MS : LONGEST_WAIT_MS;
    return Math.min(longest, SHORTEST_WAIT_MS + failingFor / 10) * (1 + Math.random() / 2);
  }

  #connected(): void {
    this.#failures.clear();
    this.#failingSince = undefined;
    this.#refusals = undefined;
    this.#keepalive.start();
    this.onEvent?.({ type: 'reconnected' });
  }

  #disconnected(): void {
    this.#keepalive.stop();
    this.onEvent?.({ type: 'disconnected' });
  }

  #dialFailed(server: string, error: unknown): void {
    const now = performance.now();
    const { count = 0, timeouts = 0 } = this.#failures.get(server) ?? {};
    this.#failures.set(server, { count: count + 1, timeouts: timeouts + Number(error instanceof DialTimeout), error });
    this.#failingSince ??= now;
    this.#onFailure?.();
    const reason = explainRefusal(error);
    if (!reason) return;
    // An outage between two refusals is not time spent being refused.
    const { lastAt = now, forMs = 0 } = this.#refusals ?? {};
    this.#refusals = { lastAt: now, forMs: forMs + Math.min(now - lastAt, 2 * LONGEST_WAIT_AFTER_REFUSAL_MS) };
    this.onEvent?.({ type: 'denied', reason: `Cannot use NATS at ${server}: ${reason}`, forMs: this.#refusals.forMs });
  }

  /** A refusal stands once every server has had a turn. Silence needs a turn with each timeout. */
  #reasonToGiveUp(): GridError | undefined {
    const { servers } = this.#options;
    if (this.#client.servers.getServers().some(({ listen }) => !this.#failures.has(listen))) return undefined;
    for (const [server, { error }] of this.#failures) {
      const reason = explainRefusal(error);
      if (reason) return new GridError('ACCESS_DENIED', `Cannot use NATS at ${server}: ${reason}`, { cause: error });
    }
    const failures = [...this.#failures.values()];
    if (failures.some(({ count }) => count < DIAL_TIMEOUTS_MS.length)) return undefined;
    const silent = failures.find(({ error }) => error instanceof DialTimeout && error.wasSilent);
    const cause = (silent ?? failures[0])?.error;
    const fix =
      silent && !this.#options.tls?.handshakeFirst
        ? 'If it has handshake_first, set tls.handshakeFirst or pass --tls-first. Otherwise check the URL.'
        : 'Start one with "nats-server -js", or correct the URL.';
    const message = `No NATS server answered at ${servers.join(', ')} (${messageOf(cause)}). ${fix}`;
    return new GridError('CONNECTION_FAILED', message, { cause });
  }
}
