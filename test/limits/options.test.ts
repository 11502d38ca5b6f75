import { GridTask, GridTaskOptions, type JobContext } from 'rekindle';
import { expect, test } from 'vitest';
import { failureOf, testServer } from '../support/grids.js';
import { inlineGrid, range, taskOf } from '../tasks/inline.js';

test.each([
  [{ rateLimit: { key: 'a', jobs: 1, per: 0 } }, 'rateLimit.per must be a time in ms from 1 to 2147483647, not 0.'],
  [
    { rateLimit: { key: 'a', jobs: -1, per: 1 } },
    'rateLimit.jobs must be a whole number from 1 to 1000000000, not -1.',
  ],
  [{ rateLimit: { key: 'a', jobs: 1 } }, 'rateLimit lacks per. It must be { key, jobs, per }.'],
  [{ rateLimit: 50 }, 'rateLimit must be { key, jobs, per }, not 50.'],
  [{ concurrencyLimit: { key: '', jobs: 1 } }, 'concurrencyLimit.key must be a string of 1 to 200 characters'],
  [{ concurrencyLimit: { key: 'a', jobs: 1.5 } }, 'concurrencyLimit.jobs must be a whole number'],
  [
    { concurrencyLimit: { key: 'a', jobs: 1, per: 1 } },
    'concurrencyLimit has no setting "per". It must be { key, jobs }.',
  ],
])('%j is refused', (options: any, words) => {
  expect(() => GridTaskOptions(options)).toThrow(words);
});

test('without JetStream a task with a limit is refused, and others run', async () => {
  const { Task, starts } = taskOf((x) => x);
  const grid = await inlineGrid(Task, { servers: (await testServer({ jetstream: false })).url });
  const error = await failureOf(grid.call(Task, 1, { concurrencyLimit: { key: 'db', jobs: 1 } }));
  expect(error).toMatchObject({ code: 'NO_JETSTREAM', message: expect.stringContaining('limits') });
  expect(starts).toEqual([]);
  expect(await grid.call(Task, 1)).toBe(1);
});

test('any text can be a key', async () => {
  const { Task } = taskOf((x) => x);
  const grid = await inlineGrid(Task, { servers: (await testServer()).url });
  for (const key of ['a.b *>', '__proto__', '😀'.repeat(100)]) {
    expect(await grid.map(Task, range(3), { concurrencyLimit: { key, jobs: 1 } })).toEqual(range(3));
  }
});

test('a subtask may not wait for a permit that a job above it holds', async () => {
  class Nests extends GridTask {
    split = (keys: string[]) => [keys];
    async execute([key, ...rest]: string[], job: JobContext): Promise<unknown> {
      return key === undefined ? 'done' : job.execute(Nests, rest, key ? { concurrencyLimit: { key, jobs: 1 } } : {});
    }
  }
  const grid = await inlineGrid(Nests);
  expect(await grid.call(Nests, ['a', 'b'])).toEqual([['done']]);
  expect((await failureOf(grid.call(Nests, ['a', '', 'a']))).message).toContain('so it could wait for ever');
});
