import type { Chunk } from './chunks.js';
import { PEER_ID, PEER_ID_LENGTH } from './subjects.js';

export const PROTOCOL_VERSION = 2;

/** `timed-data` is data that the receiver acknowledges at once. */
const KINDS = ['notice', 'data', 'poll', 'ack', 'resend', 'timed-data'] as const;
export type FrameKind = (typeof KINDS)[number];

/** One broker message. A `notice` stands alone; the other kinds belong to a link. */
export interface Frame {
  readonly kind: FrameKind;
  readonly from: string;
  /** Which of the links between two peers this is. Later links have higher epochs. */
  readonly epoch: number;
  /** The number of this `data` frame, or of the last one sent. */
  readonly sequence: number;
  /** The number of the last `data` frame received in order. */
  readonly ack: number;
  readonly chunk: Chunk;
  /** In an `ack`, the sender's clock in whole ms, modulo 2^32. Otherwise 0. */
  readonly time?: number;
}

export interface ReceivedFrame extends Frame {
  /** From the sender to its broker and back, which tells how long it would need to reconnect. */
  readonly roundTripMs: number;
}

export const NO_CHUNK: Chunk = { offset: 0, total: 0, bytes: new Uint8Array() };

const MAGIC = 0x524b;
/** Six bytes of counter outlast any process. */
const COUNTER_BYTES = 6;
const AT = {
  version: 2,
  kind: 3,
  from: 4,
  epoch: 16,
  sequence: 20,
  ack: 26,
  offset: 32,
  total: 36,
  roundTrip: 40,
  time: 42,
} as const;
export const HEADER_BYTES = 46;
const LONGEST_ROUND_TRIP_MS = 2000;

/** A message that is not a frame or a message of this protocol. */
export class MalformedMessage extends Error {}

export function encodeFrame(frame: Frame, roundTripMs = 0): Uint8Array {
  return Buffer.concat([encodeHeader(frame, roundTripMs), frame.chunk.bytes]);
}

/** What comes before the bytes of the frame's chunk. */
export function encodeHeader(
  { kind, from, epoch, sequence, ack, chunk, time = 0 }: Frame,
  roundTripMs: number,
): Uint8Array {
  const data = Buffer.allocUnsafe(HEADER_BYTES);
  data.writeUInt16BE(MAGIC, 0);
  data[AT.version] = PROTOCOL_VERSION;
  data[AT.kind] = KINDS.indexOf(kind);
  data.write(from, AT.from, PEER_ID_LENGTH, 'latin1');
  data.writeUInt32BE(epoch, AT.epoch);
  data.writeUIntBE(sequence, AT.sequence, COUNTER_BYTES);
  data.writeUIntBE(ack, AT.ack, COUNTER_BYTES);
  data.writeUInt32BE(chunk.offset, AT.offset);
  data.writeUInt32BE(chunk.total, AT.total);
  data.writeUInt16BE(Math.min(LONGEST_ROUND_TRIP_MS, Math.floor(roundTripMs)), AT.roundTrip);
  data.writeUInt32BE(time, AT.time);
  return data;
}

export function decodeFrame(bytes: Uint8Array): ReceivedFrame {
  const data = Buffer.from(bytes.buffer, bytes.byteOffset, bytes.length);
  if (data.length <= AT.version || data.readUInt16BE(0) !== MAGIC)
    throw new MalformedMessage('it is not from Rekindle');
  if (data[AT.version] !== PROTOCOL_VERSION) {
    throw new MalformedMessage(
      `it has protocol version ${data[AT.version]}, and this process speaks ${PROTOCOL_VERSION}; run one version on the grid`,
    );
  }
  const kind = KINDS[data[AT.kind] ?? -1];
  const from = data.toString('latin1', AT.from, AT.from + PEER_ID_LENGTH);
  if (data.length < HEADER_BYTES || !kind || !PEER_ID.test(from)) throw new MalformedMessage('its header is damaged');
  return {
    kind,
    from,
    epoch: data.readUInt32BE(AT.epoch),
    sequence: data.readUIntBE(AT.sequence, COUNTER_BYTES),
    ack: data.readUIntBE(AT.ack, COUNTER_BYTES),
    roundTripMs: data.readUInt16BE(AT.roundTrip),
    time: data.readUInt32BE(AT.time),
    chunk: {
      offset: data.readUInt32BE(AT.offset),
      total: data.readUInt32BE(AT.total),
      bytes: data.subarray(HEADER_BYTES),
    },
  };
}
