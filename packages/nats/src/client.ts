import { gatherWrites, lengthOf, writeParts } from '@rekindle/protocol';
import {
  type ConnectionOptions,
  deferred,
  ErrorCode,
  type Msg,
  type NatsConnection,
  NatsError,
  type Status,
  type Subscription,
} from 'nats';
import type { Request, Server } from 'nats/lib/nats-base-client/core.js';
// Node 20 scans each CommonJS file that is imported, and this one is far shorter than those that define them.
import { NatsConnectionImpl, ProtocolHandler } from 'nats/lib/nats-base-client/internal_mod.js';
import type { MsgArg } from 'nats/lib/nats-base-client/parser.js';
import { RepairedSocket } from './socket.js';

/*
 * This file and socket.ts are all that uses the NATS client's internals, and the reason why its version is pinned.
 * The client takes its sockets from one factory for the whole process. Ours are made here instead, so the
 * application's own connections are not touched.
 */

/** How much longer a server that has sent its greeting, and so is not frozen, gets for the rest of the handshake. */
const PATIENCE_AFTER_GREETING = 3;

/** This much is written at once, without waiting for the rest of the turn's messages. */
const MOST_BYTES_GATHERED = 256 * 1024;
const LINE_END = Buffer.from('\r\n');

/** A handshake that ran out of time. */
export class DialTimeout extends Error {
  /** Whether something took the TCP connection and then said nothing, as a frozen or a TLS-first server does. */
  readonly wasSilent: boolean;

  constructor(ms: number, wasSilent: boolean) {
    super(`no handshake within ${Math.round(ms)} ms`);
    this.wasSilent = wasSilent;
  }
}

export type ReplyListener = (error: NatsError | null, reply: Msg) => void;

/** Follows each attempt to connect. `server` is a host and port. */
export interface DialListener {
  /** How long the server gets to send its greeting. */
  timeoutFor(server: string): number;
  failed(server: string, error: unknown): void;
  connected(): void;
  disconnected(): void;
}

/** The client's protocol engine, on our sockets, with a timeout for each dial and without its own keepalive. */
export class Client extends ProtocolHandler {
  readonly connection: NatsConnection;
  /** These are done with a message when their callback returns, so it need not be copied out of the read buffer. */
  readonly borrowers = new WeakSet<Subscription>();
  readonly #statusListeners: NatsConnectionImpl['listeners'];
  readonly #listener: DialListener;
  #socket: RepairedSocket | undefined;
  #lastRequest = 0;

