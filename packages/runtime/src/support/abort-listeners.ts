const listenersBySignal = new WeakMap<AbortSignal, Set<() => void>>();

/**
 * Calls `listener` when `signal` aborts, and returns the function that stops that. Thousands of tasks may share an
 * application's shutdown signal, and Node both warns of and slows down with that many listeners of its own.
 */
export function onAbort(signal: AbortSignal, listener: () => void): () => void {
  const known = listenersBySignal.get(signal);
  const listeners = known ?? new Set();
  if (!known) {
    listenersBySignal.set(signal, listeners);
    signal.addEventListener('abort', () => {
      for (const each of listeners) each();
    });
  }
  listeners.add(listener);
  return () => listeners.delete(listener);
}
