import type { OnReadOpts } from 'node:net';
import type { Writable } from 'node:stream';

/*
 * V8 runs a full collection for every 20 to 64 MB of buffers, however briefly they live. So on the path of a payload it
 * is allocations that cost, more than copies or system calls.
 */

/** Up to this, joining parts is quicker than having the stream queue each. It is what Node's buffer pool serves. */
const MOST_BYTES_JOINED = 4096;
const READ_BYTES = 512 * 1024;

export function lengthOf(parts: readonly Uint8Array[]): number {
  let length = 0;
  for (const part of parts) length += part.length;
  return length;
}

/** Writes `parts` in one system call, and does not copy large ones. */
export function writeParts(stream: Writable, parts: readonly Uint8Array[], written?: () => void): void {
  const length = lengthOf(parts);
  if (parts.length === 1 || length < MOST_BYTES_JOINED) {
    stream.write(parts.length === 1 ? parts[0] : Buffer.concat(parts, length), written);
    return;
  }
  stream.cork();
  for (const [at, part] of parts.entries()) stream.write(part, at === parts.length - 1 ? written : undefined);
  stream.uncork();
}

/** Holds back what is written to `stream` until the callback that is running, and its promises, have finished. */
export function gatherWrites(stream: Writable): void {
  if (stream.writableCorked > 0) return;
  stream.cork();
  process.nextTick(() => stream.uncork());
}

let readBuffer: Buffer | undefined;

/** A socket's `onread` option, which reads into one buffer for the whole process. The bytes last until `take` returns. */
export function reusingReads(take: (bytes: Buffer) => void): OnReadOpts {
  readBuffer ??= Buffer.allocUnsafeSlow(READ_BYTES);
  const buffer = readBuffer;
  return {
    buffer,
    callback(length) {
      take(buffer.subarray(0, length));
      return true;
    },
  };
}
