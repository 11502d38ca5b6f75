import { once } from 'node:events';
import { createConnection, isIP, type Socket } from 'node:net';
import type { ConnectionOptions } from 'nats';
import { setTransportFactory } from 'nats/lib/nats-base-client/transport.js';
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
class RepairedSocket extends NodeTransport {
  readonly #dialling = new AbortController();
  #hostname = '';

  override connect(address: Address, options: ConnectionOptions): Promise<void> {
    const { hostname, port, tlsName } = address;
    this.#hostname = hostname;
    return super.connect({ hostname, port, tlsName: tlsName || (isIP(hostname) ? '' : hostname) }, options);
  }

  override async dial({ hostname, port }: Address): Promise<Socket> {
    const socket = createConnection({ host: hostname, port, noDelay: true });
    this.#dialling.signal.addEventListener('abort', () => socket.destroy());
    await once(socket, 'connect', { signal: this.#dialling.signal });
    return socket;
  }

  override startTLS(): ReturnType<NodeTransport['startTLS']> {
    const tls = { ...this.options.tls, host: this.#hostname };
    this.options = { ...this.options, tls };
    return super.startTLS();
  }

  /**
   * Under TLS 1.3 a server refuses a client's certificate after the handshake, with an alert that the client
   * would overlook until its dial timed out. Pass it on as the refusal of a credential that it is.
   */
  override setupHandlers(): void {
    super.setupHandlers();
    this.socket.on('error', ({ code = '' }: NodeJS.ErrnoException) => {
      if (!/^ERR_SSL_.*ALERT_.*(CERTIFICATE|UNKNOWN_CA)/.test(code)) return;
      this.yields.push(Buffer.from(`-ERR 'Authorization Violation: ${code}'\r\n`));
      this.signal.resolve();
    });
  }

  override close(error?: Error): Promise<void> {
    if (!this.connected) this.#dialling.abort();
    return super.close(error);
  }

  override disconnect(): void {
    if (this.connected) void this.close();
  }
}

/** The client keeps one factory for the process, and any other `connect` resets it: call this before each dial. */
export function useRepairedSockets(): void {
  setTransportFactory({ factory: () => new RepairedSocket() });
}
