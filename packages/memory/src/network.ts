import type { Clock } from '@rekindle/core';
import { lengthOf } from '@rekindle/protocol';
import { type Hub, MemoryTransport, type Parts, type Subscription } from './transport.js';

export interface MemoryNetworkOptions {
  readonly clock: Clock;
  /** Default: 1 MiB, as on a NATS server. */
  readonly maxPayload?: number;
}

/** Gives one delay in ms for each copy to deliver: `[]` drops, `[0]` is normal, two entries duplicate. */
export type Route = (from: string, to: string, subject: string) => readonly number[];

const AT_ONCE = [0];
const NOBODY: readonly Subscription[] = [];

/** A broker inside one process. Messages arrive in publish order, unless `route` or a connection's `link` says otherwise. */
export class MemoryNetwork {
  /** Asked once for each message and subscription. */
  route?: Route;
  readonly #clock: Clock;
  readonly #hub: Hub;
  readonly #subscriptions = new Map<string, readonly Subscription[]>();
  #burst: (() => void)[] = [];
  #joined = Buffer.alloc(0);

  constructor({ clock, maxPayload = 1024 * 1024 }: MemoryNetworkOptions) {
    this.#clock = clock;
    this.#hub = {
      clock,
      maxPayload,
      add: (subscription) => {
        this.#subscriptions.set(subscription.subject, [...this.#on(subscription.subject), subscription]);
      },
      remove: (subscription) => {
        const rest = this.#on(subscription.subject).filter((other) => other !== subscription);
        if (rest.length > 0) this.#subscriptions.set(subscription.subject, rest);
        else this.#subscriptions.delete(subscription.subject);
      },
      send: (from, subject, data) => this.#send(from, subject, data),
      join: (data) => this.#join(data),
      enqueue: (delivery) => this.#enqueue(delivery),
    };
  }

  /** `name` is what `route` sees as `from` and `to`. */
  connect(name: string): MemoryTransport {
    return new MemoryTransport(name, this.#hub);
  }

  #on(subject: string): readonly Subscription[] {
    return this.#subscriptions.get(subject) ?? NOBODY;
  }

  #send(from: string, subject: string, data: Parts): boolean {
    let listened = false;
    for (const { owner, deliver } of this.#on(subject)) {
      if (!owner.connected) continue;
      listened = true;
      for (const delay of this.route?.(from, owner.name, subject) ?? AT_ONCE) {
        if (delay > 0) this.#clock.setTimeout(() => deliver(data), delay);
        else this.#enqueue(() => deliver(data));
      }
    }
    return listened;
  }

  #join(parts: Parts): Uint8Array {
    const length = lengthOf(parts);
    if (length > this.#joined.length) this.#joined = Buffer.allocUnsafeSlow(2 * length);
    let end = 0;
    for (const part of parts) {
      this.#joined.set(part, end);
      end += part.length;
    }
    return this.#joined.subarray(0, length);
  }

  #enqueue(delivery: () => void): void {
    if (this.#burst.push(delivery) === 1) this.#clock.defer(() => this.#deliverBurst());
  }

  #deliverBurst(): void {
    const burst = this.#burst;
    this.#burst = [];
    let started = 0;
    try {
      while (started < burst.length) burst[started++]?.();
    } finally {
      // One subscriber's exception must not cost the others their messages, or their order.
      if (started < burst.length) {
        const later = this.#burst;
        this.#burst = [...burst.slice(started), ...later];
        if (later.length === 0) this.#clock.defer(() => this.#deliverBurst());
      }
    }
  }
}
