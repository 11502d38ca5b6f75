import { decodeRecord } from '@rekindle/protocol';
import { connect, type JetStreamManager, type NatsConnection, RetentionPolicy, StorageType } from 'nats';

/* JetStream as any NATS client sees it. The names and the header are spelled out, since they are the stored format. */

const AREAS = ['lasting', 'expiring', 'queue'] as const;
const HEADER_BYTES = 9;

export interface RawEntry {
  area: (typeof AREAS)[number];
  key: string;
  data: Buffer;
}

export interface Place {
  servers: string | string[];
  grid: string;
}

const streamOf = ({ grid }: Place, area: string) => `REKINDLE_${grid}_${area.toUpperCase()}`;
const prefixOf = ({ grid }: Place, area: string) => `rekindle.${grid}.store.${area}.`;

async function using<TValue>(
  { servers }: Place,
  use: (manager: JetStreamManager, connection: NatsConnection) => Promise<TValue>,
): Promise<TValue> {
  const connection = await connect({ servers });
  try {
    return await use(await connection.jetstreamManager(), connection);
  } finally {
    await connection.close();
  }
}

export function streamInfo(place: Place, area: string) {
  return using(place, ({ streams }) => streams.info(streamOf(place, area), { subjects_filter: '>' }));
}

/** What unfinished tasks have in the store. */
export async function lastingKeys(place: Place): Promise<string[]> {
  const { state } = await streamInfo(place, 'lasting');
  return Object.keys(state.subjects ?? {})
    .map((subject) => subject.slice(prefixOf(place, 'lasting').length))
    .sort();
}

export function readEntries(place: Place): Promise<RawEntry[]> {
  return using(place, async (_, connection) => {
    const entries: RawEntry[] = [];
    for (const area of AREAS) {
      const prefix = prefixOf(place, area);
      for (let seq = 1; ; ) {
        const query = JSON.stringify({ seq, next_by_subj: `${prefix}>` });
        const reply = await connection.request(`$JS.API.STREAM.MSG.GET.${streamOf(place, area)}`, query, {
          timeout: 10_000,
        });
        const { message } = reply.json<{ message?: { subject: string; seq: number; data?: string } }>();
        if (!message) break;
        // Reading the broker's clock writes an empty entry for a moment.
        if (message.data)
          entries.push({ area, key: message.subject.slice(prefix.length), data: Buffer.from(message.data, 'base64') });
        seq = message.seq + 1;
      }
    }
    return entries;
  });
}

/** Always makes the two streams of release 0.1.0, with one replica, and the queue only if it has entries. */
export function writeEntries(place: Place, entries: readonly RawEntry[]): Promise<void> {
  return using(place, async ({ streams }, connection) => {
    for (const area of new Set(['lasting', 'expiring', ...entries.map((entry) => entry.area)])) {
      const retention = area === 'queue' ? RetentionPolicy.Workqueue : RetentionPolicy.Limits;
      const subjects = [`${prefixOf(place, area)}>`];
      await streams.add({ name: streamOf(place, area), subjects, retention, storage: StorageType.File });
    }
    for (const { area, key, data } of entries) await connection.jetstream().publish(prefixOf(place, area) + key, data);
  });
}

export function isWhole({ area, data }: RawEntry): boolean {
  return area === 'queue' || data.readUInt32BE(HEADER_BYTES - 4) === data.length - HEADER_BYTES;
}

/** Only for a record that fits one entry. */
export function recordIn({ area, data }: RawEntry): any {
  return decodeRecord(data.subarray(area === 'queue' ? 1 : HEADER_BYTES), data[0] as number);
}

export async function journalOf(place: Place, id: string): Promise<any[]> {
  return (await readEntries(place)).filter(({ key }) => key === `journal.${id}`).map(recordIn);
}
