import { expect, test } from 'vitest';
import { JobSource } from '../origin/job-source.js';
import { JobList } from './job-list.js';

const WINDOW = 4;
const argsOf = (jobs: readonly { arg: unknown }[]) => jobs.map(({ arg }) => arg);
const jobsOf = (...args: string[]) => args.map((arg, index) => ({ index, arg, node: undefined }));

function listOf(items: Iterable<string>) {
  const list = new JobList(WINDOW, { now: () => 0, defer: queueMicrotask }, { pulled() {}, failed() {} });
  list.open((filter) => new JobSource(items, { taskName: 'T', source: 'split()' }, false, filter), undefined);
  return list;
}

test.each([
  ['an array of any length', [...'abcdef'], 'abcdef'],
  ['an iterator within the window', [...'abcd'].values(), 'abcd'],
])('%s is read to its end for storing', (_, items, stored) => {
  const list = listOf(items);
  list.readAhead();
  expect([list.splitEnded, argsOf(list.takeUnstored()).join('')]).toEqual([true, stored]);
});

test('a longer iterator is not stored, and is pulled only as jobs are needed', () => {
  const list = listOf([...'abcdefgh'].values());
  list.readAhead();
  expect([list.isListing, list.hasUnstored, list.pulled]).toEqual([false, false, WINDOW + 1]);
  expect(Array.from({ length: 9 }, () => list.pullSync()?.arg)).toEqual([...'abcdefgh', undefined]);
  expect(list.ended).toBe(true);
});

test('a listing that was cut short keeps its jobs in their places, and adds new ones after them', async () => {
  const list = listOf([...'xba']);
  expect(await list.continueAfter(jobsOf('a', 'b'))).toBe(true);
  expect(list.ready()).toEqual(jobsOf('a', 'b', 'x'));
  expect(argsOf(list.takeUnstored())).toEqual(['x']);
});

test('it cannot go on if a stored job is no longer yielded', async () => {
  expect(await listOf([...'bc']).continueAfter(jobsOf('a', 'b'))).toBe(false);
});
