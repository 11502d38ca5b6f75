import type { Clock } from '@rekindle/core';
import { lengthOf, type MessageData, partsOf, type Transport, type TransportEvent } from '@rekindle/protocol';
import { type LinkSpeed, Wire } from './wire.js';

export type Parts = readonly Uint8Array[];

export interface Subscription {
  readonly subject: string;
  readonly owner: MemoryTransport;
  deliver(data: Parts): void;
}

/** What a transport needs of its network. */
export interface Hub {
  readonly clock: Clock;
  readonly maxPayload: number;
  add(subscription: Subscription): void;
  remove(subscription: Subscription): void;
  /** Says whether anyone was subscribed. */
  send(from: string, subject: string, data: Parts): boolean;
  /** The result lasts until the next call, as the bytes of a socket's read buffer do. */
  join(data: Parts): Uint8Array;
  /** Runs `delivery` later, in order with the messages. */
  enqueue(delivery: () => void): void;
}

/** One connection to a `MemoryNetwork`. */
export class MemoryTransport implements Transport {
  readonly name: string;
  readonly maxPayload: number;
  /** Without one, messages take no time. It may be changed at any moment. */
  link: LinkSpeed | undefined;
  readonly #hub: Hub;
  readonly #up: Wire;
  readonly #down: Wire;
  readonly #flushes = new Set<() => void>();
  readonly #subscriptions = new Set<Subscription>();
  readonly #listeners = new Set<(event: TransportEvent) => void>();
  #state: 'connected' | 'disconnected' | 'closed' = 'connected';

  constructor(name: string, hub: Hub) {
    this.name = name;
    this.maxPayload = hub.maxPayload;
    this.#hub = hub;
    this.#up = new Wire(hub.clock);
    this.#down = new Wire(hub.clock);
  }

  get connected(): boolean {
    return this.#state === 'connected';
  }

  get roundTripMs(): number {
    return this.link?.roundTripMs ?? 0;
  }

  publish(subject: string, data: MessageData): void {
    if (!this.connected) return;
    const parts = partsOf(data);
    const length = lengthOf(parts);
    if (length <= this.maxPayload) this.#cross(this.#up, length, () => this.#hub.send(this.name, subject, parts));
    else this.#emitLater({ type: 'refused', reason: `${length} bytes on ${subject} exceed the payload limit` });
  }

  subscribe(subject: string, onMessage: (data: Uint8Array) => void): () => void {
    if (this.#state === 'closed') return () => {};
    const subscription: Subscription = {
      subject,
      owner: this,
      deliver: (data) => {
        if (!this.connected) return;
        this.#cross(
          this.#down,
          lengthOf(data),
          () => this.#subscriptions.has(subscription) && onMessage(this.#hub.join(data)),
        );
      },
    };
    this.#subscriptions.add(subscription);
    this.#hub.add(subscription);
    return () => this.#unsubscribe(subscription);
  }

  probe(subject: string): void {
    if (!this.connected) return;
    this.#cross(this.#up, 0, () => {
      if (!this.#hub.send(this.name, subject, [])) this.#emitLater({ type: 'no-listener', subject });
    });
  }

  onEvent(listener: (event: TransportEvent) => void): () => void {
    this.#listeners.add(listener);
    return () => void this.#listeners.delete(listener);
  }

  async flush(): Promise<void> {
    if (!this.connected || (!this.link && this.#up.isEmpty)) return;
    await new Promise<void>((resolve) => {
      this.#flushes.add(resolve);
      const answer = () => this.#cross(this.#down, 0, () => this.#flushes.delete(resolve) && resolve());
      this.#cross(this.#up, 0, () => this.#hub.enqueue(answer));
    });
  }

  async close(): Promise<void> {
    this.#state = 'closed';
    // What it has sent still arrives, as after the close of a socket.
    this.#stopReceiving();
    for (const subscription of this.#subscriptions) this.#unsubscribe(subscription);
  }

  /** Cuts the link: publishes drop, and this transport's subscriptions count as absent. */
  disconnect(): void {
    if (!this.connected) return;
    this.#state = 'disconnected';
    this.#up.clear();
    this.#stopReceiving();
    this.#emit({ type: 'disconnected' });
  }

  reconnect(): void {
    if (this.#state !== 'disconnected') return;
    this.#state = 'connected';
    this.#emit({ type: 'reconnected' });
  }

  #cross(wire: Wire, bytes: number, arrive: () => void): void {
    if (this.link || !wire.isEmpty) wire.carry(this.link, bytes, arrive);
    else arrive();
  }

  #stopReceiving(): void {
    this.#down.clear();
    for (const resolve of this.#flushes) resolve();
    this.#flushes.clear();
  }

  #unsubscribe(subscription: Subscription): void {
    if (this.#subscriptions.delete(subscription)) this.#hub.remove(subscription);
  }

  #emitLater(event: TransportEvent): void {
    this.#hub.enqueue(() => {
      if (this.connected) this.#cross(this.#down, 0, () => this.#emit(event));
    });
  }

  #emit(event: TransportEvent): void {
    for (const listener of this.#listeners) listener(event);
  }
}
