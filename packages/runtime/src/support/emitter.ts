import type { EventOfType, EventSource } from '@rekindle/core';

export class Emitter<TEvent extends { type: string }> implements EventSource<TEvent> {
  #listeners: readonly { readonly type: string; readonly hear: (event: never) => void }[] = [];

  on<TType extends TEvent['type'] | '*'>(
    type: TType,
    hear: (event: EventOfType<TEvent, TType>) => void,
  ): { unsubscribe(): void } {
    const listener = { type, hear };
    this.#listeners = [...this.#listeners, listener];
    return {
      unsubscribe: () => {
        this.#listeners = this.#listeners.filter((other) => other !== listener);
      },
    };
  }

  /** Lets a hot path skip building an event that nobody hears. */
  wants(type: TEvent['type']): boolean {
    return this.#listeners.length > 0 && this.#listeners.some((listener) => hears(listener, type));
  }

  emit(event: TEvent): void {
    for (const listener of this.#listeners) {
      try {
        if (hears(listener, event.type)) listener.hear(event as never);
      } catch (error) {
        // The user's fault stays an uncaught exception, without unwinding the grid's own work.
        queueMicrotask(() => {
          throw error;
        });
      }
    }
  }
}

function hears(listener: { readonly type: string }, type: string): boolean {
  return listener.type === type || listener.type === '*';
}
