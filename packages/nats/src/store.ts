import { GridError, messageOf, type StoreOptions, type StoreReport, type StreamReport } from '@rekindle/core';
import { HISTORY_LOG_LENGTH, type Store, type StoreArea, type StoreEntry, type TakenEntry } from '@rekindle/protocol';
import type { NatsConnection, StreamInfo } from 'nats';
import { BrokerClock } from './broker-clock.js';
import { readInBulk } from './bulk-read.js';
import type { Connection } from './connection.js';
import { domainOf, JetStream } from './jetstream.js';
import { Requests } from './requests.js';
import { Stream } from './stream.js';
import { StreamSet, type StreamSpec } from './streams.js';
import type { NatsTransport } from './transport.js';
import { WorkQueue } from './work-queue.js';

export interface NatsStoreOptions extends StoreOptions {
  /** The first tokens of every subject, such as `rekindle.default`. */
  readonly namespace: string;
  /** The start of the streams' names, such as `REKINDLE_default`. */
  readonly streamPrefix: string;
  readonly retention: number;
}

/** Heartbeats wait behind an entry, and this takes a second at 1 Mbit/s. */
const LARGEST_ENTRY_BYTES = 128 * 1024;
/** The server refuses a shorter `max_age`. */
const SHORTEST_RETENTION_MS = 100;
const HISTORY_AGE_MS = 7 * 86_400_000;
const HISTORY_BOUNDS = { bytes: 32 * 2 ** 20, entriesPerSubject: HISTORY_LOG_LENGTH };

/** The store port on JetStream: a stream for each area, a subject for each log. */
export class NatsStore implements Store {
  readonly #connection: NatsConnection;
  readonly #transport: NatsTransport;
  readonly #jetStream: JetStream;
  readonly #set: StreamSet;
  readonly #historySet: StreamSet;
  readonly #streams: Record<StoreArea, Stream>;
  readonly #queue: WorkQueue;
  readonly #keepsHistory: boolean;
  readonly #clocks: Record<'expiring' | 'history', BrokerClock>;

  constructor(main: Connection, transport: NatsTransport, options: NatsStoreOptions) {
    const connection = main.nats;
    const { namespace, streamPrefix, retention, jetStreamDomain: domain } = options;
    const spec = (area: StoreArea, share: number, maxAge = 0): StreamSpec => ({
      name: `${streamPrefix}_${area.toUpperCase()}`,
      subjectPrefix: `${namespace}.store.${area}.`,
      maxAge,
      share,
      isQueue: area === 'queue',
    });
    const lasting = spec('lasting', 1 / 2);
    const expiring = spec(
      'expiring',
      7 / 16,
      Number.isFinite(retention) ? Math.max(retention, SHORTEST_RETENTION_MS) : 0,
    );
    const queue = spec('queue', 1 / 16);
    const requests = new Requests(main, transport, `${namespace}.reply`);
    const jetStream = new JetStream(connection, requests, {
      domain,
      locatorSubject: `${expiring.subjectPrefix}locate`,
    });
    const set = new StreamSet(jetStream, [lasting, expiring, queue], options);
    // Every process writes history. On its own, it does not decide where the other streams are, or their settings.
    const history = { ...spec('history', 0, HISTORY_AGE_MS), bounds: HISTORY_BOUNDS };
    const historyApi = new JetStream(connection, requests, {
      domain,
      locatorSubject: `${history.subjectPrefix}locate`,
      beside: jetStream,
    });
    const historySet = new StreamSet(historyApi, [history], options);
    this.#connection = connection;
    this.#transport = transport;
    this.#jetStream = jetStream;
    this.#set = set;
    this.#keepsHistory = options.history ?? true;
    this.#historySet = historySet;
    this.#streams = {
      lasting: new Stream(jetStream, set, lasting),
      expiring: new Stream(jetStream, set, expiring),
      queue: new Stream(jetStream, set, queue),
      history: new Stream(historyApi, historySet, history),
    };
    this.#queue = new WorkQueue(jetStream, this.#streams.queue);
    this.#clocks = {
      expiring: new BrokerClock(this.#streams.expiring),
      history: new BrokerClock(this.#streams.history),
    };
  }

  /** An entry is read back in base64 with its subject and headers, and that reply must also fit `max_payload`. */
  get maxEntryBytes(): number {
    return Math.min(LARGEST_ENTRY_BYTES, Math.floor(this.#transport.maxPayload / 2));
  }

  async describe(): Promise<StoreReport> {
    const list = (set: StreamSet) =>
      set.list().then(
        (infos) => ({ streams: infos.map(reportOf), problem: undefined }),
        (error) => ({ streams: [], problem: messageOf(error) }),
      );
    const { streams, problem } = await list(this.#set);
    const history = problem ? undefined : await list(this.#historySet);
    return {
      domain: this.#jetStream.domain ?? domainOf(this.#connection.info),
      streams: [...streams, ...(history?.streams ?? [])],
      problem,
      historyProblem: history?.problem,
    };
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
    const query = { stream: stream.name, subject: stream.subject(key), after };
    // A work queue allows no second consumer on a subject.
    const entries = area === 'queue' ? [] : await readInBulk(stream.jetStream, query);
    if (entries.length > 0) return entries;
    // A consumer may run on a replica that is behind, so only the leader can say that the log has ended.
    const entry = await stream.next(key, after);
    return entry ? [entry] : [];
  }

  remove(area: StoreArea, revision: number): Promise<void> {
    return this.#streams[area].remove(revision);
  }

  trim(area: StoreArea, key: string, before?: number): Promise<void> {
    return this.#streams[area].trim(key, before);
  }

  async keys(area: StoreArea, prefix: string): Promise<string[]> {
    return Object.keys(await this.counts(area, prefix));
  }

  counts(area: StoreArea, prefix: string): Promise<Record<string, number>> {
    return this.#streams[area].counts(`${prefix}.>`);
  }

  removeAll(area: StoreArea, prefix: string): Promise<void> {
    return this.#streams[area].removeAll(`${prefix}.>`);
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

  async record(key: string, data: Uint8Array): Promise<number> {
    this.#checkSize(data);
    this.#checkHistoryIsOn();
    return (await this.#streams.history.write(key, data)) as number;
  }

  async now(area: 'expiring' | 'history' = 'expiring'): Promise<number> {
    if (area === 'history') this.#checkHistoryIsOn();
    return this.#clocks[area].now();
  }

  #checkHistoryIsOn(): void {
    if (!this.#keepsHistory) throw new GridError('STORE_REFUSED', 'This process has the option history: false.');
  }

  #checkSize({ length }: Uint8Array): void {
    if (length <= this.maxEntryBytes) return;
    throw new GridError('PAYLOAD_TOO_LARGE', `Cannot store ${length} bytes: keep to ${this.maxEntryBytes}.`);
  }
}

function reportOf({ config, state, cluster }: StreamInfo): StreamReport {
  return {
    name: config.name,
    isClustered: Boolean(cluster?.name),
    replicas: config.num_replicas,
    // The leader is not in its own list.
    liveReplicas: 1 + (cluster?.replicas?.filter(({ current, offline }) => current && !offline).length ?? 0),
    bytes: state.bytes,
    maxBytes: config.max_bytes > 0 ? config.max_bytes : undefined,
  };
}
