import { defineTask, GridTask } from '@rekindle/core';
import { expect, test } from 'vitest';
import { UserCode } from './user-code.js';

function codeOf(methods: object, shortcut?: 'call') {
  class Sum extends GridTask {
    execute() {}
  }
  Object.assign(Sum.prototype, methods);
  return new UserCode(defineTask(Sum), 7, shortcut);
}

function broken(): never {
  throw new Error('Broken.');
}

test.each<[string, (code: UserCode) => unknown]>([
  ['split', (code) => code.jobs([])],
  ['shared', (code) => code.shared()],
  ['initial', (code) => code.initial()],
  ['fold', (code) => code.fold(0, 1)],
  ['isEnough', (code) => code.isEnough(0)],
  ['finish', (code) => code.output(0, [])],
])('an error names %s() and the task', async (method, call) => {
  const code = codeOf({ initial: () => 0, fold: () => 0, [method]: broken });
  await expect((async () => call(code))()).rejects.toThrow(`${method}() of task "Sum"`);
});

test('a method is called on the instance, and an asynchronous fold is refused', () => {
  const code = codeOf({
    initial(this: object, input: number) {
      return [this, input];
    },
    fold: async () => broken(),
  });
  expect(code.initial()).toEqual([code.instance, 7]);
  expect(() => code.fold(0, 1)).toThrow('fold() of task "Sum" returned a promise. Make it synchronous.');
});

test("call() has one job and its value, and uses neither the task's split nor its reduce", () => {
  const code = codeOf({ split: broken, reduce: broken }, 'call');
  expect([code.jobs([]).pullSync()?.arg, code.output([49], []), code.reduces]).toEqual([7, 49, false]);
});