  /** `dialLoop` opens it. */
  constructor(options: ConnectionOptions, listener: DialListener) {
    const connection: NatsConnectionImpl = Reflect.construct(NatsConnectionImpl, [options]);
    super(connection.options, connection);
    connection.protocol = this;
    this.connection = connection;
    this.#statusListeners = connection.listeners;
    this.#listener = listener;
    this.transport = new RepairedSocket();
    this.pendingLimit = MOST_BYTES_GATHERED;
    Reflect.set(this, 'flushPending', this.#writePending);
  }

  /** On the present socket. Unlike the client's own count, it rises during a message. */
  get bytesRead(): number {
    return this.#socket?.socket?.bytesRead ?? 0;
  }

  /** Like `publish`, for a message that would have to be copied to be joined. `headers` are ASCII lines, each with its end. */
  publishParts(subject: string, parts: readonly Uint8Array[], reply = '', headers = ''): void {
    const head = headers && `NATS/1.0\r\n${headers}\r\n`;
    const length = head.length + lengthOf(parts);
    if (this.isClosed()) throw NatsError.errorForCode(ErrorCode.ConnectionClosed);
    if (this.info && length > this.info.max_payload) throw NatsError.errorForCode(ErrorCode.MaxPayloadExceeded);
    this.outBytes += length;
    const route = reply ? `${subject} ${reply}` : subject;
    const command = head ? `HPUB ${route} ${head.length} ${length}\r\n${head}` : `PUB ${route} ${length}\r\n`;
    this.sendCommand(Buffer.from(command), ...parts, LINE_END);
  }

  /**
   * Like the connection's `request`, without the timer, the error and the four promises that it makes for each.
   * Returns the function that stops listening.
   */
  ask(subject: string, data: Uint8Array, headers: string | undefined, listener: ReplyListener): () => void {
    const cancel = (): void => this.muxSubscriptions.cancel(request);
    const resolver: Request['resolver'] = (error, reply) => {
      cancel();
      listener(error as NatsError | null, reply);
    };
    const request = { token: String(++this.#lastRequest), requestSubject: subject, received: 0, resolver, cancel };
    this.request(request);
    try {
      this.publishParts(subject, [data], this.muxSubscriptions.baseInbox + request.token, headers);
    } catch (error) {
      resolver(error as Error, {} as Msg);
    }
    return cancel;
  }

  /** Takes the place of the client's `flushPending`, which first copies all that is pending into a new buffer. */
  #writePending(): void {
    const socket = this.#socket?.socket;
    if (!socket || !this.infoReceived || !this.connected || this.outbound.size() === 0) return;
    const parts = this.outbound.buffers.splice(0);
    this.outbound.reset();
    // The client calls this after every microtask that has sent something.
    if (lengthOf(parts) < MOST_BYTES_GATHERED) gatherWrites(socket);
    writeParts(socket, parts);
  }

  override processMsg(message: MsgArg, data: Uint8Array): void {
    const subscription = this.subscriptions.get(message.sid);
    if (subscription && this.borrowers.has(subscription)) {
      super.processMsg(message, data);
      return;
    }
    const [subject, reply] = [Buffer.from(message.subject), message.reply && Buffer.from(message.reply)];
    super.processMsg({ ...message, subject, reply }, Buffer.from(data));
  }

  override dispatchStatus(status: Status): void {
    for (const listener of this.#statusListeners) listener.push(status);
  }

  override async dial(server: Server): Promise<void> {
    const socket = new RepairedSocket();
    this.#socket = socket;
    this.transport = socket;
    try {
      await this.#shakeHands(socket, server);
    } catch (error) {
      await socket.close();
      if (!this.isClosed()) this.#listener.failed(server.listen, error);
      throw error;
    } finally {
      this.connectError = undefined;
    }
    this.connected = true;
    this.sendSubscriptions();
    // This sends what was queued during the handshake.
    this.flush().catch(() => {});
    this.#listener.connected();
    void socket.closed().then(() => {
      this.connected = false;
      this.#listener.disconnected();
      if (!this.isClosed()) void this.disconnected();
    });
  }

  /** The client answers the greeting with its credentials and a ping. The pong admits it. */
  #shakeHands(socket: RepairedSocket, server: Server): Promise<void> {
    const admitted = deferred<void>();
    this.info = undefined;
    this.lastError = undefined;
    this.resetOutbound();
    this.pongs.push(admitted);
    this.connectError = admitted.reject;

    const timeout = this.#listener.timeoutFor(server.listen);
    let timer = setTimeout(() => admitted.reject(new DialTimeout(timeout, socket.wasAccepted)), timeout);
    socket.onGreeting = () => {
      const rest = timeout * PATIENCE_AFTER_GREETING;
      clearTimeout(timer);
      timer = setTimeout(() => admitted.reject(new DialTimeout(rest, false)), rest);
    };
    // A server that is full says so and hangs up.
    void socket.closed().then((error) => admitted.reject(this.lastError ?? error ?? new Error('it hung up')));
    socket
      .connect(server, this.options)
      .then(() => socket.readWith((bytes) => this.#parse(socket, bytes)))
      .catch(admitted.reject);
    return admitted.finally(() => {
      clearTimeout(timer);
      socket.onGreeting = undefined;
    });
  }

  #parse(socket: RepairedSocket, bytes: Uint8Array): void {
    try {
      this.parser.parse(bytes);
    } catch (error) {
      this.connectError?.(error as Error);
      // After bytes that cannot be parsed, only a new connection is of use.
      socket.disconnect();
    }
  }
}
