import { setImmediate as nextTurn } from 'node:timers/promises';
import { expect, test } from 'vitest';
import { deferred } from '../support/waiting.js';
import { finishRun } from './run-finish.js';

/** Finishes a run whose store answers only at `answer()`, which gives what has happened since. */
function finish({ durable = false, usesCheckpoints = false, output = (): unknown => 3 } = {}) {
  const out: string[] = [];
  const store = deferred();
  const ask = (what: string) => out.push(what) && store.promise;
  const task = { hasEnded: false, send: (event: any) => out.push(`${event.type} ${event.output}`) };
  const run: any = {
    core: { task, fail: (error: Error) => out.push(`fail: ${error.message}`) },
    code: { reduces: true, output: () => out.push('reduce') && output() },
    journal: durable ? { confirmOwnership: () => ask('store outcomes') } : undefined,
    usesCheckpoints,
    clearCheckpoints: () => ask('clear checkpoints'),
  };
  finishRun(run, [], []);
  async function answer() {
    store.resolve();
    await nextTurn();
    return out;
  }
  return { task, atOnce: out.splice(0), answer };
}

test('an ordinary run finishes at once, or when its checkpoints have been removed', async () => {
  expect(finish().atOnce).toEqual(['reduce', 'FINISH 3']);
  const { atOnce, answer } = finish({ usesCheckpoints: true });
  expect([atOnce, await answer()]).toEqual([['reduce', 'clear checkpoints'], ['FINISH 3']]);
});

test('a durable run stores its outcomes before it reduces, and keeps its checkpoints', async () => {
  const { atOnce, answer } = finish({ durable: true, usesCheckpoints: true });
  expect([atOnce, await answer()]).toEqual([['store outcomes'], ['reduce', 'FINISH 3']]);
});

test('a durable run that has ended meanwhile does not reduce', async () => {
  const { task, answer } = finish({ durable: true });
  task.hasEnded = true;
  expect(await answer()).toEqual([]);
});

test.each([false, true])('a reduce() that rejects fails the task (durable: %s)', async (durable) => {
  const { answer } = finish({ durable, output: () => Promise.reject(new Error('Oops.')) });
  expect((await answer()).at(-1)).toBe('fail: Oops.');
});
