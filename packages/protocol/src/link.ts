import { type Chunk, chunkParts, Reassembler } from './chunks.js';
import { Fifo } from './fifo.js';
import { type Frame, type FrameKind, NO_CHUNK } from './frames.js';
import { encodeParts } from './messages/body.js';
import { SendWindow } from './send-window.js';

/** A batch is closed early once it holds this much, or half a window: none of it is delivered until all has crossed. */
const BATCH_BYTES = 512 * 1024;
/** With this much unacknowledged, messages that can be done without should be. */
const CONGESTED_BYTES = 8 * 2 ** 20;
/** So many frames in each window are timed. Their acknowledgements also keep the window moving. */
const TIMED_PER_WINDOW = 4;
/** So that a link which turns slow under a large window is soon noticed. */
const MOST_BYTES_UNTIMED = 256 * 1024;
/** So that the round trip is also known when little is sent. */
const LONGEST_UNTIMED_MS = 100;
const NEARBY_MS = 2;
/** Counted for every frame: its header, and the broker's. */
const FRAME_WEIGHT = 128;

/** A frame whose acknowledgement will tell how fast the path is. */
interface TimedFrame {
  readonly sequence: number;
  readonly sentAt: number;
  readonly bytesOnWire: number;
}

export interface LinkEnd {
  readonly from: string;
  readonly epoch: number;
  now(): number;
  chunkBytes(): number;
  transmit(frame: Frame): void;
  /** Takes each batch exactly once, in the order sent. */
  deliver(body: Uint8Array): void;
  atTurnEnd(callback: () => void): void;
}

/**
 * One end of an ordered, reliable channel over a transport that may drop, repeat and reorder.
 *
 * Nothing is sent again on a timer. The sender polls while it has unacknowledged frames, and the
 * receiver asks for what it lacks, so nothing piles up in front of a peer that is frozen.
 */
export class Link<TMessage> {
  readonly #end: LinkEnd;
  #batch: TMessage[] = [];
  #batchBytes = 0;
  #batchLimit = BATCH_BYTES;

  /** The parts of batches that are not yet frames. `#cutBytes` of the first have become frames. */
  readonly #unsent = new Fifo<Chunk>();
  #cutBytes = 0;
  /** Chunks from number `#acked + 1` on. Those up to `#sent` are on the wire. */
  readonly #outgoing = new Fifo<Chunk>();
  #acked = 0;
  #sent = 0;
  #bytesOnWire = 0;
  #backlogBytes = 0;
  readonly #window = new SendWindow();
  #timed: TimedFrame[] = [];
  #bytesSinceTimed = 0;
  #lastTimedAt = Number.NEGATIVE_INFINITY;

  readonly #incoming = new Reassembler();
  #received = 0;
  #askedAfter = -1;
  #closed = false;

  constructor(end: LinkEnd) {
    this.#end = end;
  }

  get epoch(): number {
    return this.#end.epoch;
  }

  /** Whether the other end has acknowledged everything. */
  get settled(): boolean {
    return this.#batch.length === 0 && this.#backlogBytes === 0;
  }

  /** Whether a great deal is waiting to be sent or acknowledged. */
  get congested(): boolean {
    return this.#backlogBytes >= CONGESTED_BYTES;
  }

  /** Whether a message sent now would wait here for earlier ones to cross. */
  get isBusy(): boolean {
    return this.#backlogBytes > Math.max(MOST_BYTES_UNTIMED, 3 * this.#window.bytes);
  }

  /** The time to the other end and back when nothing queues. 0 until it has been measured. */
  get roundTripMs(): number {
    return this.#window.roundTripMs;
  }

  /** How many frames the other end has acknowledged. While this rises, bytes are moving. */
  get progress(): number {
    return this.#acked;
  }

