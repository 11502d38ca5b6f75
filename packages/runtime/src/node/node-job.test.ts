import { expect, test } from 'vitest';
import { groupsOf } from './node-job.js';

test('jobs that are alike go to an executor as one group, whatever their tasks', () => {
  const rules = {};
  const [a, b, retried, sharing] = [{}, {}, { attempt: 2 }, { shared: { key: 7 } }].map((fields, at) => ({
    id: 'abcd'[at],
    rules,
    attempt: 1,
    ...fields,
  }));
  const jobs: any[] = [a, a, b, retried, sharing].map((task, index) => ({ task, index, arg: 10 * index }));
  expect(groupsOf(jobs)).toMatchObject([
    { taskIds: ['a', 'b'], sizes: [2, 1], attempt: 1, sharedKey: undefined, indexes: [0, 1, 2], args: [0, 10, 20] },
    { taskIds: ['c'], sizes: [1], attempt: 2, indexes: [3] },
    { taskIds: ['d'], sizes: [1], sharedKey: 7, indexes: [4] },
  ]);
});
