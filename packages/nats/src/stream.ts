import { setImmediate as nextTurn, setTimeout as sleep } from 'node:timers/promises';
import { GridError } from '@rekindle/core';
import type { StoreEntry } from '@rekindle/protocol';
import type { StreamInfo } from 'nats';
import { ApiCode, isAnyOf, unavailable } from './api-errors.js';
import type { JetStream } from './jetstream.js';
import { type StreamSet, type StreamSpec, streamInfo } from './streams.js';

const WRITE_TRIES = 4;
const WRITE_WAIT_MS = 100;

/** When a write is to be refused. */
interface Guard {
  /** Unless this is the subject's last revision. */
  readonly after?: number;
  /** If a write with this id was stored in the last two minutes. */
  readonly id?: string;
}

interface KeyedEntry extends StoreEntry {
  readonly key: string;
}

/** The answer that the stream has no such entry. */
const NONE: KeyedEntry = { key: '', revision: 0, data: new Uint8Array() };

/**
 * One stream, with a subject for each key. A stream that does not exist reads as empty.
 *
 * Before 2.11, a newly elected leader answers before it has applied all that was acknowledged. So on such a cluster
 * an answer that could be out of date is asked for again, after the leader has caught up.
 */
export class Stream {
  readonly name: string;
  readonly jetStream: JetStream;
  readonly #subjectPrefix: string;
  readonly #set: StreamSet;
  /** Kept only while the stream is known to exist. */
  #info: Promise<StreamInfo | undefined> | undefined;
  #nextCatchUp: Promise<void> | undefined;

  constructor(jetStream: JetStream, set: StreamSet, { name, subjectPrefix }: StreamSpec) {
    this.name = name;
    this.#subjectPrefix = subjectPrefix;
    this.jetStream = jetStream;
    this.#set = set;
  }

  subject(key: string): string {
    return this.#subjectPrefix + key;
  }

