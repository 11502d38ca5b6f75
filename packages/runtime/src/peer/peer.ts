import {
  chunk,
  decodeBody,
  decodeFrame,
  encodeBody,
  encodeHeader,
  type ForeignFrame,
  type Frame,
  HEADER_BYTES,
  Link,
  MalformedMessage,
  type MessageOf,
  type Notice,
  newPeerId,
  noticeSchema,
  questionForVersion1,
  Reassembler,
  type ReceivedFrame,
  readForeignFrame,
  versionAnswer,
} from '@rekindle/protocol';
import type { GenericSchema } from 'valibot';
import { RecentMap } from '../support/recent-map.js';
import { ignore } from '../support/waiting.js';
import { FailureDetector } from './failure-detector.js';
import { OtherVersions } from './other-versions.js';
import type { Surroundings } from './surroundings.js';

const MAX_NOTICE_BYTES = 16 * 2 ** 20;
const MAX_PARTIAL_NOTICES = 32;
/** The NATS client copies a message that spans two socket reads, so larger chunks are slower. */
const MAX_CHUNK_BYTES = 16 * 1024;

const ASK_VERSION_1_EVERY = 5000;

type NoticeHandler = (notice: never, from: string) => void;

/** One identity on the grid: its inbox, its notices and its links. Origins and nodes each have one. */
export class Peer {
  readonly id: string;
  readonly world: Surroundings;
  readonly detector: FailureDetector;
  readonly otherVersions: OtherVersions;
  /** Takes the frames that belong to links. */
  onLinkFrame: (frame: Frame) => void = ignore;

  readonly #handlers = new Map<string, NoticeHandler[]>();
  readonly #subscriptions = new Set<() => void>();
  readonly #partialNotices = new RecentMap<string, Reassembler>(MAX_PARTIAL_NOTICES);
  #turnEnd: (() => void)[] = [];
  #askedVersion1At = Number.NEGATIVE_INFINITY;
  #closed = false;

  constructor(world: Surroundings, id: string = newPeerId(world.random)) {
    this.id = id;
    this.world = world;
    this.otherVersions = OtherVersions.of(world);
    this.#subscriptions.add(world.transport.subscribe(world.subjects.probe(id), ignore));
    this.listen(world.subjects.inbox(id));
    this.detector = new FailureDetector(world, (sentAt) => this.tell(id, { type: 'echo', sentAt }));
    this.on('echo', ({ sentAt }, from) => from === id && this.detector.echoed(sentAt));
  }

  get closed(): boolean {
    return this.#closed;
  }

  /** Returns the function that stops listening. */
  listen(subject: string): () => void {
    const unsubscribe = this.world.transport.subscribe(subject, (data) => {
      try {
        // An empty message is a probe.
        if (this.#closed || data.length === 0) return;
        const foreign = readForeignFrame(data);
        if (foreign) this.#receiveForeign(foreign, subject);
        else this.#receive(decodeFrame(data));
      } catch (error) {
        this.#dropped(error);
      }
    });
    this.#subscriptions.add(unsubscribe);
    return () => this.#subscriptions.delete(unsubscribe) && unsubscribe();
  }

  on<TType extends Notice['type']>(
    type: TType,
    handler: (notice: MessageOf<Notice, TType>, from: string) => void,
  ): void {
    this.#handlers.set(type, [...(this.#handlers.get(type) ?? []), handler]);
  }

  notify(subject: string, notice: Notice): void {
    for (const piece of chunk(encodeBody(notice), this.#chunkBytes())) {
      this.#publish(subject, { kind: 'notice', from: this.id, epoch: 0, sequence: 0, ack: 0, chunk: piece });
    }
    if (notice.type === 'discover') this.#askVersion1();
  }

  tell(peerId: string, notice: Notice): void {
    this.notify(this.world.subjects.inbox(peerId), notice);
  }

  openLink<TOut, TIn>(
    to: string,
    epoch: number,
    incoming: GenericSchema<unknown, TIn[]>,
    handle: (message: TIn) => void,
  ): Link<TOut> {
    const inbox = this.world.subjects.inbox(to);
    return new Link<TOut>({
      from: this.id,
      epoch,
      now: () => this.world.clock.now(),
      chunkBytes: () => this.#chunkBytes(),
      transmit: (frame) => this.#publish(inbox, frame),
      atTurnEnd: (callback) => this.atTurnEnd(callback),
      deliver: (body) => {
        for (const message of decodeBody(incoming, body)) {
          try {
            handle(message);
          } catch (error) {
            this.#dropped(error);
          }
        }
      },
    });
  }

  /** Runs `callback` after this turn's I/O. What it queues in turn still runs in the same turn. */
  atTurnEnd(callback: () => void): void {
    if (this.#turnEnd.push(callback) === 1) this.world.clock.defer(this.#endTurn);
  }

  close(): void {
    this.#closed = true;
    this.detector.stop();
    for (const unsubscribe of this.#subscriptions) unsubscribe();
    this.#subscriptions.clear();
  }

  readonly #endTurn = (): void => {
    try {
      for (const callback of this.#turnEnd) callback();
    } finally {
      this.#turnEnd = [];
    }
  };

  #chunkBytes(): number {
    return Math.min(this.world.transport.maxPayload, MAX_CHUNK_BYTES) - HEADER_BYTES;
  }

  #publish(subject: string, frame: Frame): void {
    const { transport } = this.world;
    if (!this.#closed) transport.publish(subject, [encodeHeader(frame, transport.roundTripMs ?? 0), frame.chunk.bytes]);
  }

  /** Nodes of later protocol versions answer an origin's heartbeat, but those of version 1 have to be asked. */
  #askVersion1(): void {
    const { clock, transport, subjects } = this.world;
    if (this.#closed || clock.now() - this.#askedVersion1At < ASK_VERSION_1_EVERY) return;
    this.#askedVersion1At = clock.now();
    transport.publish(subjects.nodes, questionForVersion1(this.id));
  }

  #receiveForeign({ version, from, role }: ForeignFrame, subject: string): void {
    if (role === 'question') return;
    const { transport, subjects } = this.world;
    this.otherVersions.heard(from, version);
    if (role === 'message' && subject === subjects.nodes)
      transport.publish(subjects.inbox(from), versionAnswer(this.id));
  }

  #receive(frame: ReceivedFrame): void {
    this.detector.heard(frame.from, frame.roundTripMs);
    if (frame.kind !== 'notice') {
      this.onLinkFrame(frame);
      return;
    }
    const body = this.#wholeNotice(frame);
    if (!body) return;
    const notice = decodeBody(noticeSchema, body);
    for (const handler of this.#handlers.get(notice.type) ?? []) handler(notice as never, frame.from);
  }

  #wholeNotice({ from, chunk: piece }: Frame): Uint8Array | undefined {
    if (piece.bytes.length === piece.total) return Buffer.from(piece.bytes);
    if (piece.total > MAX_NOTICE_BYTES) throw new MalformedMessage('it is too large for a notice');
    const partial = this.#partialNotices.get(from) ?? new Reassembler();
    this.#partialNotices.set(from, partial);
    return partial.add(piece);
  }

  #dropped(error: unknown): void {
    if (error instanceof MalformedMessage) this.world.log.warn({ reason: error.message }, 'dropped a message');
    else this.world.log.error({ err: error }, 'could not handle a message');
  }
}
