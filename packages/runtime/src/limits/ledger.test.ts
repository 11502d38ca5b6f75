import { MemoryStore } from '@rekindle/memory';
import { expect, test } from 'vitest';
import { Ledger, sweepLedgers } from './ledger.js';
import { NO_CLAIM } from './records.js';

const HOUR = 3_600_000;

test.each([
  ['attempts that may still run', { concurrencyLimit: { ...NO_CLAIM, share: 1 } }, 23, 25],
  [
    'starts that count for two days',
    { rateLimit: { ...NO_CLAIM, share: 1, limit: { jobs: 1, per: 48 * HOUR } } },
    47,
    49,
  ],
])('the record of a dead holder with %s is swept only in time', async (_, claim, keptAt, goneAt) => {
  let now = 0;
  const clock: any = { now: () => now };
  const ports = { clock, store: new MemoryStore({ clock, retention: HOUR }) };
  const ledger = new Ledger(ports, 'key', 'holder');
  await ledger.read(0);
  await ledger.write({ id: 'holder', origin: 'origin', version: 1, writtenAt: 0, leaseMs: 3000, holdMs: 0, ...claim });
  const keysAt = async (hours: number) => {
    now = hours * HOUR;
    return [await sweepLedgers(ports, 1, 0), await ports.store.keys('lasting', 'limit')];
  };
  expect(await keysAt(keptAt)).toEqual([true, ['limit.key']]);
  expect(await keysAt(goneAt)).toEqual([false, []]);
});
