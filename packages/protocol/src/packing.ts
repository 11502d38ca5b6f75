import type { Options } from 'msgpackr';
import { Packr, RESET_BUFFER_MODE } from 'msgpackr/pack';

const LARGEST_KEPT_BUFFER = 4 * 2 ** 20;

/** A codec that sends objects with one of these lists of keys without those keys. */
export function packrKnowing(shapes: readonly (readonly string[])[], options?: Options): Packr {
  // Without the mark, one message that redefined a shape would change how all later ones are read.
  const structures = shapes.map((keys) => Object.assign([...keys], { isShared: true }));
  return new Packr({ ...options, structures, maxSharedStructures: shapes.length });
}

/** Packs into the buffer that all of msgpackr's codecs share, so the result is valid only until the next call. */
export function packBriefly(codec: Packr, value: unknown): Uint8Array {
  const packed = codec.pack(value, RESET_BUFFER_MODE);
  // msgpackr would keep a buffer of the largest size that it has ever needed.
  if (packed.buffer.byteLength > LARGEST_KEPT_BUFFER) codec.useBuffer(Buffer.allocUnsafeSlow(8192));
  return packed;
}
