/**
 * Lets a node take back the unstarted jobs of a batch, even while the executor's main thread spins.
 *
 * A cell holds the number of the next job that may start. The main thread steps it past each job
 * that it starts, and a recall jumps it to the batch's end, so no job is both started and recalled.
 * Numbers wrap at 32 bits.
 */
export interface Turnstile {
  readonly cell: number;
  /** The number of the batch's first job. */
  readonly first: number;
}

export const TURNSTILE_COUNT = 256;

export function createTurnstiles(): Int32Array {
  return new Int32Array(new SharedArrayBuffer(TURNSTILE_COUNT * Int32Array.BYTES_PER_ELEMENT));
}

/** Whether the job at `position` may start. */
export function pass(cells: Int32Array, { cell, first }: Turnstile, position: number): boolean {
  const turn = (first + position) | 0;
  return Atomics.compareExchange(cells, cell, turn, turn + 1) === turn;
}

/** Lets no more of a batch of `size` start, and gives how many have. */
export function shut(cells: Int32Array, { cell, first }: Turnstile, size: number): number {
  for (;;) {
    const turn = Atomics.load(cells, cell);
    const started = (turn - first) | 0;
    if (started >= size) return size;
    if (Atomics.compareExchange(cells, cell, turn, first + size) === turn) return started;
  }
}
