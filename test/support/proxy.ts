import { once } from 'node:events';
import { type AddressInfo, createConnection, createServer, type Socket } from 'node:net';
import { type LinkSpeed, Throttle } from './throttle.js';

export interface ProxiedMessage {
  /** `PUB` goes from a client to the server, and `MSG` the other way. Both cover their forms with headers. */
  readonly kind: 'PUB' | 'MSG';
  readonly subject: string;
  readonly reply: string | undefined;
  readonly payload: Buffer;
}

export interface ProxyOptions extends LinkSpeed {
  /** The connections are encrypted, so the proxy cannot read them and `drop` has no effect. */
  readonly tls?: boolean;
}

const HOST = '127.0.0.1';
/** A slow link stops reading once this much waits for it, so that senders feel it. */
const LONGEST_BACKLOG_MS = 250;

/** A loopback TCP proxy in front of a NATS server, for faults on the links of some clients only. */
export class NatsProxy {
  /** Messages for which this returns true are lost. */
  drop?: (message: ProxiedMessage) => boolean;
  /** How many messages `drop` has chosen. */
  dropped = 0;
  /** How many connections it has let through. */
  connections = 0;
  /** New connections go to each of these in turn, as through a load balancer. */
  serverPorts: readonly number[];
  readonly #listener = createServer({ noDelay: true }, (client) => this.#link(client));
  readonly #tls: boolean;
  readonly #up = new Throttle();
  readonly #down = new Throttle();
  readonly #sockets = new Set<Socket>();
  /** What waits for the partition to heal, if there is one. */
  #held?: (() => void)[];
  #isCut = false;

  constructor(serverPort: number, { tls = false, ...speed }: ProxyOptions = {}) {
    this.serverPorts = [serverPort];
    this.#tls = tls;
    this.throttle(speed);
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

  /** All connections share the link. `{}` takes the limits away. */
  throttle(speed: LinkSpeed): void {
    this.#up.speed = speed;
    this.#down.speed = speed;
  }

  /** Breaks every link, and each new one until `heal`. Both sides are told. */
  cut(): void {
    this.#isCut = true;
    this.reset();
  }

  /** Lets nothing through, not even the end of a connection, so each side sees only silence. */
  partition(): void {
    this.#held ??= [];
  }

  /** Ends a cut or a partition, and delivers what that held back, as TCP would. */
  heal(): void {
    this.#isCut = false;
    const held = this.#held ?? [];
    this.#held = undefined;
    for (const step of held) step();
  }

  async stop(): Promise<void> {
    for (const socket of this.#sockets) socket.destroy();
    await new Promise((resolve) => this.#listener.close(resolve));
  }

  #link(client: Socket): void {
    if (this.#isCut) return void client.resetAndDestroy();
    const port = this.serverPorts[this.connections++ % this.serverPorts.length];
    this.#sockets.add(client);
    client.on('error', () => client.destroy());
    // Loopback has skipped TCP's handshake. The server hears of the connection after three crossings.
    const cross = (way: Throttle, next: () => void) => way.carry(Buffer.alloc(0), () => queueMicrotask(next));
    const connect = () => {
      if (client.destroyed) return void this.#sockets.delete(client);
      const server = createConnection({ host: HOST, port, noDelay: true });
      this.#forward(client, server, this.#up);
      this.#forward(server, client, this.#down);
    };
    cross(this.#up, () => cross(this.#down, () => cross(this.#up, connect)));
  }

  #forward(from: Socket, to: Socket, way: Throttle): void {
    const pass = (step: () => void) => (this.#held ? this.#held.push(step) : step());
    const filter = this.#tls ? (chunk: Buffer) => chunk : this.#newFilter();
    this.#sockets.add(from);
    from.on('data', (chunk) => {
      const kept = filter(chunk);
      pass(() => way.carry(kept, (piece) => to.destroyed || to.write(piece)));
      if (way.backlogMs <= LONGEST_BACKLOG_MS) return;
      from.pause();
      setTimeout(() => from.resume(), way.backlogMs - LONGEST_BACKLOG_MS).unref();
    });
    from.on('error', () => from.destroy());
    from.on('close', () => {
      this.#sockets.delete(from);
      pass(() => way.carry(Buffer.alloc(0), () => to.end()));
    });
  }

  /** Takes the bytes of one direction, and gives the whole frames among them that are not dropped. */
  #newFilter(): (chunk: Buffer) => Buffer {
    let unread: Buffer = Buffer.alloc(0);
    return (chunk) => {
      unread = Buffer.concat([unread, chunk]);
      const kept: Buffer[] = [];
      for (let frame = readFrame(unread); frame; frame = readFrame(unread)) {
        if (frame.message && this.drop?.(frame.message)) this.dropped++;
        else kept.push(unread.subarray(0, frame.length));
        unread = unread.subarray(frame.length);
      }
      return Buffer.concat(kept);
    };
  }
}

export function startProxy(server: { readonly port: number }, options?: ProxyOptions): Promise<NatsProxy> {
  return new NatsProxy(server.port, options).listen();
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
  // Before the reply subject a MSG has its subscription's id, and after it come one or two lengths.
  const [reply] = rest.slice(kind === 'MSG' ? 1 : 0, verb === kind ? -1 : -2);
  return {
    length: bodyEnd + 2,
    message: { kind, subject, reply, payload: bytes.subarray(bodyStart + headerBytes, bodyEnd) },
  };
}
