import { GridTask, GridTaskDurable } from 'rekindle';
import { startTestGrid } from 'rekindle/testing';
import { expect, onTestFinished, test } from 'vitest';
import { failureOf } from '../support/grids.js';

test('a task that takes down every inline node that adopts it fails, and those adopted beside it do not', async () => {
  let killNode = (): Promise<unknown> => Promise.resolve();
  let deaths = 0;
  let isMended = false;

  @GridTaskDurable()
  class Fatal extends GridTask {
    async split() {
      await killNode();
      return new Promise<never>(() => {});
    }
    execute() {}
  }

  /** Journals nothing for as long as nodes keep dying. */
  @GridTaskDurable()
  class Innocent extends GridTask {
    split() {
      return isMended ? [1] : new Promise<never>(() => {});
    }
    execute(n: number) {
      return n;
    }
  }

  const grid = await startTestGrid({ tasks: [Fatal, Innocent], nodes: 1, concurrency: 8 });
  onTestFinished(() => grid.stop());
  const replaceNode = async () => {
    await grid.kill(grid.localNodes.at(-1));
    await grid.addNode();
  };
  const innocents = Array.from({ length: 8 }, () => grid.submit(Innocent, undefined, { detach: true }).result);
  await grid.clock.advance(1000);
  killNode = () => {
    deaths++;
    return replaceNode();
  };

  expect(
    await grid.clock.until(failureOf(grid.submit(Fatal, undefined, { id: 'fatal', detach: true }).result)),
  ).toMatchObject({
    code: 'TASK_FAILED',
    message: expect.stringContaining('20 owners in a row died while running task "Fatal"'),
  });
  expect(deaths).toBe(20);
  isMended = true;
  await replaceNode();
  expect(await grid.clock.until(Promise.all(innocents))).toEqual(innocents.map(() => [1]));
});
