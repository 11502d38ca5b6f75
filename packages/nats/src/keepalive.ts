const TICK_MS = 500;
/** A ping follows each run of this many bytes, so that pongs keep coming while a long queue drains. */
const BYTES_BETWEEN_PINGS = 64 * 1024;
/** In bytes per ms. What is sent is given time to leave at this rate, just under 1 Mbit/s, or a lower measured one. */
const ASSUMED_RATE = 100;
const LOWEST_RATE = 4;
const TRIPS_REMEMBERED = 8;

export interface WatchedConnection {
  /** Resolves on the pong. It may reject or stay pending if the connection ends. */
  ping(): Promise<void>;
  bytesSent(): number;
  bytesRead(): number;
  /** How long a server on a fast link may be silent. */
  patienceMs(): number;
  drop(): void;
}

interface Ping {
  readonly sentAt: number;
  /** What was sent between the ping before and this one, and has to arrive first. */
  readonly bytesAhead: number;
  readonly ended: () => void;
}

/**
 * Measures a connection's round trip, and drops it once nothing moves. The client's own check counts unanswered
 * pings, and so takes a link that is busy for one that is dead. Here any byte that arrives is a sign of life.
 */
export class Keepalive {
  readonly #connection: WatchedConnection;
  readonly #trips: number[] = [];
  #pings: Ping[] = [];
  #timer: NodeJS.Timeout | undefined;
  #sentBeforeLastPing = 0;
  #readBeforeLastTick = 0;
  #lastPongAt = 0;
  /** Counted in ticks, so that a blocked event loop costs one however long it lasts. */
  #silenceMs = 0;
  #rate = ASSUMED_RATE;
  #roundTripMs = 0;

  constructor(connection: WatchedConnection) {
    this.#connection = connection;
  }

  /** The shortest of the last few, which leaves out this process's own pauses. 0 before the first pong. */
  get roundTripMs(): number {
    return this.#roundTripMs;
  }

  start(): void {
    this.stop();
    this.#silenceMs = 0;
    this.#sentBeforeLastPing = this.#connection.bytesSent();
    this.#timer = setInterval(() => this.#tick(), TICK_MS);
  }

  stop(): void {
    clearInterval(this.#timer);
    this.#timer = undefined;
    const unanswered = this.#pings;
    this.#pings = [];
    for (const { ended } of unanswered) ended();
  }

  /** Call it after sending. */
  sent(): void {
    if (this.#connection.bytesSent() - this.#sentBeforeLastPing >= BYTES_BETWEEN_PINGS) void this.ping();
  }

  /** Resolves on the pong, or when the connection ends. */
  ping(): Promise<void> {
    if (!this.#timer) return Promise.resolve();
    return new Promise((ended) => {
      const sent = this.#connection.bytesSent();
      const ping = { sentAt: performance.now(), bytesAhead: sent - this.#sentBeforeLastPing, ended };
      this.#sentBeforeLastPing = sent;
      this.#pings.push(ping);
      this.#connection.ping().then(() => this.#answered(ping), ended);
    });
  }

  #answered(ping: Ping): void {
    if (this.#pings[0] !== ping) return;
    this.#pings.shift();
    const now = performance.now();
    if (ping.bytesAhead >= BYTES_BETWEEN_PINGS) {
      this.#assumeHalfOf(ping.bytesAhead / (now - Math.max(ping.sentAt, this.#lastPongAt)));
    }
    this.#lastPongAt = now;
    if (this.#trips.push(now - ping.sentAt) > TRIPS_REMEMBERED) this.#trips.shift();
    this.#roundTripMs = Math.min(...this.#trips);
    ping.ended();
  }

  #assumeHalfOf(rate: number): void {
    this.#rate = Math.max(LOWEST_RATE, Math.min(ASSUMED_RATE, rate / 2));
  }

  #tick(): void {
    const read = this.#connection.bytesRead();
    const [oldest] = this.#pings;
    this.#silenceMs = oldest && read === this.#readBeforeLastTick ? this.#silenceMs + TICK_MS : 0;
    this.#readBeforeLastTick = read;
    const bytesAhead = oldest?.bytesAhead ?? 0;
    const patience = this.#connection.patienceMs() + 2 * this.#roundTripMs + bytesAhead / this.#rate;
    if (this.#silenceMs + TICK_MS / 2 < patience) return void this.ping();
    // The link may only be slower than assumed, and the same message must not fail on it for ever.
    if (bytesAhead >= BYTES_BETWEEN_PINGS) this.#assumeHalfOf(this.#rate);
    this.#connection.drop();
  }
}
