import { lengthOf } from './sockets.js';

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

/** Like `chunk` of the parts joined, without joining them. */
export function chunkParts(parts: readonly Uint8Array[], size: number): Chunk[] {
  const total = lengthOf(parts);
  const chunks: Chunk[] = [];
  let start = 0;
  for (const part of parts) {
    for (const { offset, bytes } of chunk(part, size)) chunks.push({ offset: start + offset, total, bytes });
    start += part.length;
  }
  return chunks;
}

/** Copies chunks that come in order into a buffer of its own. A whole with a gap in it is dropped, never delivered. */
export class Reassembler {
  #whole: Buffer | undefined;
  #filled = 0;

  /** Gives the whole once its last chunk is added. */
  add({ offset, total, bytes }: Chunk): Buffer | undefined {
    const begun = offset === this.#filled && total === this.#whole?.length ? this.#whole : undefined;
    this.#whole = undefined;
    if (offset + bytes.length > total || (offset > 0 && !begun)) return undefined;
    // Pages that are never filled cost nothing.
    const whole = begun ?? Buffer.allocUnsafe(total);
    whole.set(bytes, offset);
    this.#filled = offset + bytes.length;
    if (this.#filled === total) return whole;
    this.#whole = whole;
    return undefined;
  }
}
