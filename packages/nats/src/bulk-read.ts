import { randomUUID } from 'node:crypto';
import type { StoreEntry } from '@rekindle/protocol';
import type { ConsumerInfo } from 'nats';
import { ApiCode, type JetStream, parseReceipt } from './jetstream.js';

const BULK_BYTES = 2 * 1024 * 1024;
const BULK_ENTRIES = 20_000;
/** The server counts a message's subjects against a pull's `max_bytes`. */
const SUBJECT_BYTES = 8192;
/** How long a reader's consumer stays if the reader dies before deleting it. */
const READER_IDLE_MS = 30_000;

interface BulkQuery {
  readonly stream: string;
  readonly subject: string;
  readonly after: number;
  readonly largestEntry: number;
}

/** Reads a subject's next entries through a short-lived consumer. Gives none if the account has no room for one. */
export async function readInBulk(jetStream: JetStream, query: BulkQuery): Promise<StoreEntry[]> {
  const { stream, subject, after, largestEntry } = query;
  const name = randomUUID();
  const created = await jetStream.call<ConsumerInfo>(`CONSUMER.CREATE.${stream}.${name}`, {
    stream_name: stream,
    config: {
      filter_subject: subject,
      deliver_policy: 'by_start_sequence',
      opt_start_seq: after + 1,
      ack_policy: 'none',
      mem_storage: true,
      num_replicas: 1,
      inactive_threshold: READER_IDLE_MS * 1e6,
    },
  });
  if (created.error?.err_code === ApiCode.noStream || created.error?.err_code === ApiCode.consumerLimit) return [];
  if (created.error) throw jetStream.failure(created.error);
  try {
    if (created.num_pending === 0) return [];
    const limits = { batch: BULK_ENTRIES, max_bytes: Math.max(BULK_BYTES, largestEntry + SUBJECT_BYTES) };
    const entries: StoreEntry[] = [];
    for (const { reply = '', data } of await jetStream.pull(stream, name, limits)) {
      const { revision, position } = parseReceipt(reply);
      // A delivery was lost on the way, so the rest would leave a gap.
      if (position !== entries.length + 1) break;
      entries.push({ revision, data });
    }
    return entries;
  } finally {
    jetStream.call(`CONSUMER.DELETE.${stream}.${name}`).catch(() => {});
  }
}
