import { expect, test } from 'vitest';
import { OpenSubtasks } from './open-subtasks.js';

const [a, b, c] = [0, 0, 1].map((index, at) => ({ index, id: 'abc'[at]!, name: 'Sub' })) as [any, any, any];

test('each subtask is stored once, and is open until its job succeeds', () => {
  const subtasks = new OpenSubtasks([a]);
  for (const subtask of [a, b, c, b]) subtasks.add(subtask);
  expect([subtasks.takeUnstored(), subtasks.takeUnstored()]).toEqual([[b, c], undefined]);
  subtasks.jobSucceeded(0);
  expect(subtasks.all()).toEqual([c]);
});
