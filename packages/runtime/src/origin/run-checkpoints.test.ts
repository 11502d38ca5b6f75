import { setImmediate as nextTurn } from 'node:timers/promises';
import { expect, test } from 'vitest';
import { deferred } from '../support/waiting.js';
import { RunCheckpoints } from './run-checkpoints.js';

const SAVE: any = { action: 'save', key: 'k', value: 1 };
const LOAD: any = { action: 'load', key: 'k' };

/** Saves take until `saving` is settled. `calls()` gives what the SPI has been asked since. */
function checkpointsOf(maySave?: () => Promise<boolean>) {
  const out: string[] = [];
  const saving = deferred();
  const spi: any = {
    save: (_: unknown, index: number) => out.push(`save ${index}`) && saving.promise,
    load: async (_: unknown, index: number) => void out.push(`load ${index}`),
    clear: async () => void out.push('clear'),
  };
  const checkpoints = new RunCheckpoints(spi, { id: 't', durable: false, term: 0 }, maySave);
  return { checkpoints, saving, calls: () => nextTurn().then(() => out.splice(0)) };
}

test("a load waits for its own job's save, even one that fails, and a clear for all", async () => {
  const { checkpoints, saving, calls } = checkpointsOf();
  const saved = checkpoints.perform(0, SAVE);
  void checkpoints.perform(0, LOAD);
  void checkpoints.perform(1, LOAD);
  void checkpoints.clear();
  expect(await calls()).toEqual(['save 0', 'load 1']);
  saving.reject(new Error('Full.'));
  await expect(saved).rejects.toThrow('Full.');
  expect(await calls()).toEqual(['load 0', 'clear']);
});

test('an owner that has been replaced saves nothing', async () => {
  const { checkpoints, calls } = checkpointsOf(async () => false);
  await expect(checkpoints.perform(0, SAVE)).rejects.toThrow(/checkpoint/i);
  expect(await calls()).toEqual([]);
});
