import { connect, JSONCodec, type NatsConnection } from 'nats';
import { type Item, work } from '../work.js';
import { type Contestant, clientCalling, IN_FLIGHT, WORKERS } from './contestant.js';

const json = JSONCodec<[id: number, item: unknown]>();

type Raw = string | Buffer | Float64Array;

const FROM_BYTES: Record<string, (bytes: Buffer) => Raw> = {
  String: (bytes) => bytes.toString(),
  Buffer: (bytes) => bytes,
  Float64Array: (bytes) =>
    new Float64Array((bytes.length === bytes.buffer.byteLength ? bytes : new Uint8Array(bytes)).buffer),
};

/** The subject says which item a chunk belongs to, and that item's type and length. */
function sendRaw(connection: NatsConnection, to: string, id: number, item: Raw): void {
  const bytes =
    typeof item === 'string' ? Buffer.from(item) : new Uint8Array(item.buffer, item.byteOffset, item.byteLength);
  const size = connection.info?.max_payload as number;
  const subject = `bare.raw.${to}.${item.constructor.name}.${id}.${bytes.length}`;
  for (let at = 0; at < bytes.length; at += size) connection.publish(`${subject}.${at}`, bytes.subarray(at, at + size));
}

function onRaw(connection: NatsConnection, as: string, take: (id: number, item: Raw) => void): void {
  const partial = new Map<number, Buffer>();
  connection.subscribe(`bare.raw.${as}.>`, {
    callback: (_, { subject, data }) => {
      const [type = '', ...counts] = subject.split('.').slice(3);
      const [id, length, at] = counts.map(Number) as [number, number, number];
      let bytes: Buffer = Buffer.from(data.buffer, data.byteOffset, data.length);
      if (data.length < length) {
        bytes = partial.get(id) ?? Buffer.allocUnsafeSlow(length);
        bytes.set(data, at);
        if (at + data.length < length) return void partial.set(id, bytes);
        partial.delete(id);
      }
      take(id, FROM_BYTES[type]?.(bytes) as Raw);
    },
  });
}

export const bareNats: Contestant = {
  settings: `publish to a queue group and answer to one inbox, JSON or raw chunks; ${IN_FLIGHT}; no failover`,
  async serve({ nats }, worker) {
    const connection = await connect({ servers: nats });
    connection.subscribe('bare.job', {
      queue: 'workers',
      callback: (_, { data }) => {
        const [id, item] = json.decode(data);
        connection.publish('bare.value', json.encode([id, work(item as Item)]));
      },
    });
    onRaw(connection, String(worker), (id, item) => sendRaw(connection, 'origin', id, work(item) as Raw));
    await connection.flush();
  },
  async connect({ nats }) {
    const connection = await connect({ servers: nats });
    const waiting = new Map<number, (value: unknown) => void>();
    const settle = (id: number, value: unknown): void => {
      waiting.get(id)?.(value);
      waiting.delete(id);
    };
    connection.subscribe('bare.value', { callback: (_, { data }) => settle(...json.decode(data)) });
    onRaw(connection, 'origin', settle);
    let lastId = 0;
    return clientCalling(
      (item) =>
        new Promise((resolve) => {
          waiting.set(++lastId, resolve);
          const isRaw = typeof item === 'string' || ArrayBuffer.isView(item);
          if (isRaw) sendRaw(connection, String(lastId % WORKERS), lastId, item);
          else connection.publish('bare.job', json.encode([lastId, item]));
        }),
    );
  },
};
