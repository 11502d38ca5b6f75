import { randomUUID } from 'node:crypto';
import type { StoreEntry } from '@rekindle/protocol';
import type { ConsumerInfo } from 'nats';
import { ApiCode, isAnyOf, isOutOfRoom } from './api-errors.js';
import { type JetStream, parseReceipt } from './jetstream.js';

const BULK_ENTRIES = 20_000;
/** How long a reader's consumer stays if the reader dies before deleting it. */
const READER_IDLE_MS = 30_000;

interface BulkQuery {
  readonly stream: string;
  readonly subject: string;
  readonly after: number;
}

/** Reads a subject's next entries through a short-lived consumer. It may give none though there are some. */
export async function readInBulk(jetStream: JetStream, query: BulkQuery): Promise<StoreEntry[]> {
  const { stream, subject, after } = query;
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
  if (created.error && (isAnyOf(created.error, ApiCode.noStream) || isOutOfRoom(created.error))) return [];
  if (created.error) throw jetStream.failure(created.error, stream);
  try {
    if (created.num_pending === 0) return [];
    const batch = created.config.max_batch || BULK_ENTRIES;
    const entries: StoreEntry[] = [];
    for (const { reply = '', data } of await jetStream.pullBytes(stream, name, batch)) {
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
