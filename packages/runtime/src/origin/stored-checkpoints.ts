import type { CheckpointScope, CheckpointSpi } from '@rekindle/core';
import { RecordLog, type Store, type StoreArea, toToken } from '@rekindle/protocol';
import { checkpointRefused } from '../membership/remote-node.js';
import { RecentMap } from '../support/recent-map.js';

/** Part of the stored format. */
interface CheckpointRecord {
  readonly term: number;
  readonly data: Uint8Array;
}

export const CHECKPOINTS = 'checkpoint';
const OPEN_LOGS = 4096;

const areaOf = ({ durable }: CheckpointScope): StoreArea => (durable ? 'lasting' : 'expiring');
const prefixOf = ({ id }: CheckpointScope): string => `${CHECKPOINTS}.${toToken(id)}`;
const keyOf = (scope: CheckpointScope, jobIndex: number, key: string): string =>
  `${prefixOf(scope)}.${jobIndex}.${toToken(key)}`;

/** The built-in checkpoint SPI: JetStream on NATS, and memory on the embedded grid. */
export function storedCheckpoints(store: Store): CheckpointSpi {
  // A log that we wrote last needs no read before the next write.
  const written = new RecentMap<string, RecordLog<CheckpointRecord>>(OPEN_LOGS);
  const open = (scope: CheckpointScope, logKey: string) =>
    new RecordLog<CheckpointRecord>(store, areaOf(scope), logKey);
  return {
    async save(scope, jobIndex, key, data) {
      const logKey = keyOf(scope, jobIndex, key);
      const record = { term: scope.term, data };
      let log = written.get(logKey) ?? open(scope, logKey);
      let replaces = written.has(logKey);
      let revision = await log.append(record);
      while (revision === undefined) {
        log = open(scope, logKey);
        if ((await log.read()).some((stored) => stored.record.term > scope.term)) throw checkpointRefused();
        replaces = true;
        revision = await log.append(record);
      }
      written.set(logKey, log);
      if (replaces) await log.trim(revision);
    },
    async load(scope, jobIndex, key) {
      return (await open(scope, keyOf(scope, jobIndex, key)).read()).at(-1)?.record.data;
    },
    clear: (scope) => store.removeAll(areaOf(scope), prefixOf(scope)),
  };
}
