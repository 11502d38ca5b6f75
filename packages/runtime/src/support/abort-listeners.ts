const listenersBySignal = new WeakMap<object, Set<() => void>>();

function callListeners({ target }: Event): void {
  for (const listener of listenersBySignal.get(target as object) ?? []) listener();
}

/**
 * Calls `listener` when `signal` aborts, and returns the function that stops that. Thousands of tasks may share an
 * application's shutdown signal, and Node both warns of and slows down with that many listeners of its own.
 */
export function onAbort(signal: AbortSignal, listener: () => void): () => void {
  const listeners = listenersBySignal.get(signal) ?? new Set();
  listenersBySignal.set(signal, listeners);
  if (listeners.add(listener).size === 1) signal.addEventListener('abort', callListeners);
  return () => {
    listeners.delete(listener);
    if (listeners.size === 0) signal.removeEventListener('abort', callListeners);
  };
}
