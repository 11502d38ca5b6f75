import { GridError, messageOf } from '@rekindle/core';
import { createInbox, ErrorCode, type Msg, type NatsError } from 'nats';
import { unavailable } from './api-errors.js';
import type { Connection } from './connection.js';
import { type Paced, Pacer } from './pacer.js';
import type { NatsTransport } from './transport.js';

const SHORTEST_PATIENCE_MS = 2000;
const LONGEST_PATIENCE_MS = 60_000;
const PATIENCE_HALF_LIFE_MS = 30_000;
/** A reply that comes too late still shows how slow the server is, so it is awaited for this long. */
const LISTEN_MS = 300_000;
/** Subjects, headers and a short reply. */
const ENVELOPE_BYTES = 256;
const LARGEST_PULL_BYTES = 2 * 1024 * 1024;
/** Without an expiry, a pull that loses the last message to another one is never answered. */
const PULL_EXPIRY_MS = 100;
/** No messages, expired, or the next message is beyond `max_bytes`. */
const END_OF_PULL = /^(404|408|409 Message Size)/;

type Link = Pick<NatsTransport, 'connected' | 'deadline'>;

export interface RequestOptions {
  /** ASCII lines, each with its end. */
  readonly headers?: string;
  /** Given if the reply may be large. Replies of one kind tend to be alike in size. */
  readonly replyKind?: string;
}

/** Sends the store's requests at the link's pace, and decides when one will not be answered. */
export class Requests {
  readonly #connection: Pick<Connection, 'request' | 'nats'>;
  readonly #link: Link;
  readonly #inboxPrefix: string;
  readonly #pacer = new Pacer();
  #slowestReply = { ms: 0, at: 0 };

  constructor(connection: Pick<Connection, 'request' | 'nats'>, link: Link, inboxPrefix: string) {
    this.#connection = connection;
    this.#link = link;
    this.#inboxPrefix = inboxPrefix;
  }

  /** Gives `undefined` if nothing listens on `subject`, in which case the request had no effect. */
  send(
    subject: string,
    data: Uint8Array | string,
    { headers, replyKind }: RequestOptions = {},
  ): Promise<Msg | undefined> {
    const bytes = typeof data === 'string' ? Buffer.from(data) : data;
    const sent = ENVELOPE_BYTES + bytes.length;
    const exchange = () => this.#request(subject, bytes, headers, sent);
    return replyKind ? this.#pacer.runUnsized(replyKind, exchange) : this.#pacer.run(sent, exchange);
  }

  /** Up to `batch` small messages that a pull consumer has ready. */
  pull(subject: string, batch: number): Promise<Msg[]> {
    return this.#pacer.runUnsized('pull', () => this.#pull(subject, { batch }));
  }

  /** Like `pull`, for messages of any size: as many as the link carries in a moment, which may be none. */
  pullBytes(subject: string, batch: number): Promise<Msg[]> {
    const bytes = Math.floor(Math.min(LARGEST_PULL_BYTES, this.#pacer.limit));
    return this.#pacer.run(bytes, () => this.#pull(subject, { batch, max_bytes: bytes }));
  }

  /**
   * How long the server may take. Time on this process's own link is left out by `deadline`, but a slow link between
   * servers, as behind a leaf node, shows only in how late the replies come.
   */
  get #patience(): number {
    return Math.min(LONGEST_PATIENCE_MS, Math.max(SHORTEST_PATIENCE_MS, 3 * this.#recentSlowest()));
  }

  #recentSlowest(): number {
    const { ms, at } = this.#slowestReply;
    return ms * 0.5 ** ((performance.now() - at) / PATIENCE_HALF_LIFE_MS);
  }

  #answered(sentAt: number): void {
    const at = performance.now();
    if (at - sentAt > this.#recentSlowest()) this.#slowestReply = { ms: at - sentAt, at };
  }

  #request(
    subject: string,
    data: Uint8Array,
    headers: string | undefined,
    sent: number,
  ): Promise<Paced<Msg | undefined>> {
    return new Promise((resolve, reject) => {
      if (!this.#link.connected) return reject(unavailable('the connection to NATS is down'));
      const sentAt = performance.now();
      let cancel = this.#link.deadline(this.#patience, () => {
        const timer = setTimeout(stopListening, LISTEN_MS).unref();
        cancel = () => clearTimeout(timer);
        reject(unavailable('JetStream did not answer in time'));
      });
      const stopListening = this.#connection.request(subject, data, headers, (error, reply) => {
        cancel();
        if (!error) {
          this.#answered(sentAt);
          resolve({ value: reply, bytes: sent + reply.data.length });
        } else if (error.code === ErrorCode.NoResponders) resolve({ value: undefined, bytes: sent });
        else reject(failureOf(error));
      });
    });
  }

  /** What arrived before a failure is still given. */
  #pull(subject: string, limits: { batch: number; max_bytes?: number }): Promise<Paced<Msg[]>> {
    return new Promise((resolve, reject) => {
      if (!this.#link.connected) return reject(unavailable('the connection to NATS is down'));
      const messages: Msg[] = [];
      let bytes = ENVELOPE_BYTES;
      let cancel: () => void;
      const finish = (problem?: string): void => {
        cancel();
        inbox.unsubscribe();
        if (problem && messages.length === 0) reject(unavailable(problem));
        else resolve({ value: messages, bytes });
      };
      const awaitProgress = (seen: number): void => {
        cancel = this.#link.deadline(this.#patience, () =>
          messages.length > seen ? awaitProgress(messages.length) : finish('a consumer did not answer in time'),
        );
      };
      const inbox = this.#connection.nats.subscribe(createInbox(this.#inboxPrefix), {
        callback: (error, message) => {
          if (error) return finish(messageOf(error));
          const status = message.headers?.code && `${message.headers.code} ${message.headers.description}`;
          if (status) return finish(END_OF_PULL.test(status) ? undefined : `a consumer answered ${status}`);
          bytes += ENVELOPE_BYTES + message.data.length;
          if (messages.push(message) === limits.batch) finish();
        },
      });
      const request = JSON.stringify({ ...limits, no_wait: true, expires: PULL_EXPIRY_MS * 1e6 });
      this.#connection.nats.publish(subject, request, { reply: inbox.getSubject() });
      awaitProgress(0);
    });
  }
}

function failureOf(error: NatsError): GridError {
  const denied = error.permissionContext;
  if (!denied) return unavailable(messageOf(error));
  return new GridError(
    'ACCESS_DENIED',
    `This NATS user may not use ${denied.subject}. Add it to the user's ${denied.operation} permissions.`,
  );
}
