import { setTimeout as sleep } from 'node:timers/promises';
import type { StoreEntry } from '@rekindle/protocol';
import { headers, type StreamInfo } from 'nats';
import { ApiCode, type JetStream, unavailable } from './jetstream.js';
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

/** One stream, with a subject for each key. A stream that does not exist reads as empty. */
export class Stream {
  readonly name: string;
  readonly #subjectPrefix: string;
  readonly #jetStream: JetStream;
  readonly #set: StreamSet;

  constructor(jetStream: JetStream, set: StreamSet, { name, subjectPrefix }: StreamSpec) {
    this.name = name;
    this.#subjectPrefix = subjectPrefix;
    this.#jetStream = jetStream;
    this.#set = set;
  }

  subject(key: string): string {
    return this.#subjectPrefix + key;
  }

  /** Gives the new revision, or `undefined` if `guard` refused the write. */
  async write(key: string, data: Uint8Array, guard: Guard = {}): Promise<number | undefined> {
    try {
      for (let tries = 1; tries <= WRITE_TRIES; tries++) {
        const fields = headersFor(guard, (await this.#set.ensure()).get(this.name) as StreamInfo);
        const answer = await this.#jetStream.request<{ seq: number; duplicate?: true }>(
          this.subject(key),
          data,
          fields,
        );
        if (answer?.error?.err_code === ApiCode.wrongLastSequence) return undefined;
        if (answer?.error) throw this.#jetStream.failure(answer.error);
        if (answer) return answer.duplicate ? undefined : answer.seq;
        // Nobody took the write: the stream was deleted, or is so new that this server has not heard of it.
        this.#set.doubt();
        await sleep(WRITE_WAIT_MS);
      }
      throw unavailable(`${this.name} is not taking writes`);
    } catch (error) {
      this.#set.doubt();
      throw error;
    }
  }

  /** The first entry above `after` under `key`, or under any key. */
  next(key: string | undefined, after: number): Promise<KeyedEntry | undefined> {
    return this.#get({ seq: after + 1, next_by_subj: key === undefined ? '>' : this.subject(key) });
  }

  last(key: string): Promise<KeyedEntry | undefined> {
    return this.#get({ last_by_subj: this.subject(key) });
  }

  /** `filter` is a key with a wildcard. */
  async counts(filter: string): Promise<Record<string, number>> {
    const counts: Record<string, number> = {};
    for (let offset = 0; ; ) {
      const info = await streamInfo(this.#jetStream, this.name, { subjects_filter: this.subject(filter), offset });
      const page = Object.entries(info?.state.subjects ?? {});
      for (const [subject, count] of page) counts[subject.slice(this.#subjectPrefix.length)] = count;
      offset += page.length;
      if (page.length === 0 || offset >= (info?.total ?? 0)) return counts;
    }
  }

  async remove(revision: number): Promise<void> {
    const { error } = await this.#jetStream.call(`STREAM.MSG.DELETE.${this.name}`, { seq: revision, no_erase: true });
    if (!error || error.err_code === ApiCode.noStream || error.err_code === ApiCode.noSequence) return;
    if (error.err_code === ApiCode.deleteFailed && /no message|EOF/.test(error.description)) return;
    throw this.#jetStream.failure(error);
  }

  async purge(filter: string, before?: number): Promise<void> {
    const request = { filter: this.subject(filter), seq: before };
    const { error } = await this.#jetStream.call(`STREAM.PURGE.${this.name}`, request);
    if (error && error.err_code !== ApiCode.noStream) throw this.#jetStream.failure(error);
  }

  async #get(query: object): Promise<KeyedEntry | undefined> {
    type Found = { message: { subject: string; seq: number; data?: string } };
    const answer = await this.#jetStream.call<Found>(`STREAM.MSG.GET.${this.name}`, query);
    if (answer.error?.err_code === ApiCode.noMessage || answer.error?.err_code === ApiCode.noStream) return undefined;
    if (answer.error) throw this.#jetStream.failure(answer.error);
    const { subject, seq, data = '' } = answer.message;
    return { key: subject.slice(this.#subjectPrefix.length), revision: seq, data: Buffer.from(data, 'base64') };
  }
}

function headersFor({ after, id }: Guard, info: StreamInfo) {
  // A 2.9 cluster checks a revision above 0 before it replicates, so writes that overlap all pass. It checks ids
  // afterwards. Servers from 2.10 on, known by the `ts` in their answers, check both afterwards.
  if (after && info.config.num_replicas > 1 && !info.ts) id = `after ${after}`;
  if (after === undefined && !id) return undefined;
  const fields = headers();
  if (after !== undefined) fields.set('Nats-Expected-Last-Subject-Sequence', String(after));
  if (id) fields.set('Nats-Msg-Id', id);
  return fields;
}
