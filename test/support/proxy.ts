import { once } from 'node:events';
import { type AddressInfo, createConnection, createServer, type Socket } from 'node:net';

export interface ProxiedMessage {
  /** `PUB` goes from a client to the server, and `MSG` the other way. Both cover their forms with headers. */
  readonly kind: 'PUB' | 'MSG';
  readonly subject: string;
  readonly payload: Buffer;
}

const HOST = '127.0.0.1';

/** A loopback TCP proxy in front of a NATS server, for faults on the links of some clients only. It cannot carry TLS. */
export class NatsProxy {
  /** Messages for which this returns true are lost. */
  drop?: (message: ProxiedMessage) => boolean;
  /** How many messages `drop` has chosen. */
  dropped = 0;
  readonly #listener = createServer({ noDelay: true }, (client) => this.#link(client));
  readonly #serverPort: number;
  readonly #sockets = new Set<Socket>();
  /** What waits for the partition to heal, if there is one. */
  #held?: (() => void)[];

  constructor(serverPort: number) {
    this.#serverPort = serverPort;
  }

  get port(): number {
    return (this.#listener.address() as AddressInfo).port;
  }

  get url(): string {
    return `nats://${HOST}:${this.port}`;
  }

  async listen(): Promise<this> {
    await once(this.#listener.listen(0, HOST), 'listening');
    return this;
  }

  /** Breaks every link at once. Clients may connect again. */
  reset(): void {
    for (const socket of this.#sockets) {
      if (socket.connecting) socket.destroy();
      else socket.resetAndDestroy();
    }
  }

  /** Lets nothing through, not even the end of a connection, so each side sees only silence. */
  partition(): void {
    this.#held ??= [];
  }

  /** Delivers what the partition held back, as TCP would. */
  heal(): void {
    const held = this.#held ?? [];
    this.#held = undefined;
    for (const step of held) step();
  }

  async stop(): Promise<void> {
    for (const socket of this.#sockets) socket.destroy();
    await new Promise((resolve) => this.#listener.close(resolve));
  }

  #link(client: Socket): void {
    const server = createConnection({ host: HOST, port: this.#serverPort, noDelay: true });
    this.#forward(client, server);
    this.#forward(server, client);
  }

  #forward(from: Socket, to: Socket): void {
    const pass = (step: () => void) => (this.#held ? this.#held.push(step) : step());
    let unread: Buffer = Buffer.alloc(0);
    this.#sockets.add(from);
    from.on('data', (chunk) => {
      unread = Buffer.concat([unread, chunk]);
      const kept: Buffer[] = [];
      for (let frame = readFrame(unread); frame; frame = readFrame(unread)) {
        if (frame.message && this.drop?.(frame.message)) this.dropped++;
        else kept.push(unread.subarray(0, frame.length));
        unread = unread.subarray(frame.length);
      }
      pass(() => to.write(Buffer.concat(kept)));
    });
    from.on('error', () => from.destroy());
    from.on('close', () => {
      this.#sockets.delete(from);
      pass(() => to.end());
    });
  }
}

export function startProxy(server: { readonly port: number }): Promise<NatsProxy> {
  return new NatsProxy(server.port).listen();
}

/** The first protocol frame in `bytes`, once all of it has arrived. */
function readFrame(bytes: Buffer): { length: number; message?: ProxiedMessage } | undefined {
  const lineEnd = bytes.indexOf('\r\n');
  if (lineEnd < 0) return undefined;
  const bodyStart = lineEnd + 2;
  const [verb = '', subject = '', ...rest] = bytes.toString('utf8', 0, lineEnd).split(/\s+/);
  const kind = verb.replace(/^H/, '');
  if (kind !== 'PUB' && kind !== 'MSG') return { length: bodyStart };
  const bodyEnd = bodyStart + Number(rest.at(-1));
  if (bytes.length < bodyEnd + 2) return undefined;
  const headerBytes = verb === kind ? 0 : Number(rest.at(-2));
  return { length: bodyEnd + 2, message: { kind, subject, payload: bytes.subarray(bodyStart + headerBytes, bodyEnd) } };
}
