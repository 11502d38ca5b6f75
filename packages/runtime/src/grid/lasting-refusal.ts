import { GridError } from '@rekindle/core';
import { forwardingStore, type Store } from '@rekindle/protocol';
import type { Surroundings } from '../peer/surroundings.js';

/**
 * Calls `listener` at each failed try to reconnect, once NATS has refused this process for `orphanTimeout`. By then its
 * jobs have been given up. A shorter refusal is an outage like any other.
 */
export function onLastingRefusal({ transport, timing }: Surroundings, listener: (error: GridError) => void): void {
  transport.onEvent((event) => {
    if (event.type === 'denied' && event.forMs >= timing.orphanTimeout)
      listener(new GridError('CONNECTION_FAILED', event.reason));
  });
}

/** The store, whose calls fail with the reason during a lasting refusal, where they would be repeated without end. */
export function storeUnlessRefused(world: Surroundings): Store {
  const { store, transport } = world;
  let refusal: GridError | undefined;
  onLastingRefusal(world, (error) => {
    refusal = error;
  });
  transport.onEvent((event) => {
    if (event.type === 'reconnected') refusal = undefined;
  });
  return forwardingStore(
    () => store.maxEntryBytes,
    (method, args) => (refusal ? Promise.reject(refusal) : Reflect.apply(store[method], store, args)),
  );
}
