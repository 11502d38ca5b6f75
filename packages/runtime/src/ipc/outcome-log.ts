import type { Sealed } from '@rekindle/protocol';
import { JOB_GATE_COUNT } from './start-gates.js';

/** The system commits a page only once it is written to. */
export const LOG_BYTES_PER_BATCH = 512 * 1024;
const CONSTANTS: readonly Sealed[] = [undefined, null, false, true];
const [NUMBER, TEXT, BYTES] = [4, 5, 6];
const THREW = 0x80;
/** A tag, and then a number or the length of what follows. */
const HEADER_BYTES = 1 + 8;

export interface LoggedOutcomes {
  readonly values: Sealed[];
  /** The positions in `values` that hold an error. */
  readonly threw: number[];
}

export function createOutcomeMemory(): SharedArrayBuffer {
  return new SharedArrayBuffer(JOB_GATE_COUNT * (LOG_BYTES_PER_BATCH + Int32Array.BYTES_PER_ELEMENT));
}

/**
 * The outcomes of each batch so far, in shared memory. When a later job of the batch blocks the
 * main thread before they were sent, the watchdog thread can still pass them to the node.
 */
export class OutcomeLog {
  readonly #bytes: Buffer;
  readonly #view: DataView;
  readonly #lengths: Int32Array;

  constructor(memory: SharedArrayBuffer) {
    this.#bytes = Buffer.from(memory);
    this.#view = new DataView(memory);
    this.#lengths = new Int32Array(memory, JOB_GATE_COUNT * LOG_BYTES_PER_BATCH);
  }

  clear(cell: number): void {
    Atomics.store(this.#lengths, cell, 0);
  }

  /** Says whether there was room. After a `false`, add nothing until the log is cleared. */
  add(cell: number, outcome: Sealed, threw: boolean): boolean {
    const used = this.#lengths[cell] as number;
    const start = cell * LOG_BYTES_PER_BATCH + used;
    const isText = typeof outcome === 'string';
    const isBytes = typeof outcome === 'object' && outcome !== null;
    // Text is kept as UTF-16, whose size is known without reading it.
    const size = isText ? 2 * outcome.length : isBytes ? outcome.length : 0;
    if (used + HEADER_BYTES + size > LOG_BYTES_PER_BATCH) return false;
    if (isText) this.#bytes.write(outcome, start + HEADER_BYTES, 'utf16le');
    // `set` would copy into shared memory a byte at a time.
    if (isBytes) this.#bytes.fill(outcome, start + HEADER_BYTES, start + HEADER_BYTES + size);
    const tag = typeof outcome === 'number' ? NUMBER : isText ? TEXT : isBytes ? BYTES : CONSTANTS.indexOf(outcome);
    this.#bytes[start] = threw ? tag | THREW : tag;
    this.#view.setFloat64(start + 1, typeof outcome === 'number' ? outcome : size, true);
    Atomics.store(this.#lengths, cell, used + HEADER_BYTES + size);
    return true;
  }

  /** What `decodeOutcomes` reads. */
  encoded(cell: number): string {
    const start = cell * LOG_BYTES_PER_BATCH;
    return this.#bytes.toString('base64', start, start + Atomics.load(this.#lengths, cell));
  }
}

export function decodeOutcomes(encoded: string): LoggedOutcomes {
  const bytes = Buffer.from(encoded, 'base64');
  const outcomes: LoggedOutcomes = { values: [], threw: [] };
  for (let at = 0; at < bytes.length; ) {
    const tag = bytes.readUInt8(at) & ~THREW;
    if (bytes.readUInt8(at) & THREW) outcomes.threw.push(outcomes.values.length);
    const number = bytes.readDoubleLE(at + 1);
    const start = at + HEADER_BYTES;
    at = start + (tag === NUMBER ? 0 : number);
    if (tag === TEXT) outcomes.values.push(bytes.toString('utf16le', start, at));
    else if (tag === BYTES) outcomes.values.push(bytes.subarray(start, at));
    else outcomes.values.push(tag === NUMBER ? number : CONSTANTS[tag]);
  }
  return outcomes;
}
