/**
 * Lets a node take back work that has not started, even while the executor's main thread spins.
 *
 * A gate is a cell of shared memory that holds the number of the next item that may start. The main
 * thread steps it past each item that it starts, and a recall jumps it to the end, so no item is
 * both started and recalled. Numbers wrap at 32 bits.
 */
export interface StartGate {
  readonly cell: number;
  /** The number of the first item. */
  readonly first: number;
}

/** Gates whose items are the jobs of one batch. */
export const JOB_GATE_COUNT = 256;
/** The one gate whose items are an executor's batches, which are numbered from 1. */
export const BATCH_GATE: StartGate = { cell: JOB_GATE_COUNT, first: -1 };

export function createStartGates(): Int32Array {
  return new Int32Array(new SharedArrayBuffer((JOB_GATE_COUNT + 1) * Int32Array.BYTES_PER_ELEMENT));
}

/** Whether the item at `position` may start. */
export function pass(cells: Int32Array, { cell, first }: StartGate, position: number): boolean {
  const turn = (first + position) | 0;
  return Atomics.compareExchange(cells, cell, turn, turn + 1) === turn;
}

/** Lets no more of `size` items start, and gives how many have. */
export function shut(cells: Int32Array, { cell, first }: StartGate, size: number): number {
  for (;;) {
    const turn = Atomics.load(cells, cell);
    const started = (turn - first) | 0;
    if (started >= size) return size;
    if (Atomics.compareExchange(cells, cell, turn, first + size) === turn) return started;
  }
}
