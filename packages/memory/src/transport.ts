import type { Transport, TransportEvent } from '@rekindle/protocol';

export interface Subscription {
  readonly subject: string;
  readonly owner: MemoryTransport;
  deliver(data: Uint8Array): void;
}

/** What a transport needs of its network. */
export interface Hub {
  readonly maxPayload: number;
  add(subscription: Subscription): void;
  remove(subscription: Subscription): void;
  /** Says whether anyone was subscribed. */
  send(from: string, subject: string, data: Uint8Array): boolean;
  /** Runs `delivery` later, in order with the messages. */
  enqueue(delivery: () => void): void;
}

const EMPTY = new Uint8Array(0);

/** One connection to a `MemoryNetwork`. */
export class MemoryTransport implements Transport {
  readonly name: string;
  readonly maxPayload: number;
  readonly #hub: Hub;
  readonly #subscriptions = new Set<Subscription>();
  readonly #listeners = new Set<(event: TransportEvent) => void>();
  #state: 'connected' | 'disconnected' | 'closed' = 'connected';

  constructor(name: string, hub: Hub) {
    this.name = name;
    this.maxPayload = hub.maxPayload;
    this.#hub = hub;
  }

  get connected(): boolean {
    return this.#state === 'connected';
  }

  publish(subject: string, data: Uint8Array): void {
    if (!this.connected) return;
    if (data.length <= this.maxPayload) this.#hub.send(this.name, subject, data);
    else this.#emitLater({ type: 'refused', reason: `${data.length} bytes on ${subject} exceed the payload limit` });
  }

  subscribe(subject: string, onMessage: (data: Uint8Array) => void): () => void {
    if (this.#state === 'closed') return () => {};
    const subscription: Subscription = {
      subject,
      owner: this,
      deliver: (data) => {
        if (this.connected && this.#subscriptions.has(subscription)) onMessage(data);
      },
    };
    this.#subscriptions.add(subscription);
    this.#hub.add(subscription);
    return () => this.#unsubscribe(subscription);
  }

  probe(subject: string): void {
    if (this.connected && !this.#hub.send(this.name, subject, EMPTY)) this.#emitLater({ type: 'no-listener', subject });
  }

  onEvent(listener: (event: TransportEvent) => void): () => void {
    this.#listeners.add(listener);
    return () => void this.#listeners.delete(listener);
  }

  /** The network takes each message inside `publish`, so there is nothing to wait for. */
  async flush(): Promise<void> {}

  async close(): Promise<void> {
    this.#state = 'closed';
    for (const subscription of this.#subscriptions) this.#unsubscribe(subscription);
  }

  /** Cuts the link: publishes drop, and this transport's subscriptions count as absent. */
  disconnect(): void {
    if (!this.connected) return;
    this.#state = 'disconnected';
    this.#emit({ type: 'disconnected' });
  }

  reconnect(): void {
    if (this.#state !== 'disconnected') return;
    this.#state = 'connected';
    this.#emit({ type: 'reconnected' });
  }

  #unsubscribe(subscription: Subscription): void {
    if (this.#subscriptions.delete(subscription)) this.#hub.remove(subscription);
  }

  #emitLater(event: TransportEvent): void {
    this.#hub.enqueue(() => {
      if (this.connected) this.#emit(event);
    });
  }

  #emit(event: TransportEvent): void {
    for (const listener of this.#listeners) listener(event);
  }
}
