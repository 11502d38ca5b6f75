import { setTimeout as sleep } from 'node:timers/promises';
import { GridError } from '@rekindle/core';
import type { Store, StoreArea, StoreEntry } from '@rekindle/protocol';
import { headers, type NatsConnection } from 'nats';
import { ApiCode, JetStream, unavailable } from './jetstream.js';
import { ensureStream, type StreamSpec, streamInfo } from './streams.js';
import type { NatsTransport } from './transport.js';

export interface NatsStoreOptions {
  /** The first tokens of every subject, such as `rekindle.default`. */
  readonly namespace: string;
  /** The start of both stream names, such as `REKINDLE_default`. */
  readonly streamPrefix: string;
  readonly retention: number;
  readonly replicas?: number;
}

/** Headers count against the server's payload limit. */
const HEADER_BYTES = 128;
/** The server refuses a shorter `max_age`. */
const SHORTEST_RETENTION_MS = 100;
const APPEND_TRIES = 4;
const APPEND_WAIT_MS = 100;

/** The store port on JetStream: a stream for each area, a subject for each log. */
export class NatsStore implements Store {
  readonly #connection: NatsConnection;
  readonly #transport: NatsTransport;
  readonly #jetStream: JetStream;
  readonly #streams: Record<StoreArea, StreamSpec>;
  #ensured: Promise<void> | undefined;

  constructor(connection: NatsConnection, transport: NatsTransport, options: NatsStoreOptions) {
    const { namespace, streamPrefix, retention, replicas } = options;
    const stream = (area: StoreArea, maxAge: number): StreamSpec => ({
      name: `${streamPrefix}_${area.toUpperCase()}`,
      subjectPrefix: `${namespace}.store.${area}.`,
      maxAge,
      replicas,
    });
    this.#connection = connection;
    this.#transport = transport;
    this.#jetStream = new JetStream(connection, transport);
    this.#streams = {
      lasting: stream('lasting', 0),
      expiring: stream('expiring', Number.isFinite(retention) ? Math.max(retention, SHORTEST_RETENTION_MS) : 0),
    };
  }

  get maxEntryBytes(): number {
    return this.#transport.maxPayload - HEADER_BYTES;
  }

  async append(area: StoreArea, key: string, data: Uint8Array, after: number): Promise<number | undefined> {
    if (data.length > this.maxEntryBytes) {
      throw new GridError(
        'PAYLOAD_TOO_LARGE',
        `Cannot store ${data.length} bytes: keep to ${this.maxEntryBytes}, or raise the server's max_payload.`,
      );
    }
    try {
      return await this.#append(area, key, data, after);
    } catch (error) {
      this.#ensured = undefined;
      throw error;
    }
  }

  async next(area: StoreArea, key: string, after: number): Promise<StoreEntry | undefined> {
    const { name, subjectPrefix } = this.#streams[area];
    const answer = await this.#jetStream.call<{ message: { seq: number; data?: string } }>('MSG.GET', name, {
      seq: after + 1,
      next_by_subj: subjectPrefix + key,
    });
    if (!answer.error) return { revision: answer.message.seq, data: Buffer.from(answer.message.data ?? '', 'base64') };
    if (answer.error.err_code === ApiCode.noMessage || answer.error.err_code === ApiCode.noStream) return undefined;
    throw this.#jetStream.failure(answer.error);
  }

  async trim(area: StoreArea, key: string, before?: number): Promise<void> {
    // Nothing is below revision 1, but the server reads a bound of 0 or 1 as no bound at all.
    if (before === undefined || before > 1) await this.#purge(area, key, before);
  }

  async keys(area: StoreArea, prefix: string): Promise<string[]> {
    const { name, subjectPrefix } = this.#streams[area];
    const subjects: string[] = [];
    for (;;) {
      const query = { subjects_filter: `${subjectPrefix}${prefix}.>`, offset: subjects.length };
      const info = await streamInfo(this.#jetStream, name, query);
      const page = Object.keys(info?.state.subjects ?? {});
      for (const subject of page) subjects.push(subject);
      if (page.length === 0 || subjects.length >= (info?.total ?? 0)) break;
    }
    return subjects.map((subject) => subject.slice(subjectPrefix.length));
  }

  removeAll(area: StoreArea, prefix: string): Promise<void> {
    return this.#purge(area, `${prefix}.>`);
  }

  async #append(area: StoreArea, key: string, data: Uint8Array, after: number): Promise<number | undefined> {
    const stream = this.#streams[area];
    const expectation = headers();
    expectation.set('Nats-Expected-Last-Subject-Sequence', String(after));
    for (let tries = 1; tries <= APPEND_TRIES; tries++) {
      this.#ensured ??= this.#ensureStreams();
      await this.#ensured;
      const answer = await this.#jetStream.request<{ seq: number }>(stream.subjectPrefix + key, data, expectation);
      if (answer) {
        if (!answer.error) return answer.seq;
        if (answer.error.err_code === ApiCode.wrongLastSequence) return undefined;
        throw this.#jetStream.failure(answer.error);
      }
      // Nobody took the write: the stream was deleted, or is so new that this server has not heard of it.
      this.#ensured = undefined;
      await sleep(APPEND_WAIT_MS);
    }
    throw unavailable(`${stream.name} is not taking writes`);
  }

  /** Both at once, so that a task's result gets the settings and replicas under which the task was accepted. */
  async #ensureStreams(): Promise<void> {
    for (const stream of Object.values(this.#streams)) await ensureStream(this.#jetStream, this.#connection, stream);
  }

  async #purge(area: StoreArea, keyFilter: string, before?: number): Promise<void> {
    const { name, subjectPrefix } = this.#streams[area];
    const { error } = await this.#jetStream.call('PURGE', name, { filter: subjectPrefix + keyFilter, seq: before });
    if (error && error.err_code !== ApiCode.noStream) throw this.#jetStream.failure(error);
  }
}
