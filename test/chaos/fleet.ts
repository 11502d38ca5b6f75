import { fileURLToPath } from 'node:url';
import { carries } from '../faults/wire.js';
import type { NatsServer } from '../support/nats-server.js';
import { type NatsProxy, startProxy } from '../support/proxy.js';
import { Child } from './child.js';

const CLI = fileURLToPath(new URL('../../dist/cli.js', import.meta.url));
const TASKS = fileURLToPath(new URL('./module.ts', import.meta.url));

/** Shorter than the default, so that many freezes and partitions can outlast it in a few minutes. */
export const DETECTION_TIMEOUT = 2000;

/** By seat. Jobs share an executor on every node, and by the hundred on some. */
const SLOTS = [300, 300, 8, 8, 8];

export interface FleetNode {
  readonly name: string;
  readonly child: Child;
  /** Carries this node's link to the broker, and no other. */
  readonly proxy: NatsProxy;
}

/** Node processes in numbered seats. A seat that a fault empties is filled by a new node. */
export class Fleet {
  readonly seats: (FleetNode | undefined)[];
  readonly #server: NatsServer;
  #started = 0;

  constructor(server: NatsServer, size: number) {
    this.#server = server;
    this.seats = Array(size).fill(undefined);
  }

  /** Gives how many nodes joined. */
  async fill(): Promise<number> {
    const empty = [...this.seats.keys()].filter((seat) => !this.seats[seat]);
    await Promise.all(empty.map((seat) => this.#start(seat)));
    return empty.length;
  }

  async end(node: FleetNode, signal: 'SIGKILL' | 'SIGTERM'): Promise<void> {
    this.seats[this.seats.indexOf(node)] = undefined;
    await node.child.end(signal);
    await node.proxy.stop();
  }

  async #start(seat: number): Promise<void> {
    const name = `node-${++this.#started}`;
    const proxy = await startProxy(this.#server);
    const flags = Object.entries({
      server: proxy.url,
      name,
      executors: 1,
      concurrency: SLOTS[seat % SLOTS.length],
      'failure-detection-timeout': DETECTION_TIMEOUT,
      'drain-timeout': 500,
    }).flatMap(([flag, value]) => [`--${flag}`, String(value)]);
    const child = new Child(name, [CLI, 'node', TASKS, ...flags], /node ready/);
    await child.ready;
    this.seats[seat] = { name, child, proxy };
  }
}

/** Resolves as jobs next pass through the proxy. */
export function nextJobs(proxy: NatsProxy): Promise<void> {
  return new Promise((resolve) => {
    proxy.drop = (message) => {
      if (!carries(message, 'jobs')) return false;
      proxy.drop = undefined;
      resolve();
      return false;
    };
  });
}
