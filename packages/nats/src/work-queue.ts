import { createHash } from 'node:crypto';
import type { StoreEntry, TakenEntry } from '@rekindle/protocol';
import type { ConsumerInfo } from 'nats';
import { unavailable } from './api-errors.js';
import { type JetStream, parseReceipt } from './jetstream.js';
import type { Stream } from './stream.js';

/** A consumer goes after this many leases without a pull. */
const IDLE_LEASES = 10;
const PARALLEL_SEARCHES = 64;

/** Hands out the entries of a work-queue stream, through a consumer for each key that all processes share. */
export class WorkQueue {
  readonly #jetStream: JetStream;
  readonly #stream: Stream;
  /** The consumers in use by key, and until when each surely exists. A pull from a missing consumer gets no answer, so is no test. */
  readonly #known = new Map<string, { readonly created: Promise<ConsumerInfo>; until: number }>();

  constructor(jetStream: JetStream, stream: Stream) {
    this.#jetStream = jetStream;
    this.#stream = stream;
  }

  async take(key: string, most: number, leaseMs: number): Promise<TakenEntry[]> {
    // An empty queue is seen at once this way, and needs no consumer.
    if (most < 1 || !(await this.#holdsEntries(key))) return [];
    const taken = await this.#pull(key, most, leaseMs);
    if (taken.length > 0 || !(await this.#requeueSkipped(key, leaseMs))) return taken;
    return this.#pull(key, most, leaseMs);
  }

  async settle(receipt: string, outcome: 'done' | 'again'): Promise<void> {
    // Unlike an acknowledgement, a deletion has reached the replicas when it is answered, and needs no consumer.
    if (outcome === 'done') await this.#stream.remove(parseReceipt(receipt).revision);
    // If nobody answers, the consumer has gone and the lease with it.
    else await this.#jetStream.request(receipt, '-NAK');
  }

  async #holdsEntries(key: string): Promise<boolean> {
    return Object.hasOwn(await this.#stream.latestCounts('>'), key);
  }

  async #pull(key: string, most: number, leaseMs: number): Promise<TakenEntry[]> {
    const now = Date.now();
    const until = now + (leaseMs * IDLE_LEASES) / 2;
    for (const [other, consumer] of this.#known) if (consumer.until <= now) this.#known.delete(other);
    const consumer = this.#known.get(key) ?? { created: this.#ensureConsumer(key, leaseMs), until };
    this.#known.set(key, consumer);
    try {
      // The server may limit the size of a pull.
      const batch = Math.min(most, (await consumer.created).config.max_batch || most);
      const messages = await this.#jetStream.pull(this.#stream.name, nameOf(key), batch);
      consumer.until = until;
      return messages.map(({ reply = '', data }) => ({ revision: parseReceipt(reply).revision, data, receipt: reply }));
    } catch (error) {
      this.#known.delete(key);
      throw error;
    }
  }

  /**
   * After a key's newest entry and then its oldest are removed, the index of a 2.9 server hides the one left between
   * them, and the consumer passes it by. This moves such an entry to the back, and says whether there was one.
   */
  async #requeueSkipped(key: string, leaseMs: number): Promise<boolean> {
    const { num_ack_pending: held, delivered } = await this.#ensureConsumer(key, leaseMs);
    if (held > 0) return false;
    const entry = (await this.#stream.next(key, 0)) ?? (await this.#findHidden(key, delivered.stream_seq));
    if (!entry || entry.revision > delivered.stream_seq) return false;
    await this.#stream.write(key, entry.data, { id: `requeue ${entry.revision}` });
    await this.#stream.remove(entry.revision);
    return true;
  }

  /** Looks at the entries of all keys up to revision `end`, unless `key` merely emptied or filled meanwhile. */
  async #findHidden(key: string, end: number): Promise<StoreEntry | undefined> {
    if (!(await this.#holdsEntries(key)) || (await this.#stream.next(key, 0))) return undefined;
    const start = ((await this.#stream.next(undefined, 0))?.revision ?? end) - 1;
    const span = Math.ceil((end - start) / PARALLEL_SEARCHES);
    const search = async (from: number) => {
      let entry = await this.#stream.next(undefined, from);
      while (entry && entry.key !== key && entry.revision < from + span)
        entry = await this.#stream.next(undefined, entry.revision);
      return entry?.key === key ? entry : undefined;
    };
    const found = await Promise.all(
      Array.from({ length: PARALLEL_SEARCHES }, (_, part) => search(start + part * span)),
    );
    return found.find(Boolean);
  }

  /** Creates the key's consumer unless it exists, and gives its state. */
  async #ensureConsumer(key: string, leaseMs: number): Promise<ConsumerInfo> {
    const name = nameOf(key);
    const answer = await this.#jetStream.call<ConsumerInfo>(`CONSUMER.CREATE.${this.#stream.name}.${name}`, {
      stream_name: this.#stream.name,
      config: {
        durable_name: name,
        filter_subject: this.#stream.subject(key),
        deliver_policy: 'all',
        ack_policy: 'explicit',
        ack_wait: Math.round(leaseMs * 1e6),
        max_ack_pending: -1,
        inactive_threshold: Math.round(leaseMs * IDLE_LEASES * 1e6),
      },
    });
    if (answer.error) throw this.#jetStream.failure(answer.error, this.#stream.name);
    if (answer.cluster?.name && !answer.cluster.leader) throw unavailable(`${name} has no leader`);
    return answer;
  }
}

/** A consumer's name is a short file name, which a key need not be. */
function nameOf(key: string): string {
  return createHash('sha256').update(key).digest('hex').slice(0, 32);
}
