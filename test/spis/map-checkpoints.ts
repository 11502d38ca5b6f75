import type { CheckpointSpi } from 'rekindle';

/** A user's own checkpoint SPI, which also records the calls that it gets. */
export function mapCheckpoints() {
  const stored = new Map<string, Uint8Array>();
  const calls: string[] = [];
  const spi: CheckpointSpi = {
    async save({ id }, jobIndex, key, data) {
      calls.push('save');
      stored.set(`${id}/${jobIndex}/${key}`, data);
    },
    async load({ id }, jobIndex, key) {
      calls.push('load');
      return stored.get(`${id}/${jobIndex}/${key}`);
    },
    async clear({ id }) {
      calls.push('clear');
      for (const key of stored.keys()) if (key.startsWith(`${id}/`)) stored.delete(key);
    },
  };
  return { spi, stored, calls };
}
