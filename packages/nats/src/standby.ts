import type { Subscription } from 'nats';
import { Connection, type DialOptions } from './connection.js';

const IGNORE = { callback() {} };
const CHECK_MS = 100;
/** A load balancer gets this many quick tries at another server. After that there is probably none. */
const QUICK_MOVES = 10;
const SLOW_MOVE_MS = 10_000;

/**
 * A second connection, to another server of the cluster, which holds only this process's probe subscriptions.
 *
 * When a server dies, its clients look dead to probes until they have reconnected. Peers normally know to wait,
 * because the cluster's list of servers changes. With `no_advertise` there is no list, so this keeps the probes
 * answered instead. The death of the process still ends both connections at once.
 */
export class Standby {
  readonly #main: Connection;
  readonly #options: DialOptions;
  readonly #probePrefix: string;
  readonly #held = new Set<{ readonly subject: string; subscription?: Subscription }>();
  #connection: Connection | undefined;
  #timer: NodeJS.Timeout | undefined;
  #moves = 0;
  #movedAt = 0;

  constructor(main: Connection, options: DialOptions, probePrefix: string) {
    this.#main = main;
    this.#options = options;
    this.#probePrefix = probePrefix;
  }

  /** Opens the connection if the main one's server turns out to call for it. */
  review(): void {
    if (this.#connection || !this.#main.isClustered || this.#main.nats.info?.connect_urls?.length) return;
    this.#connection = new Connection({ ...this.#options, name: `${this.#options.name ?? 'rekindle'} (standby)` });
    this.#timer = setInterval(() => this.#keepApart(), CHECK_MS);
    void this.#connection.openPatiently();
    this.#subscribeAll();
  }

  /** Subscribes to `subject` too, if it is one for probes. Returns the function that undoes that. */
  hold(subject: string): () => void {
    if (!subject.startsWith(this.#probePrefix)) return () => {};
    const entry: { subject: string; subscription?: Subscription } = { subject };
    this.#held.add(entry);
    this.#subscribeAll();
    return () => this.#held.delete(entry) && entry.subscription?.unsubscribe();
  }

  async close(): Promise<void> {
    clearInterval(this.#timer);
    await this.#connection?.nats.close();
  }

  #subscribeAll(): void {
    for (const entry of this.#held) entry.subscription ??= this.#connection?.nats.subscribe(entry.subject, IGNORE);
  }

  #keepApart(): void {
    const [own, main] = [this.#connection?.serverId, this.#main.serverId];
    if (own === undefined || main === undefined) return;
    if (own !== main) {
      this.#moves = 0;
    } else if (this.#moves < QUICK_MOVES || performance.now() - this.#movedAt > SLOW_MOVE_MS) {
      this.#moves++;
      this.#movedAt = performance.now();
      void this.#connection?.nats.reconnect();
    }
  }
}
