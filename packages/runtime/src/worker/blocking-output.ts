import { writeSync } from 'node:fs';

const RETRY_MS = 2;
const neverSignalled = new Int32Array(new SharedArrayBuffer(Int32Array.BYTES_PER_ELEMENT));

/**
 * Node queues what a full pipe will not take, and loses the queue if the process exits or is killed. After this,
 * a write waits for the reader, as it does in most languages. Making the pipe itself blocking would not do, since
 * the node and the other executors share that setting.
 */
export function blockWhileOutputIsFull(): void {
  for (const stream of [process.stdout, process.stderr]) {
    if (stream.isTTY) continue;
    stream._writev = undefined;
    stream._write = (chunk: string | Uint8Array, encoding, done) => {
      try {
        writeAll(stream.fd, typeof chunk === 'string' ? Buffer.from(chunk, encoding) : chunk);
      } catch (error) {
        return done(error as Error);
      }
      done();
    };
  }
}

function writeAll(fd: number, bytes: Uint8Array): void {
  for (let written = 0; written < bytes.length; ) {
    try {
      written += writeSync(fd, bytes, written);
    } catch (error) {
      if ((error as NodeJS.ErrnoException).code !== 'EAGAIN') throw error;
      Atomics.wait(neverSignalled, 0, 0, RETRY_MS);
    }
  }
}
