/** A piece of a longer run of bytes. */
export interface Chunk {
  readonly offset: number;
  /** The length of the whole. */
  readonly total: number;
  readonly bytes: Uint8Array;
}

/** Views of `whole`, each at most `size` long. Empty input gives one empty chunk. */
export function chunk(whole: Uint8Array, size: number): Chunk[] {
  const total = whole.length;
  if (total <= size) return [{ offset: 0, total, bytes: whole }];
  return Array.from({ length: Math.ceil(total / size) }, (_, position) => {
    const offset = position * size;
    return { offset, total, bytes: whole.subarray(offset, offset + size) };
  });
}

/** Joins chunks that come in order. A whole with a gap in it is dropped, never delivered. */
export class Reassembler {
  #parts: Uint8Array[] = [];
  #filled = 0;
  #total = 0;

  /** Gives the whole once its last chunk is added. */
  add({ offset, total, bytes }: Chunk): Uint8Array | undefined {
    const continues = offset === this.#filled && total === this.#total;
    if (!continues) this.#reset();
    if (!continues && offset > 0) return undefined;
    if (bytes.length === total && offset === 0) return bytes;
    this.#parts.push(bytes);
    this.#filled += bytes.length;
    this.#total = total;
    if (this.#filled < total) return undefined;
    const whole = this.#filled === total ? Buffer.concat(this.#parts, total) : undefined;
    this.#reset();
    return whole;
  }

  #reset(): void {
    this.#parts = [];
    this.#filled = 0;
    this.#total = 0;
  }
}
