import { type Clock, GridError } from '@rekindle/core';
import type { MemoryTransport } from '@rekindle/memory';
import { forwardingStore, type Store, type Transport } from '@rekindle/protocol';
import type { Surroundings } from '@rekindle/runtime';
import { VirtualProcess } from './virtual-process.js';

export function storeUnavailable(): GridError {
  return new GridError('STORE_UNAVAILABLE', 'The store cannot be reached.');
}

/** Passes every call on `store` through `intercept`. */
export function interceptStore(
  store: Store,
  intercept: <TValue>(call: () => Promise<TValue>) => Promise<TValue>,
): Store {
  return forwardingStore(
    () => store.maxEntryBytes,
    (method, args) => intercept(() => Reflect.apply(store[method], store, args)),
  );
}

/** The process of one origin or node, with its own connection to the broker. */
export class Host extends VirtualProcess {
  readonly name: string;
  readonly connection: MemoryTransport;
  /** Its packets vanish in both directions, and neither it nor the broker is told. */
  isCutOff = false;
  /** Subscriptions and event listeners that have not been given up. */
  readonly listeners = new Set<object>();
  readonly ports: Pick<Surroundings, 'clock' | 'transport' | 'store'>;

  constructor(clock: Clock, connection: MemoryTransport, store: Store) {
    super(clock);
    this.name = connection.name;
    this.connection = connection;
    this.ports = {
      clock: this,
      transport: this.#transport(),
      store: interceptStore(store, (call) => this.#callStore(call)),
    };
  }

  override kill(): void {
    super.kill();
    void this.connection.close();
  }

  #transport(): Transport {
    const { connection } = this;
    return {
      maxPayload: connection.maxPayload,
      get roundTripMs() {
        return connection.roundTripMs;
      },
      publish: (subject, data) => this.run(() => this.isCutOff || connection.publish(subject, data)),
      probe: (subject) => this.run(() => this.isCutOff || connection.probe(subject)),
      subscribe: (subject, onMessage) =>
        this.#listen<Uint8Array>(
          (hear) => connection.subscribe(subject, (data) => this.isCutOff || hear(Buffer.from(data))),
          onMessage,
        ),
      onEvent: (listener) => this.#listen((hear) => connection.onEvent(hear), listener),
      flush: () => connection.flush(),
      close: () => connection.close(),
    };
  }

  #listen<TNews>(start: (hear: (news: TNews) => void) => () => void, listener: (news: TNews) => void): () => void {
    const stop: () => void = start((news) => this.run(() => this.listeners.has(stop) && listener(news)));
    this.listeners.add(stop);
    return () => this.listeners.delete(stop) && stop();
  }

  #callStore<TValue>(call: () => Promise<TValue>): Promise<TValue> {
    const isReachable = (): boolean => !this.isCutOff && this.connection.connected;
    return new Promise((resolve, reject) =>
      this.run(() => {
        (isReachable() ? call() : Promise.reject(storeUnavailable())).then(
          (value) => this.run(() => (isReachable() ? resolve(value) : reject(storeUnavailable()))),
          (error) => this.run(() => reject(error)),
        );
      }),
    );
  }
}
