import { randomBytes } from 'node:crypto';
import { expect, test } from 'vitest';
import { eventsOf, gridsServing } from '../jobs/served-grids.js';
import { compiled } from '../support/compiled.js';
import { failureOf } from '../support/grids.js';
import { Does, Echo, EchoShared } from './tasks.js';

const TASKS = await compiled('./tasks.ts', import.meta.url);

/** The pattern's length is prime, so chunks that change places change the bytes. */
const patterned = (bytes: number) => Buffer.alloc(bytes, randomBytes(65_537));

test.each([
  ['1 MiB', 2 ** 20],
  ['64 KiB', 2 ** 16],
])('a 3 MB argument, value and shared datum and a 2 MB error cross a server limited to %s', async (_, maxPayload) => {
  const grid = await (await gridsServing(TASKS, { maxPayload }))();
  const bytes = patterned(3e6);
  const text = '火'.repeat(1e6);
  const [bytesBack, small, textBack] = await grid.execute(Echo, [bytes, 1, text]);
  const [shared] = await grid.execute(EchoShared, bytes);
  expect([bytes.equals(bytesBack as Buffer), small, text === textBack, bytes.equals(shared as Buffer)]).toEqual([
    true,
    1,
    true,
    true,
  ]);

  const error = await failureOf(grid.execute(Does, ['throw 2 MB']));
  expect(error.attempts).toHaveLength(1);
  expect((error.cause as Error).message.length).toBe(2e6);
  expect(error.message.length).toBeLessThan(1000);
});

test('256 MiB go to a job and come back, at the first attempt', { timeout: 180_000 }, async () => {
  const grid = await (await gridsServing(TASKS))();
  const failed = eventsOf(grid, 'job.failed');
  const bytes = patterned(2 ** 28);
  const [echoed] = await grid.execute(Echo, [bytes]);
  expect(bytes.equals(echoed as Buffer)).toBe(true);
  expect(failed).toEqual([]);
});
