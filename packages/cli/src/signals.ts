import { EXIT } from './exit.js';

export type StopSignal = 'SIGINT' | 'SIGTERM';

/** Calls `listener` at every Ctrl-C or SIGTERM, with how many there have been. */
export function onStopSignal(listener: (signal: StopSignal, count: number) => void): void {
  let count = 0;
  for (const signal of ['SIGINT', 'SIGTERM'] as const) process.on(signal, () => listener(signal, ++count));
}

/** Resolves at the first such signal. A second one ends the process at once. */
export function stopSignal(): Promise<StopSignal> {
  return new Promise((resolve) =>
    onStopSignal((signal, count) => (count === 1 ? resolve(signal) : process.exit(EXIT[signal]))),
  );
}
