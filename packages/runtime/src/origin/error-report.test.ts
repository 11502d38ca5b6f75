import { expect, test } from 'vitest';
import { errorReportOf, framesOf } from './error-report.js';

test("only the user's own frames are kept", () => {
  const own = ['at readRow (/app/tasks.ts:3:9)', 'at async file:///app/main.js:1:1'];
  const others = [
    'at run (file:///elsewhere/node_modules/rekindle/dist/executor.js:5:5)',
    'at send (/app/node_modules/xstate/dist/xstate.js:5:5)',
    'at process.processTicksAndRejections (node:internal/process/task_queues:95:5)',
    'at Array.map (<anonymous>)',
  ];
  expect(framesOf({ stack: ['Error: at 12:30:00', own[0], ...others, own[1]].join('\n    ') })).toEqual(own);
});

test('a report is small, however long the stack and even if the error is its own cause', () => {
  const error = Object.assign(new Error('again'), { stack: `\n  at ${'f'.repeat(999)} (/app/a.js:1:1)`.repeat(99) });
  error.cause = error;
  const { frames, cause } = errorReportOf(error);
  expect(frames.map(({ length }) => length)).toEqual(Array(12).fill(300));
  expect(cause?.cause?.cause).toMatchObject({ message: 'again', cause: undefined });
});

test.each([
  ['an error with a number for a code', Object.assign(new RangeError('bad'), { code: 7 }), 'RangeError', '7'],
  ['a string', 'bad', 'Error', undefined],
  [
    'an error whose getter throws',
    Object.defineProperty(new RangeError('bad'), 'code', { get: () => JSON.parse('') }),
    'Error',
    undefined,
  ],
])('%s is reported', (_, thrown, name, code) => {
  expect(errorReportOf(thrown)).toMatchObject({ name, code, message: 'bad' });
});
