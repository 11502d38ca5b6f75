/** Time, as Rekindle sees it. Tests and the simulator pass in a virtual one. */
export interface Clock {
  /** Milliseconds since the Unix epoch. Never goes backwards. */
  now(): number;
  setTimeout(callback: () => void, ms: number): unknown;
  clearTimeout(timer: unknown): void;
  /** Runs `callback` once the I/O of this event-loop turn has been handled. */
  defer(callback: () => void): void;
}

/** A number in [0, 1). */
export type Random = () => number;
