import { type Clock, hasCode, messageOf } from '@rekindle/core';
import { forwardingStore, type Store } from '@rekindle/protocol';
import type { Logger } from 'pino';

/** An election or a restart is over by then, and is not worth a warning. */
const QUIET_MS = 5000;
const REPEAT_MS = 60_000;
/** Failures that are further apart than this belong to different outages. */
const OUTAGE_GAP_MS = 15_000;

/** Callers retry through an outage of the store, so without this warning they would wait in silence. */
export function loggedStore(store: Store, clock: Clock, log: Logger): Store {
  let lastFailure = Number.NEGATIVE_INFINITY;
  let warnAt = 0;

  function failed(error: unknown): void {
    const now = clock.now();
    if (now - lastFailure > OUTAGE_GAP_MS) warnAt = now + QUIET_MS;
    lastFailure = now;
    if (now < warnAt) return;
    warnAt = now + REPEAT_MS;
    log.warn({ reason: messageOf(error) }, 'waiting for the store');
  }

  return forwardingStore(
    () => store.maxEntryBytes,
    async (method, args) => {
      try {
        return await Reflect.apply(store[method], store, args);
      } catch (error) {
        // Nobody waits for the history.
        const isAwaited = method !== 'record' && args[0] !== 'history';
        if (isAwaited && hasCode(error, 'STORE_UNAVAILABLE')) failed(error);
        throw error;
      }
    },
  );
}
