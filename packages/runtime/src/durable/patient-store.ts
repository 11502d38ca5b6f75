import { hasCode } from '@rekindle/core';
import type { Store } from '@rekindle/protocol';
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
  return {
    get maxEntryBytes() {
      return store.maxEntryBytes;
    },
    append: (...call) => persist(() => store.append(...call)),
    next: (...call) => persist(() => store.next(...call)),
    trim: (...call) => persist(() => store.trim(...call)),
    keys: (...call) => persist(() => store.keys(...call)),
    removeAll: (...call) => persist(() => store.removeAll(...call)),
  };
}