  /** Gives the new revision, or `undefined` if `guard` refused the write. */
  async write(key: string, data: Uint8Array, guard: Guard = {}): Promise<number | undefined> {
    try {
      const revision = await this.#publish(key, data, guard);
      return revision ?? ((await this.#catchUp()) ? await this.#publish(key, data, guard) : undefined);
    } catch (error) {
      this.#doubt();
      throw error;
    }
  }

  /** The first entry above `after` under `key`, or under any key. */
  async next(key: string | undefined, after: number): Promise<KeyedEntry | undefined> {
    const query = { seq: after + 1, next_by_subj: key === undefined ? '>' : this.subject(key) };
    const entry = await this.#get(key, query);
    if (entry !== NONE) return entry;
    const again = (await this.#catchUp()) ? await this.#get(key, query) : NONE;
    return again === NONE ? undefined : again;
  }

  async last(key: string): Promise<KeyedEntry | undefined> {
    const get = () => this.#get(key, { last_by_subj: this.subject(key) });
    let entry = await get();
    while (entry && (await this.#catchUp())) {
      const earlier: number = entry.revision;
      entry = await get();
      // An answer that went backwards may come from a leader elected just now.
      if (entry && entry.revision >= earlier) break;
    }
    return entry === NONE ? undefined : entry;
  }

  /** When the server stored an entry that was written just now. */
  async timeOf(revision: number): Promise<number> {
    const answer = await this.jetStream.call<{ message: { time: string } }>(`STREAM.MSG.GET.${this.name}`, {
      seq: revision,
    });
    if (isAnyOf(answer.error, ApiCode.noMessage)) throw unavailable(`${this.name} has a new leader`);
    if (answer.error) throw this.jetStream.failure(answer.error, this.name);
    return Date.parse(answer.message.time);
  }

  /** `filter` is a key with a wildcard. */
  async counts(filter: string): Promise<Record<string, number>> {
    await this.#catchUp();
    return this.latestCounts(filter);
  }

  /** Like `counts`, but may be behind just after an election. */
  async latestCounts(filter: string): Promise<Record<string, number>> {
    const counts: Record<string, number> = {};
    for (let offset = 0; ; ) {
      const info = await streamInfo(this.jetStream, this.name, { subjects_filter: this.subject(filter), offset });
      const page = Object.entries(info?.state.subjects ?? {});
      for (const [subject, count] of page) counts[subject.slice(this.#subjectPrefix.length)] = count;
      offset += page.length;
      if (page.length === 0 || offset >= (info?.total ?? 0)) return counts;
    }
  }

  async remove(revision: number): Promise<void> {
    const { error } = await this.jetStream.call(`STREAM.MSG.DELETE.${this.name}`, { seq: revision, no_erase: true });
    if (!error || isAnyOf(error, ApiCode.noStream, ApiCode.noSequence)) return;
    if (isAnyOf(error, ApiCode.deleteFailed) && /no message|EOF/.test(error.description)) return;
    throw this.jetStream.failure(error, this.name);
  }

  /** Removes a key's entries below revision `before`, or all of them. */
  async trim(key: string, before = Number.POSITIVE_INFINITY): Promise<void> {
    // Nothing is below revision 1, but the server reads a bound of 0 or 1 as no bound at all.
    if (before <= 1) return;
    if (await this.#mayPurge()) return this.#purge(key, Number.isFinite(before) ? before : undefined);
    let entry = await this.next(key, 0);
    while (entry && entry.revision < before) {
      [entry] = await Promise.all([this.next(key, entry.revision), this.remove(entry.revision)]);
    }
  }

  /** `filter` is a key with a wildcard. */
  async removeAll(filter: string): Promise<void> {
    if (await this.#mayPurge()) return this.#purge(filter);
    await Promise.all(Object.keys(await this.counts(filter)).map((key) => this.trim(key)));
  }

  /** After a crash, a 2.9 cluster replays a purge without its filter, and so loses every earlier entry of the stream. */
  async #mayPurge(): Promise<boolean> {
    const info = await this.#describe();
    return info !== undefined && !isOldCluster(info);
  }

  async #purge(filter: string, before?: number): Promise<void> {
    const request = { filter: this.subject(filter), seq: before };
    const { error } = await this.jetStream.call(`STREAM.PURGE.${this.name}`, request);
    if (error && !isAnyOf(error, ApiCode.noStream)) throw this.jetStream.failure(error, this.name);
  }

  async #publish(key: string, data: Uint8Array, guard: Guard): Promise<number | undefined> {
    for (let tries = 1; tries <= WRITE_TRIES; tries++) {
      await this.#set.ensure();
      const info = await this.#describe();
      const answer =
        info &&
        (await this.jetStream.request<{ seq: number; duplicate?: true; domain?: string }>(this.subject(key), data, {
          headers: headersFor(guard, info),
        }));
      if (isAnyOf(answer?.error, ApiCode.wrongLastSequence)) return undefined;
      if (answer?.error) throw this.jetStream.failure(answer.error, this.name);
      if (answer) this.#checkDomain(answer.domain);
      if (answer) return answer.duplicate ? undefined : answer.seq;
      // Nobody took the write: the stream was deleted, or is so new that this server has not heard of it.
      this.#doubt();
      await sleep(WRITE_WAIT_MS);
    }
    throw unavailable(`${this.name} is not taking writes on ${this.subject('>')}`);
  }

  /** A write crosses leaf links, so a stream of the same name in another JetStream takes it too. */
  #checkDomain(answered: string | undefined): void {
    const { domain } = this.jetStream;
    if (domain === undefined || answered === domain) return;
    const other = answered ? `in "${answered}"` : 'in a JetStream with no domain';
    throw new GridError(
      'STORE_REFUSED',
      `${this.name} exists both in the domain "${domain}" and ${other}. Delete the grid's streams in one of them, and give every process the same jetStreamDomain.`,
    );
  }

  /** Gives `undefined` if there is no stream. */
  async #get(key: string | undefined, query: object): Promise<KeyedEntry | undefined> {
    type Found = { message: { subject: string; seq: number; data?: string } };
    const replyKind = this.subject(key?.split('.', 1)[0] ?? '');
    const answer = await this.jetStream.call<Found>(`STREAM.MSG.GET.${this.name}`, query, { replyKind });
    if (isAnyOf(answer.error, ApiCode.noMessage)) return NONE;
    if (isAnyOf(answer.error, ApiCode.noStream)) return this.#missing();
    if (answer.error) throw this.jetStream.failure(answer.error, this.name);
    const { subject, seq, data = '' } = answer.message;
    return { key: subject.slice(this.#subjectPrefix.length), revision: seq, data: Buffer.from(data, 'base64') };
  }

  /** The cluster's own leader can be behind too, so a stream that was there is not taken as deleted at first. */
  async #missing(): Promise<undefined> {
    const info = await this.#info;
    this.#info = undefined;
    if (info && leaderMayLag(info)) throw unavailable(`${this.name} was not found`);
    return undefined;
  }

  #describe(): Promise<StreamInfo | undefined> {
    this.#info ??= streamInfo(this.jetStream, this.name).then(
      (info) => {
        if (!info) this.#info = undefined;
        return info;
      },
      (error) => {
        this.#info = undefined;
        throw error;
      },
    );
    return this.#info;
  }

  #doubt(): void {
    this.#info = undefined;
    this.#set.doubt();
  }

  /** Waits until the leader has applied all that came before this call. Gives `false` if it cannot have been behind. */
  async #catchUp(): Promise<boolean> {
    const info = await this.#describe();
    if (!info || !leaderMayLag(info)) return false;
    // Removing revision 0 changes nothing, but is replicated and answered in turn. One serves all calls of this turn.
    this.#nextCatchUp ??= nextTurn().then(() => {
      this.#nextCatchUp = undefined;
      return this.remove(0);
    });
    await this.#nextCatchUp;
    return true;
  }
}

/** Servers from 2.11 on put their API level in a stream's metadata. */
function leaderMayLag({ cluster, config }: StreamInfo): boolean {
  return Boolean(cluster?.name) && !config.metadata?.['_nats.level'];
}

/** Servers from 2.10 on put `ts` in their answers. */
function isOldCluster({ cluster, ts }: StreamInfo): boolean {
  return Boolean(cluster?.name) && !ts;
}

function headersFor({ after, id }: Guard, info: StreamInfo): string {
  // A 2.9 cluster checks a revision above 0 before it replicates, so writes that overlap all pass. It checks ids after.
  if (after && isOldCluster(info)) id = `after ${after}`;
  const expected = after === undefined ? '' : `Nats-Expected-Last-Subject-Sequence: ${after}\r\n`;
  return id ? `${expected}Nats-Msg-Id: ${id}\r\n` : expected;
}
