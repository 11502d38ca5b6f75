import { hasCode } from '@rekindle/core';
import { forwardingStore, type Store } from '@rekindle/protocol';
import type { Surroundings } from '../peer/surroundings.js';
import { delay } from '../support/waiting.js';

const RETRY_WAIT = 200;

/** Repeats calls through an outage or a leader election, so that neither fails a task. */
export function patientStore({ store, clock }: Surroundings, hasGivenUp: () => boolean): Store {
  async function persist<TValue>(call: () => Promise<TValue>): Promise<TValue> {
    for (;;) {
      try {
        return await call();
      } catch (error) {
        if (!hasCode(error, 'STORE_UNAVAILABLE') || hasGivenUp()) throw error;
        await delay(clock, RETRY_WAIT);
        if (hasGivenUp()) throw error;
      }
    }
  }
  return forwardingStore(
    () => store.maxEntryBytes,
    (method, args) => persist(() => Reflect.apply(store[method], store, args)),
  );
}
