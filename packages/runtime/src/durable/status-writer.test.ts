import { setImmediate as nextTurn } from 'node:timers/promises';
import { expect, test } from 'vitest';
import { SimulatedClock } from 'xstate';
import { StatusWriter } from './status-writer.js';

const completed = (count: number): any => ({ progress: { completed: count, dropped: 0 } });

/** `after(ms)` gives the counts of completed jobs that have been stored meanwhile. */
function scene() {
  const stored: number[] = [];
  const clock = new SimulatedClock();
  const peer: any = { world: { clock, subjects: { task: String } }, notify() {} };
  const store = async ({ progress }: any) => stored.push(progress.completed);
  const writer = new StatusWriter(peer, 't', store, { term: 1, subtasks: [], ...completed(0) });
  async function after(ms: number) {
    clock.increment(ms);
    await nextTurn();
    return stored.splice(0);
  }
  return { writer, after };
}

test('of the changes in 50 ms only the last is written, and nothing while there is none', async () => {
  const { writer, after } = scene();
  writer.update(completed(1));
  writer.update(completed(2));
  expect([await after(49), await after(1), await after(1000)]).toEqual([[], [2], []]);
});

test('a new task with nothing to show writes nothing if it ends within 250 ms', async () => {
  const { writer, after } = scene();
  writer.update({ state: 'running' });
  expect(await after(249)).toEqual([]);
  await writer.close();
  expect(await after(1000)).toEqual([]);
});

test('an owner that leaves writes its last status at once', async () => {
  const { writer, after } = scene();
  await writer.close(completed(3));
  expect(await after(0)).toEqual([3]);
});
