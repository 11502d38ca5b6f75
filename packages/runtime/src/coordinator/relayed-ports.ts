import { forwardingStore, type Store, type Transport, type TransportEvent } from '@rekindle/protocol';
import type { CoordinatorSettings, FromCoordinator } from '../ipc/coordinator-messages.js';
import type { ToWorker } from '../ipc/worker-messages.js';
import { PendingCalls } from '../support/calls.js';

/** The node's transport and store, as seen from its coordinator, which has no connection of its own. */
export class RelayedPorts {
  readonly transport: Transport;
  readonly store: Store;
  readonly #calls = new PendingCalls<unknown>();
  readonly #subscriptions = new Map<number, (data: Uint8Array) => void>();
  readonly #listeners = new Set<(event: TransportEvent) => void>();
  #lastSubscription = 0;

  constructor({ maxPayload, maxEntryBytes }: CoordinatorSettings, send: (message: FromCoordinator) => void) {
    const flush = async (): Promise<void> =>
      void (await this.#calls.make((request) => send({ type: 'flush', request })));
    this.transport = {
      maxPayload,
      publish: (subject, data) => send({ type: 'publish', subject, data }),
      probe: (subject) => send({ type: 'probe', subject }),
      subscribe: (subject, onMessage) => {
        const subscription = ++this.#lastSubscription;
        this.#subscriptions.set(subscription, onMessage);
        send({ type: 'subscribe', subscription, subject });
        return () => this.#subscriptions.delete(subscription) && send({ type: 'unsubscribe', subscription });
      },
      onEvent: (listener) => {
        this.#listeners.add(listener);
        return () => this.#listeners.delete(listener);
      },
      flush,
      close: flush,
    };
    this.store = forwardingStore(
      () => maxEntryBytes,
      (method, args) => this.#calls.make((request) => send({ type: 'store', request, method, args })),
    );
  }

  receive(message: ToWorker): void {
    if (message.type === 'message') this.#subscriptions.get(message.subscription)?.(message.data);
    else if (message.type === 'answer') this.#calls.answer(message.request, message);
    else if (message.type === 'transport-event') for (const listener of [...this.#listeners]) listener(message.event);
  }
}
