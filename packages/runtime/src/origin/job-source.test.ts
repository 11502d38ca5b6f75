import { expect, test } from 'vitest';
import { type ArgFilter, JobSource } from './job-source.js';

const sourceOf = (items: unknown, isMapped = false, filter?: ArgFilter) =>
  new JobSource(items, { taskName: 'T', source: 'split()' }, isMapped, filter);

async function drain(source: JobSource) {
  const jobs: string[] = [];
  while (!source.closed) {
    const job = await source.pull();
    if (job) jobs.push(`${job.index}: ${job.arg}`);
  }
  return jobs;
}

async function* slowly(...items: unknown[]) {
  yield* items;
}

test.each([
  ['an array', ['a', 'b'], true, 2],
  ['a set', new Set('ab'), true, 2],
  ['an iterator', ['a', 'b'].values(), true, undefined],
  ['an async generator', slowly('a', 'b'), false, undefined],
  ['a promise of an array', Promise.resolve(['a', 'b']), false, 2],
])('jobs come from %s', async (_, items, isSync, length) => {
  const source = sourceOf(items);
  expect([source.isSync, await drain(source)]).toEqual([isSync, ['0: a', '1: b']]);
  expect(source).toMatchObject({ ended: true, length });
});

test('a job that is not needed still takes its index', async () => {
  expect(await drain(sourceOf(['a', 'b', 'c'], false, (arg) => arg !== 'b'))).toEqual(['0: a', '2: c']);
});

test.each([
  ['no iterable', () => sourceOf(7), 'split() returned a value of type number'],
  ['a rejection', () => sourceOf(Promise.reject(new Error('no rows'))), 'split() threw: no rows'],
  ['an argument that cannot be sent', () => sourceOf([1, () => {}]), 'Job 1 of task "T"'],
  ['a mapped job with no node', () => sourceOf([{ arg: 1 }], true), 'split() gave job 0 no node'],
])('%s is named', async (_, open, message) => {
  await expect(async () => drain(open())).rejects.toThrow(message);
});

test('closing drops the job that is being pulled, and lets a generator clean up, even if that throws', async () => {
  let cleanUps = 0;
  async function* rows() {
    try {
      yield 'a';
    } finally {
      cleanUps++;
      await Promise.reject(new Error('already closed'));
    }
  }
  const source = sourceOf(rows());
  const pulling = source.pull();
  source.close();
  await new Promise(setImmediate);
  expect([await pulling, source.ended, cleanUps]).toEqual([undefined, false, 1]);
});
