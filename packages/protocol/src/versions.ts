import { PROTOCOL_VERSION } from './frames.js';
import { PEER_ID, PEER_ID_LENGTH } from './subjects.js';

/*
 * How processes of different protocol versions find out about each other. Every version keeps the first 16 bytes of
 * a frame: `RK`, the version, a kind and the sender's id.
 */

const PREFIX_BYTES = 4 + PEER_ID_LENGTH;
/** The kind of a frame that is only those bytes. It answers a frame of another version, and is never answered. */
const VERSION_ANSWER = 0xff;
/** The rest of a heartbeat of version 1. Its epoch, which that version ignores, is all ones to mark it as a question. */
const QUESTION_TAIL = Buffer.concat([
  Buffer.from(`ffffffff${'00'.repeat(16)}00000012`, 'hex'),
  Buffer.from('\xd4rC\x91\xa4type\xa8discover', 'latin1'),
]);

function prefix(version: number, kind: number, from: string): Buffer {
  return Buffer.from(`RK${String.fromCharCode(version, kind)}${from}`, 'latin1');
}

export interface ForeignFrame {
  readonly version: number;
  readonly from: string;
  /** A `question` is from a later version than it claims, and so tells nothing of its sender. */
  readonly role: 'message' | 'answer' | 'question';
}

/** Gives `undefined` for all but a frame of another protocol version. */
export function readForeignFrame(bytes: Uint8Array): ForeignFrame | undefined {
  const version = bytes[2] as number;
  if (version === PROTOCOL_VERSION) return undefined;
  const data = Buffer.from(bytes.buffer, bytes.byteOffset, bytes.length);
  const from = data.toString('latin1', 4, PREFIX_BYTES);
  if (data.toString('latin1', 0, 2) !== 'RK' || !PEER_ID.test(from)) return undefined;
  if (data[3] === VERSION_ANSWER) return { version, from, role: 'answer' };
  return { version, from, role: QUESTION_TAIL.equals(data.subarray(PREFIX_BYTES)) ? 'question' : 'message' };
}

export function versionAnswer(from: string): Uint8Array {
  return prefix(PROTOCOL_VERSION, VERSION_ANSWER, from);
}

/** Nodes of version 1 give no such answer, but they do answer this. */
export function questionForVersion1(from: string): Uint8Array {
  return Buffer.concat([prefix(1, 0, from), QUESTION_TAIL]);
}