  /** Queues a message, whose payloads take `bytes`, for the end of this turn. */
  send(message: TMessage, bytes = 0): void {
    if (this.#batchBytes + bytes > this.#batchLimit) this.#flush();
    if (this.#batch.length === 0) {
      this.#batchLimit = Math.min(BATCH_BYTES, this.#window.bytes / 2);
      this.#end.atTurnEnd(this.#flush);
    }
    this.#batch.push(message);
    this.#batchBytes += bytes;
  }

  /** Whether `message` is still the last in the open batch, and has room for `bytes` more. If so they are counted. */
  reserveIn(message: TMessage, bytes: number): boolean {
    if (this.#batch[this.#batch.length - 1] !== message || this.#batchBytes + bytes > this.#batchLimit) return false;
    this.#batchBytes += bytes;
    return true;
  }

  receive(frame: Frame): void {
    if (this.#closed) return;
    this.#acknowledged(frame);
    if (frame.kind === 'data' || frame.kind === 'timed-data') this.#receiveData(frame);
    else if (frame.kind === 'poll') this.#signal(frame.sequence > this.#received ? 'resend' : 'ack');
    else if (frame.kind === 'resend' && frame.ack === this.#acked) this.#rewind();
    this.#transmitWaiting();
  }

  /** Asks the other end what it has. Call it regularly, and after a reconnect. */
  poll(): void {
    this.#flush();
    if (this.#sent > this.#acked) this.#signal('poll');
  }

  close(): void {
    this.#closed = true;
  }

  readonly #flush = (): void => {
    if (this.#batch.length === 0) return;
    const now = this.#end.now();
    this.#window.expire(now);
    if (now - this.#lastTimedAt > LONGEST_UNTIMED_MS) this.#bytesSinceTimed = Number.POSITIVE_INFINITY;
    const parts = this.#closed ? [] : encodeParts(this.#batch, this.#batchBytes);
    this.#batch = [];
    this.#batchBytes = 0;
    for (const piece of chunkParts(parts, Number.MAX_SAFE_INTEGER)) {
      this.#unsent.push(piece);
      this.#backlogBytes += piece.bytes.length;
    }
    this.#transmitWaiting();
  };

  #transmitWaiting(): void {
    while (!this.#closed) {
      // With no timed frame on its way no acknowledgement is due, so one more goes even if the window has shrunk.
      if (this.#bytesOnWire >= this.#window.bytes && this.#timed.length > 0) return;
      const next = this.#outgoing.at(this.#sent - this.#acked) ?? this.#nextPiece();
      if (!next) return;
      this.#sent++;
      this.#bytesOnWire += weightOf(next);
      this.#bytesSinceTimed += weightOf(next);
      if (this.#needsTiming()) this.#transmitTimed(next);
      else this.#signal('data', next);
    }
  }

  #needsTiming(): boolean {
    const { bytes, roundTripMs } = this.#window;
    if (this.#bytesOnWire >= bytes || this.#bytesSinceTimed >= MOST_BYTES_UNTIMED) return true;
    // With the other end this near and the window this empty, its own messages acknowledge all that is needed.
    const hasSlack = roundTripMs > 0 && roundTripMs < NEARBY_MS && this.#bytesOnWire < bytes / 2;
    return !hasSlack && this.#bytesSinceTimed >= bytes / TIMED_PER_WINDOW;
  }

  /** Cuts the next frame from what is unsent. A small window gets small frames, or it could not be filled evenly. */
  #nextPiece(): Chunk | undefined {
    const part = this.#unsent.at(0);
    if (!part) return undefined;
    const size = Math.min(this.#end.chunkBytes(), Math.ceil(this.#window.bytes / TIMED_PER_WINDOW));
    const start = this.#cutBytes;
    const isWhole = start === 0 && part.bytes.length <= size;
    const piece = isWhole
      ? part
      : { offset: part.offset + start, total: part.total, bytes: part.bytes.subarray(start, start + size) };
    this.#cutBytes += size;
    if (this.#cutBytes >= part.bytes.length) {
      this.#unsent.shift();
      this.#cutBytes = 0;
    }
    this.#outgoing.push(piece);
    return piece;
  }

  #transmitTimed(piece: Chunk): void {
    this.#bytesSinceTimed = 0;
    this.#lastTimedAt = this.#end.now();
    this.#timed.push({ sequence: this.#sent, sentAt: this.#lastTimedAt, bytesOnWire: this.#bytesOnWire });
    this.#signal('timed-data', piece);
  }

  #acknowledged({ kind, ack, time }: Frame): void {
    while (this.#acked < ack && this.#outgoing.size > 0) {
      const piece = this.#outgoing.shift() as Chunk;
      this.#acked++;
      this.#backlogBytes -= piece.bytes.length;
      if (this.#acked <= this.#sent) this.#bytesOnWire -= weightOf(piece);
      else this.#sent = this.#acked;
    }
    while (this.#timed[0] && this.#timed[0].sequence <= this.#acked) {
      const { sentAt, bytesOnWire } = this.#timed.shift() as TimedFrame;
      const outwardMs = kind === 'ack' && time !== undefined ? (time - sentAt) | 0 : undefined;
      this.#window.delivered(bytesOnWire, sentAt, this.#end.now(), outwardMs);
    }
  }

  #rewind(): void {
    this.#sent = this.#acked;
    this.#bytesOnWire = 0;
    this.#timed = [];
    this.#window.expire(this.#end.now());
  }

  #receiveData({ kind, sequence, chunk: piece }: Frame): void {
    if (sequence <= this.#received) return;
    if (sequence > this.#received + 1) {
      // One request covers the gap. If that is lost too, the next poll repeats it.
      if (this.#askedAfter !== this.#received) this.#signal('resend');
      this.#askedAfter = this.#received;
      return;
    }
    this.#received = sequence;
    if (kind === 'timed-data') this.#signal('ack');
    const body = this.#incoming.add(piece);
    if (body) this.#end.deliver(body);
  }

  #signal(kind: FrameKind, piece: Chunk = NO_CHUNK): void {
    if (this.#closed) return;
    const { from, epoch } = this.#end;
    const time = kind === 'ack' ? this.#end.now() >>> 0 : 0;
    this.#end.transmit({ kind, from, epoch, sequence: this.#sent, ack: this.#received, chunk: piece, time });
  }
}

function weightOf({ bytes }: Chunk): number {
  return bytes.length + FRAME_WEIGHT;
}
