import { expect, test } from 'vitest';
import { groupFailures } from './failure-report.js';

const failed = (errors: Error[]): any[] =>
  errors.map((error, index) => ({ index, error: { code: 'JOB_FAILED' }, attempts: [{ attempt: 1, error }] }));
const groupsOf = (errors: Error[]) => groupFailures(failed(errors)).map(({ jobs }) => jobs.map(({ index }) => index));

test.each([
  ['numbers', 'no row 7', 'no row 1200'],
  ['paths', 'cannot read /in/a.csv', 'cannot read /in/b.csv'],
  ['addresses', 'ann@example.test bounced', 'bo@example.test bounced'],
  ['quoted text', 'no user "ann b"', "no user 'bo'"],
])('messages that differ only in %s are one group, and the largest group comes first', (_, ...messages) => {
  expect(groupsOf(['another fault', ...messages].map((message) => new Error(message)))).toEqual([[1, 2], [0]]);
});

test.each([{ name: 'RangeError' }, { code: 'E_ROW' }, { status: 429 }])('%j makes another group', (difference) => {
  expect(groupsOf([new Error('refused'), Object.assign(new Error('refused'), difference)])).toEqual([[0], [1]]);
});

test('a job on which result() threw is grouped by that error', () => {
  const [job] = failed([new Error('from the job')]);
  job.error = { code: 'TASK_FAILED', cause: new Error('from result()') };
  expect(groupFailures([job])).toMatchObject([
    { error: { message: 'from result()' }, jobs: [{ attempts: [{ reason: 'Error: from the job' }] }] },
  ]);
});

test('every job is counted, and the thousand that are listed include the rare kinds', () => {
  const errors = [...Array(5000).fill(new Error('common')), ...Array(3).fill(new Error('rare'))];
  expect(groupFailures(failed(errors)).map(({ count, jobs }) => [count, jobs.length])).toEqual([
    [5000, 997],
    [3, 3],
  ]);
});
