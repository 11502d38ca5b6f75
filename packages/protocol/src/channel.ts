import type { Duplex } from 'node:stream';
import { Packr } from 'msgpackr/pack';
import { Reassembler } from './chunks.js';
import { packWithBulk, unpackWithBulk } from './messages/bulk.js';

const LENGTH_BYTES = 4;

/**
 * Messages over a pipe between two processes of one build, each after its length. Node's own IPC
 * copies every payload three times more. `sent` is called once the message has left this process.
 */
export function openChannel<TIn, TOut extends object>(
  pipe: Duplex,
  receive: (message: TIn) => void,
): (message: TOut, sent?: () => void) => void {
  // Sequential codecs describe each shape of object once, and then refer to it.
  const [encoder, decoder] = [new Packr({ sequential: true }), new Packr({ sequential: true })];
  const incoming = new Reassembler();
  /** The bytes being gathered: a length, or the message that it announced. */
  let piece = { isLength: true, offset: 0, total: LENGTH_BYTES };

  pipe.on('data', (data: Buffer) => {
    for (let at = 0; at < data.length; ) {
      const { isLength, offset, total } = piece;
      const bytes = data.subarray(at, at + total - offset);
      at += bytes.length;
      piece.offset += bytes.length;
      const whole = incoming.add({ offset, total, bytes }) as Buffer | undefined;
      if (!whole) continue;
      piece = { isLength: !isLength, offset: 0, total: isLength ? whole.readUInt32BE(0) : LENGTH_BYTES };
      if (!isLength) receive(unpackWithBulk(decoder, whole) as TIn);
    }
  });

  return (message, sent) => {
    const [first, ...bulk] = packWithBulk(encoder, message) as [Uint8Array, ...Uint8Array[]];
    const head = Buffer.allocUnsafe(LENGTH_BYTES + first.length);
    head.writeUInt32BE(bulk.reduce((sum, { length }) => sum + length, first.length));
    head.set(first, LENGTH_BYTES);
    const parts = [head, ...bulk];
    for (const [at, part] of parts.entries()) pipe.write(part, at === bulk.length ? sent : undefined);
  };
}
