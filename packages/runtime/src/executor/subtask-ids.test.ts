import { expect, test } from 'vitest';
import { SubtaskIds } from './subtask-ids.js';

test("an id depends on the input's contents and not on the order of its keys, and equal calls are numbered", () => {
  const [first, second] = [new SubtaskIds('t/0'), new SubtaskIds('t/0')];
  const id = first.next('T', { a: 1, b: 2 });
  expect(second.next('U', { a: 1, b: 2 })).not.toBe(id);
  expect([second.next('T', { b: 2, a: 1 }), second.next('T', { a: 1, b: 2 })]).toEqual([id, `${id}-2`]);
});

test('ids stay short however deep subtasks nest', () => {
  let jobId = 't/0';
  for (let depth = 0; depth < 32; depth++) jobId = `${new SubtaskIds(jobId).next('T', depth)}/0`;
  expect(jobId.length).toBeLessThan(250);
});
