import { GridError } from '@rekindle/core';
import type { Store, StoreArea, StoreEntry, TakenEntry } from '@rekindle/protocol';
import type { NatsConnection } from 'nats';
import { readInBulk } from './bulk-read.js';
import { JetStream } from './jetstream.js';
import { Stream } from './stream.js';
import { StreamSet, type StreamSpec } from './streams.js';
import type { NatsTransport } from './transport.js';
import { WorkQueue } from './work-queue.js';

export interface NatsStoreOptions {
  /** The first tokens of every subject, such as `rekindle.default`. */
  readonly namespace: string;
  /** The start of the streams' names, such as `REKINDLE_default`. */
  readonly streamPrefix: string;
  readonly retention: number;
  readonly replicas?: number;
}

/** Headers count against the server's payload limit. */
const HEADER_BYTES = 128;
/** The server refuses a shorter `max_age`. */
const SHORTEST_RETENTION_MS = 100;

/** The store port on JetStream: a stream for each area, a subject for each log. */
export class NatsStore implements Store {
  readonly #transport: NatsTransport;
  readonly #jetStream: JetStream;
  readonly #streams: Record<StoreArea, Stream>;
  readonly #queue: WorkQueue;

  constructor(connection: NatsConnection, transport: NatsTransport, options: NatsStoreOptions) {
    const { namespace, streamPrefix, retention, replicas } = options;
    const spec = (area: StoreArea, maxAge: number): StreamSpec => ({
      name: `${streamPrefix}_${area.toUpperCase()}`,
      subjectPrefix: `${namespace}.store.${area}.`,
      maxAge,
      replicas,
      isQueue: area === 'queue',
    });
    const lasting = spec('lasting', 0);
    const expiring = spec('expiring', Number.isFinite(retention) ? Math.max(retention, SHORTEST_RETENTION_MS) : 0);
    const queue = spec('queue', 0);
    const jetStream = new JetStream(connection, transport, `${namespace}.reply`);
    const set = new StreamSet(jetStream, connection, [lasting, expiring, queue]);
    this.#transport = transport;
    this.#jetStream = jetStream;
    this.#streams = {
      lasting: new Stream(jetStream, set, lasting),
      expiring: new Stream(jetStream, set, expiring),
      queue: new Stream(jetStream, set, queue),
    };
    this.#queue = new WorkQueue(jetStream, this.#streams.queue);
  }

  get maxEntryBytes(): number {
    return this.#transport.maxPayload - HEADER_BYTES;
  }

  async append(area: StoreArea, key: string, data: Uint8Array, after: number): Promise<number | undefined> {
    this.#checkSize(data);
    return this.#streams[area].write(key, data, { after });
  }

  next(area: StoreArea, key: string, after: number): Promise<StoreEntry | undefined> {
    return this.#streams[area].next(key, after);
  }

  last(area: StoreArea, key: string): Promise<StoreEntry | undefined> {
    return this.#streams[area].last(key);
  }

  async read(area: StoreArea, key: string, after: number): Promise<StoreEntry[]> {
    const stream = this.#streams[area];
    const query = {
      stream: stream.name,
      subject: stream.subject(key),
      after,
      largestEntry: this.#transport.maxPayload,
    };
    // A work queue allows no second consumer on a subject.
    const entries = area === 'queue' ? [] : await readInBulk(this.#jetStream, query);
    if (entries.length > 0) return entries;
    // A consumer may run on a replica that is behind, so only the leader can say that the log has ended.
    const entry = await stream.next(key, after);
    return entry ? [entry] : [];
  }

  remove(area: StoreArea, revision: number): Promise<void> {
    return this.#streams[area].remove(revision);
  }

  async trim(area: StoreArea, key: string, before?: number): Promise<void> {
    // Nothing is below revision 1, but the server reads a bound of 0 or 1 as no bound at all.
    if (before === undefined || before > 1) await this.#streams[area].purge(key, before);
  }

  async keys(area: StoreArea, prefix: string): Promise<string[]> {
    return Object.keys(await this.counts(area, prefix));
  }

  counts(area: StoreArea, prefix: string): Promise<Record<string, number>> {
    return this.#streams[area].counts(`${prefix}.>`);
  }

  removeAll(area: StoreArea, prefix: string): Promise<void> {
    return this.#streams[area].purge(`${prefix}.>`);
  }

  async enqueue(key: string, data: Uint8Array): Promise<number> {
    this.#checkSize(data);
    return (await this.#streams.queue.write(key, data)) as number;
  }

  take(key: string, most: number, leaseMs: number): Promise<TakenEntry[]> {
    return this.#queue.take(key, most, leaseMs);
  }

  settle(receipt: string, outcome: 'done' | 'again'): Promise<void> {
    return this.#queue.settle(receipt, outcome);
  }

  #checkSize({ length }: Uint8Array): void {
    if (length <= this.maxEntryBytes) return;
    throw new GridError('PAYLOAD_TOO_LARGE', `Cannot store ${length} bytes: keep to ${this.maxEntryBytes}.`);
  }
}
