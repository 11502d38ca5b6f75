import { once } from 'node:events';
import { createConnection, isIP, type Socket } from 'node:net';
import type { TLSSocket } from 'node:tls';
import { reusingReads } from '@rekindle/protocol';
import type { ConnectionOptions } from 'nats';
import { NodeTransport } from 'nats/lib/src/node_transport.js';

interface Address {
  hostname: string;
  port: number;
  tlsName: string;
}

/**
 * The client's socket layer, repaired. As shipped, it leaves the socket of a timed-out dial open, which
 * keeps the process alive, and waits for unsent bytes before leaving a frozen server. It also checks the
 * certificate of a server dialled by IP address against the name `localhost`.
 */
export class RepairedSocket extends NodeTransport {
  /** Whether something accepted the TCP connection. */
  wasAccepted = false;
  /** Called when the server's greeting has arrived. */
  onGreeting?: () => void;
  readonly #dialling = new AbortController();
  #hostname = '';
  #isRead = false;

  override connect({ hostname, port, tlsName }: Address, options: ConnectionOptions): Promise<void> {
    this.#hostname = hostname;
    return super.connect({ hostname, port, tlsName: tlsName || (isIP(hostname) ? '' : hostname) }, options);
  }

  override async dial({ hostname, port }: Pick<Address, 'hostname' | 'port'>): Promise<Socket> {
    // The client keeps what it reads during the handshake. Under TLS, reads do not come this way.
    const onread = reusingReads((bytes) => socket.emit('data', this.#isRead ? bytes : Buffer.from(bytes)));
    const socket: Socket = createConnection({ host: hostname, port, noDelay: true, onread });
    return this.#accepted(socket);
  }

  override async peekInfo(): ReturnType<NodeTransport['peekInfo']> {
    const info = await super.peekInfo();
    this.onGreeting?.();
    return info;
  }

  /** Without `onread`, a greeting that comes in the clear is kept, and TLS then fails on it at once. */
  override async tlsFirst({ hostname, port }: Address): Promise<TLSSocket> {
    this.socket = await this.#accepted(createConnection({ host: hostname, port, noDelay: true }));
    return this.startTLS();
  }

  override startTLS(): Promise<TLSSocket> {
    // Nothing else listens while the client reads the certificates, and a reset then would end the process.
    this.socket.on('error', () => {});
    const tls = { ...this.options.tls, host: this.#hostname };
    this.options = { ...this.options, tls };
    return super.startTLS();
  }

  /** Under TLS 1.3 a server refuses our certificate after the handshake, with an alert that the client overlooks. */
  override setupHandlers(): void {
    super.setupHandlers();
    this.socket.on('error', (error) => void this.close(error));
  }

  /** Hands over what has come and all that will, with none of the client's queueing. `take` must not keep the bytes. */
  readWith(take: (bytes: Uint8Array) => void): void {
    this.#isRead = true;
    this.socket?.removeAllListeners('data').on('data', take);
    for (const bytes of this.yields.splice(0)) take(bytes);
  }

  override close(error?: Error): Promise<void> {
    if (!this.connected) this.#dialling.abort();
    return super.close(error);
  }

  override disconnect(): void {
    if (this.connected) void this.close();
  }

  async #accepted(socket: Socket): Promise<Socket> {
    this.#dialling.signal.addEventListener('abort', () => socket.destroy());
    await once(socket, 'connect', { signal: this.#dialling.signal });
    this.wasAccepted = true;
    return socket;
  }
}
