import { expect, test } from 'vitest';
import { BatchSizes } from './batch-sizes.js';

const taskOf = (fields = {}): any => ({ name: 'a', attempt: 1, isolation: 0, rules: { repeatable: true }, ...fields });
const waiting = (count: number, task: object, arg: unknown = 1): any[] =>
  Array(count).fill({ task, arg, isWaiting: true });
const nextOf = (sizes: BatchSizes, jobs: any[]) => sizes.next(jobs, jobs.length, Number.POSITIVE_INFINITY);

test('a batch is 3 ms of work, and one job until that is known', () => {
  const [sizes, task] = [new BatchSizes(), taskOf()];
  expect(nextOf(sizes, waiting(100, task))).toBe(1);
  sizes.observe(task, 0.25, 1);
  expect(nextOf(sizes, waiting(100, task))).toBe(12);
  sizes.doubt(task);
  expect(nextOf(sizes, waiting(100, task))).toBe(1);
});

test('quick retries say nothing about first attempts, and share no batch with them', () => {
  const [sizes, first, retry] = [new BatchSizes(), taskOf(), taskOf({ attempt: 2 })];
  sizes.observe(first, 1, 1);
  sizes.observe(retry, 0.001, 1);
  expect(nextOf(sizes, waiting(100, first))).toBe(3);
  expect(nextOf(sizes, [...waiting(10, retry), ...waiting(10, first)])).toBe(10);
});

test('large arguments and values make it smaller', () => {
  const [sizes, task] = [new BatchSizes(), taskOf()];
  sizes.observe(task, 0.001, 1);
  expect(nextOf(sizes, waiting(100, task, new Uint8Array(2 ** 18)))).toBe(4);
  sizes.observe(task, 0.001, new Uint8Array(2 ** 24));
  expect(nextOf(sizes, waiting(100, task))).toBe(1);
});
