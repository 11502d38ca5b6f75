import { expect, test } from 'vitest';
import { BatchJobs } from './batch-jobs.js';

function batchOf(...stops: any[]) {
  const out: string[] = [];
  const jobs: any[] = stops.map((stop, index) => ({ index, stop }));
  const batch = new BatchJobs(jobs, {
    done: (done, values) => out.push(...done.map(({ index }, at) => `${index} gave ${values[at]}`)),
    failed: ({ index }, _, error) => out.push(`${index} threw ${error}`),
    stopped: ({ index }, { cause }) => out.push(`${index} ${cause}`),
  });
  const report = (from: number, values: string[], rest = {}) => {
    batch.report({ from, values, threw: undefined, ms: 1, end: undefined, ...rest });
    return out.splice(0).sort();
  };
  return { batch, out, report };
}

test('an outcome that comes twice is reported once', () => {
  const { report } = batchOf(undefined, undefined, undefined);
  expect(report(0, ['a', 'b'], { threw: [1] })).toEqual(['0 gave a', '1 threw b']);
  expect(report(0, ['a', 'b', 'c'], { threw: [1] })).toEqual(['2 gave c']);
});

test('a value beats a drain, unless its job was aborted, and never beats a timeout', () => {
  const drain = { cause: 'interrupted' };
  const { report } = batchOf({ cause: 'timeout' }, drain, drain);
  expect(report(0, ['a', 'b', 'c'], { end: 'aborted' })).toEqual(['0 timeout', '1 gave b', '2 interrupted']);
});

test('a job that has been reported is not taken back, and one that has been taken back is not reported', () => {
  const { batch, report } = batchOf(undefined, undefined);
  report(0, ['a']);
  expect(batch.takeFrom(0)).toMatchObject([{ index: 1 }]);
  expect(report(1, ['b'])).toEqual([]);
});

test('the outcome of a job that was reported as stopped is dropped', () => {
  const { batch, out, report } = batchOf(undefined, undefined);
  report(0, ['a']);
  batch.reportStopped(() => ({ cause: 'timeout', error: new Error() }));
  expect(out.splice(0)).toEqual(['1 timeout']);
  expect(report(1, ['b'])).toEqual([]);
});
