import { Duplex } from 'node:stream';
import { isDeepStrictEqual } from 'node:util';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { channelReader, channelWriter } from './channel.js';
import { BULK_BYTES } from './messages/bulk.js';

const bytes = fc
  .tuple(fc.constantFrom(0, 3, 300, BULK_BYTES - 1, BULK_BYTES, 70_001), fc.uint8Array({ minLength: 1 }))
  .map(([length, pattern]) => Buffer.alloc(length, pattern));
const message = fc.record(
  { type: fc.string(), ticket: fc.nat(), values: fc.array(fc.oneof(bytes, fc.nat()), { maxLength: 3 }), error: bytes },
  { requiredKeys: [], noNullPrototype: true },
);
const messages = fc.array(message, { minLength: 1, maxLength: 6 });
const readSizes = fc.array(fc.oneof(fc.integer({ min: 1, max: 6 }), fc.integer({ min: 1, max: 80_000 })), {
  maxLength: 60,
  size: 'max',
});

/** What a channel writes for these messages, and how many bytes had left each time that it said one was sent. */
async function written(sent: object[]) {
  const pieces: Buffer[] = [];
  const wire = new Duplex({
    read() {},
    write(piece, _, done) {
      pieces.push(piece);
      process.nextTick(done);
    },
  });
  const send = channelWriter(wire);
  const ends: number[] = [];
  for (const message of sent) {
    await new Promise<void>((resolve) => send(message, resolve));
    ends.push(pieces.reduce((sum, { length }) => sum + length, 0));
  }
  return { stream: Buffer.concat(pieces), ends };
}

test('messages arrive whole and in order, however the pipe cuts their bytes', async () => {
  const property = fc.asyncProperty(messages, readSizes, async (sent, sizes) => {
    const { stream, ends } = await written(sent);
    const received: unknown[] = [];
    const read = channelReader((message) => received.push(message));
    let at = 0;
    for (const size of [...sizes, stream.length]) {
      read(stream.subarray(at, at + size));
      // As a reused read buffer would be.
      stream.subarray(at, at + size).fill(0);
      at += size;
      expect(received.length).toBe(ends.filter((end) => end <= at).length);
    }
    // toEqual compares buffers a byte at a time, which is too slow for these.
    return isDeepStrictEqual(received, sent);
  });
  await fc.assert(property, { seed: 20_006, numRuns: 100 });
});
