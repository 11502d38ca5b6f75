import { connect, JSONCodec, type NatsConnection } from 'nats';
import { type Item, work } from '../work.js';
import { type Contestant, WORKERS, windowed } from './contestant.js';

const WINDOW = 1000;
/** Keeps the server from dropping a slow consumer. */
const BYTES_IN_FLIGHT = 16 * 2 ** 20;
const json = JSONCodec<[id: number, item: unknown]>();

/** The subject says which array a chunk belongs to and how long that is. */
function sendArray(connection: NatsConnection, to: string, id: number, array: Float64Array): void {
  const bytes = new Uint8Array(array.buffer, array.byteOffset, array.byteLength);
  const size = connection.info?.max_payload as number;
  for (let at = 0; at < bytes.length; at += size) {
    connection.publish(`bare.array.${to}.${id}.${bytes.length}.${at}`, bytes.subarray(at, at + size));
  }
}

function onArray(connection: NatsConnection, as: string, take: (id: number, array: Float64Array) => void): void {
  const partial = new Map<number, Uint8Array>();
  connection.subscribe(`bare.array.${as}.>`, {
    callback: (_, { subject, data }) => {
      const [id, length, at] = subject.split('.').slice(3).map(Number) as [number, number, number];
      const bytes = partial.get(id) ?? Buffer.allocUnsafeSlow(length);
      partial.set(id, bytes);
      bytes.set(data, at);
      if (at + data.length < length) return;
      partial.delete(id);
      take(id, new Float64Array(bytes.buffer));
    },
  });
}

export const bareNats: Contestant = {
  settings: `publish to a queue group and answer to one inbox, JSON or raw chunks; ${WINDOW} in flight; no failover`,
  async serve({ nats }, worker) {
    const connection = await connect({ servers: nats });
    connection.subscribe('bare.job', {
      queue: 'workers',
      callback: (_, { data }) => {
        const [id, item] = json.decode(data);
        connection.publish('bare.value', json.encode([id, work(item as Item)]));
      },
    });
    onArray(connection, String(worker), (id, array) =>
      sendArray(connection, 'origin', id, work(array) as Float64Array),
    );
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
    onArray(connection, 'origin', settle);
    let lastId = 0;
    const call = (item: Item): Promise<unknown> =>
      new Promise((resolve) => {
        waiting.set(++lastId, resolve);
        if (item instanceof Float64Array) sendArray(connection, String(lastId % WORKERS), lastId, item);
        else connection.publish('bare.job', json.encode([lastId, item]));
      });
    return (items) => {
      const [first] = items;
      return windowed(
        items,
        first instanceof Float64Array ? Math.ceil(BYTES_IN_FLIGHT / first.byteLength) : WINDOW,
        call,
      );
    };
  },
};
