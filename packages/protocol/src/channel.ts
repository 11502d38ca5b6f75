import type { Writable } from 'node:stream';
import { Packr } from 'msgpackr/pack';
import { Reassembler } from './chunks.js';
import { packWithBulk, unpackWithBulk } from './messages/bulk.js';
import { lengthOf, writeParts } from './sockets.js';

/*
 * Messages over a pipe between two processes of one build, each after its length. Node's own IPC copies every payload
 * three times more. The codecs are sequential: they describe each shape of object once, and then refer to it.
 */

const LENGTH_BYTES = 4;

/** `sent` is called once the message has left this process. */
export function channelWriter<TMessage extends object>(pipe: Writable): (message: TMessage, sent?: () => void) => void {
  const codec = new Packr({ sequential: true });
  return (message, sent) => {
    const parts = packWithBulk(codec, message, LENGTH_BYTES);
    parts[0].writeUInt32BE(lengthOf(parts) - LENGTH_BYTES);
    writeParts(pipe, parts, sent);
  };
}

/** Gives the function that takes what is read from the pipe. It keeps none of those bytes. */
export function channelReader<TMessage>(receive: (message: TMessage) => void): (data: Buffer) => void {
  const codec = new Packr({ sequential: true });
  const incoming = new Reassembler();
  /** The bytes being gathered: a length, or the message that it announced. */
  let piece = { isLength: true, offset: 0, total: LENGTH_BYTES };
  return (data) => {
    for (let at = 0; at < data.length; ) {
      const { isLength, offset, total } = piece;
      const bytes = data.subarray(at, at + total - offset);
      at += bytes.length;
      piece.offset += bytes.length;
      const whole = incoming.add({ offset, total, bytes });
      if (!whole) continue;
      piece = { isLength: !isLength, offset: 0, total: isLength ? whole.readUInt32BE(0) : LENGTH_BYTES };
      if (!isLength) receive(unpackWithBulk(codec, whole) as TMessage);
    }
  };
}
