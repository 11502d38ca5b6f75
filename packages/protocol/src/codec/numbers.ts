/* MessagePack copies bytes in one call, and writes numbers one by one. */

/** Fewer numbers than this are quicker as they are. */
export const FEWEST_AS_BYTES = 32;

/** A short list as itself. A long one is the width of its numbers in bytes, and then each, little-endian. */
export type Numbers = readonly number[] | Uint8Array;

const FLOAT = 8;

function widthOf(numbers: readonly number[]): number {
  let bits = 0;
  for (let at = 0; at < numbers.length; at++) {
    const number = numbers[at] as number;
    if ((number | 0) !== number || (number === 0 && 1 / number < 0)) return FLOAT;
    bits |= number;
  }
  return bits >>> 8 === 0 ? 1 : bits >>> 16 === 0 ? 2 : 4;
}

/** A short list must not hold -0, which MessagePack loses. */
export function packNumbers(numbers: readonly number[]): Numbers {
  const count = numbers.length;
  if (count < FEWEST_AS_BYTES) return numbers;
  const width = widthOf(numbers);
  const bytes = Buffer.allocUnsafe(1 + width * count);
  bytes[0] = width;
  if (width === 1) {
    for (let at = 0; at < count; at++) bytes[1 + at] = numbers[at] as number;
    return bytes;
  }
  const view = new DataView(bytes.buffer, bytes.byteOffset + 1);
  if (width === 2) for (let at = 0; at < count; at++) view.setUint16(2 * at, numbers[at] as number, true);
  else if (width === 4) for (let at = 0; at < count; at++) view.setInt32(4 * at, numbers[at] as number, true);
  else for (let at = 0; at < count; at++) view.setFloat64(8 * at, numbers[at] as number, true);
  return bytes;
}

export function unpackNumbers(packed: Numbers): readonly number[] {
  if (!ArrayBuffer.isView(packed)) return packed;
  const width = packed[0] as number;
  const count = (packed.length - 1) / width;
  if (width === 1) {
    const bytes = new Array<number>(count);
    for (let at = 0; at < count; at++) bytes[at] = packed[1 + at] as number;
    return bytes;
  }
  const view = new DataView(packed.buffer, packed.byteOffset + 1, packed.length - 1);
  if (width === FLOAT) {
    // V8 remembers what the arrays made at one place have held, and would keep integers as floats too.
    const floats = new Array<number>(count);
    for (let at = 0; at < count; at++) floats[at] = view.getFloat64(8 * at, true);
    return floats;
  }
  const integers = new Array<number>(count);
  for (let at = 0; at < count; at++)
    integers[at] = width === 2 ? view.getUint16(2 * at, true) : view.getInt32(4 * at, true);
  return integers;
}
