import { type Chunk, chunkParts, Reassembler } from './chunks.js';
import { Fifo } from './fifo.js';
import { type Frame, type FrameKind, NO_CHUNK } from './frames.js';
import { encodeParts } from './messages/body.js';

/** A batch is closed early once it holds this much. */
const BATCH_BYTES = 512 * 1024;
/** Unacknowledged bytes on the wire. It keeps the broker from dropping a slow consumer. */
const WINDOW_BYTES = 8 * 2 ** 20;
const ACK_AFTER_BYTES = WINDOW_BYTES / 8;
/** Counted for every frame, so that the window also bounds how many there are. */
const FRAME_WEIGHT = 512;

export interface LinkEnd {
  readonly from: string;
  readonly epoch: number;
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

  /** Chunks from number `#acked + 1` on. Those up to `#sent` are on the wire. */
  readonly #outgoing = new Fifo<Chunk>();
  #acked = 0;
  #sent = 0;
  #bytesOnWire = 0;

  readonly #incoming = new Reassembler();
  #received = 0;
  #bytesSinceAck = 0;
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
    return this.#batch.length === 0 && this.#outgoing.size === 0;
  }

  /** Whether messages are queueing behind a full window. */
  get congested(): boolean {
    return this.#bytesOnWire >= WINDOW_BYTES;
  }

  /** Queues a message, whose payloads take `bytes`, for the end of this turn. */
  send(message: TMessage, bytes = 0): void {
    if (this.#batchBytes + bytes > BATCH_BYTES) this.#flush();
    if (this.#batch.length === 0) this.#end.atTurnEnd(this.#flush);
    this.#batch.push(message);
    this.#batchBytes += bytes;
  }

  /** Whether `message` is still the last in the open batch, and has room for `bytes` more. If so they are counted. */
  reserveIn(message: TMessage, bytes: number): boolean {
    if (this.#batch[this.#batch.length - 1] !== message || this.#batchBytes + bytes > BATCH_BYTES) return false;
    this.#batchBytes += bytes;
    return true;
  }

  receive(frame: Frame): void {
    if (this.#closed) return;
    this.#acknowledged(frame.ack);
    if (frame.kind === 'data') this.#receiveData(frame);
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
    const parts = this.#closed ? [] : encodeParts(this.#batch, this.#batchBytes);
    this.#batch = [];
    this.#batchBytes = 0;
    for (const piece of chunkParts(parts, this.#end.chunkBytes())) this.#outgoing.push(piece);
    this.#transmitWaiting();
  };

  #transmitWaiting(): void {
    while (!this.congested && !this.#closed) {
      const next = this.#outgoing.at(this.#sent - this.#acked);
      if (!next) return;
      this.#sent++;
      this.#bytesOnWire += weightOf(next);
      this.#signal('data', next);
    }
  }

  #acknowledged(ack: number): void {
    while (this.#acked < ack && this.#outgoing.size > 0) {
      const piece = this.#outgoing.shift() as Chunk;
      this.#acked++;
      if (this.#acked <= this.#sent) this.#bytesOnWire -= weightOf(piece);
      else this.#sent = this.#acked;
    }
  }

  #rewind(): void {
    this.#sent = this.#acked;
    this.#bytesOnWire = 0;
  }

  #receiveData({ sequence, chunk: piece }: Frame): void {
    if (sequence <= this.#received) return;
    if (sequence > this.#received + 1) {
      // One request covers the gap. If that is lost too, the next poll repeats it.
      if (this.#askedAfter !== this.#received) this.#signal('resend');
      this.#askedAfter = this.#received;
      return;
    }
    this.#received = sequence;
    this.#bytesSinceAck += weightOf(piece);
    if (this.#bytesSinceAck >= ACK_AFTER_BYTES) this.#signal('ack');
    const body = this.#incoming.add(piece);
    if (body) this.#end.deliver(body);
  }

  #signal(kind: FrameKind, piece: Chunk = NO_CHUNK): void {
    if (this.#closed) return;
    const { from, epoch } = this.#end;
    this.#bytesSinceAck = 0;
    this.#end.transmit({ kind, from, epoch, sequence: this.#sent, ack: this.#received, chunk: piece });
  }
}

function weightOf({ bytes }: Chunk): number {
  return bytes.length + FRAME_WEIGHT;
}
