import { getEventListeners } from 'node:events';
import { expect, test } from 'vitest';
import { TaskOutlet } from './task-outlet.js';

function scene() {
  const out: string[] = [];
  const actor: any = { name: 'Sum', send: ({ type }: any) => out.push(type) };
  const outlet = new TaskOutlet('t', actor, { wants: () => true, emit: ({ type }) => out.push(type) });
  return { outlet, actor, heard: () => out.splice(0) };
}

test('progress is reported when it has changed, and a real actor is told too', () => {
  const { outlet, actor, heard } = scene();
  const report = (completed: number) => outlet.reportProgress({ progress: { completed } as any });
  report(1);
  report(1);
  expect(heard()).toEqual(['task.progress']);
  actor.isLive = true;
  report(2);
  expect(heard()).toEqual(['PROGRESS', 'task.progress']);
});

test('a signal cancels the task, also if it has aborted already', () => {
  const { outlet, heard } = scene();
  const controller = new AbortController();
  outlet.cancelOn(controller.signal);
  expect(heard()).toEqual([]);
  controller.abort();
  outlet.cancelOn(controller.signal);
  expect(heard()).toEqual(['CANCEL', 'CANCEL']);
});

test("the end settles the result, and lets go of the caller's signal", async () => {
  const { outlet, actor, heard } = scene();
  const { signal } = new AbortController();
  outlet.cancelOn(signal);
  actor.error = new Error('Failed.');
  outlet.settle();
  await expect(outlet.result).rejects.toBe(actor.error);
  expect([heard(), getEventListeners(signal, 'abort')]).toEqual([['task.failed'], []]);
});
