import { setTimeout } from 'node:timers/promises';
import { type GridEvent, GridTask, type TaskProgress } from 'rekindle';
import { describe, expect, test } from 'vitest';
import { assign, createActor, createMachine, type InspectionEvent, toPromise } from 'xstate';
import { inlineGrid, localNode, times, workbench } from '../spis/workbench.js';
import { failureOf } from '../support/grids.js';
import { range } from '../tasks/inline.js';
import { oneJob } from './one-job.js';

describe('progress', () => {
  async function reportsOf(count: number) {
    const task = oneJob((job) => {
      for (const step of range(count)) job.progress({ step });
    });
    const handle = (await inlineGrid([task], ['A'])).submit(task);
    const reports: any[] = [];
    handle.on('job.progress', (event) => reports.push(event));
    await handle.result;
    return reports;
  }

  test('from a job reaches the handle in order, before the result', async () => {
    const facts = { index: 0, attempt: 1, node: { name: 'A' }, taskName: 'one-job' };
    expect(await reportsOf(3)).toMatchObject(range(3).map((step) => ({ ...facts, data: { step } })));
  });

  test('in a flood is thinned, but the last report arrives', async () => {
    const reports = await reportsOf(10_000);
    expect(reports.length).toBeLessThan(5000);
    expect(reports.at(-1).data).toEqual({ step: 9999 });
  });

  test('of a task counts its jobs and moves, and never goes back', async () => {
    const { submit } = await workbench(['A', 'B']);
    const task = submit([{ failures: 1 }, ...times(4, { ms: 12 })]);
    const seen: TaskProgress[] = [];
    task.on('task.progress', ({ progress }) => seen.push(progress));
    await task.result;
    const completed = seen.map((progress) => progress.completed);
    expect(completed).toEqual(completed.toSorted());
    expect(seen[0]).toMatchObject({ completed: 0, total: 5 });
    expect([seen.at(-1), task.progress]).toEqual(
      times(2, { created: 5, completed: 5, dropped: 0, moves: 1, total: 5 }),
    );
  });

  test("is sent to a caller's machine that invokes the task", async () => {
    const task = oneJob((job) => job.progress('halfway'));
    const grid = await inlineGrid([task], ['A']);
    const caller = createMachine({
      context: { heard: undefined as unknown },
      initial: 'running',
      output: ({ context }) => context.heard,
      on: { 'job.progress': { actions: assign({ heard: ({ event }) => event.data }) } },
      states: { running: { invoke: { src: grid.actor(task), onDone: 'done' } }, done: { type: 'final' } },
    });
    expect(await toPromise(createActor(caller).start())).toBe('halfway');
  });
});

describe('results()', () => {
  test('gives each value once, as it arrives, while earlier jobs still run', async () => {
    const { submit, trail } = await workbench(['A', 'B']);
    const task = submit([{ on: 'A', gate: 'gate' }, { on: 'B' }, { on: 'B' }]);
    const streamed: unknown[] = [];
    for await (const result of task.results()) if (streamed.push(result) === 2) trail.open();
    expect(streamed).toEqual([
      { index: 1, value: 'B' },
      { index: 2, value: 'B' },
      { index: 0, value: 'A' },
    ]);
  });

  test("throws the task's error after the values that came before it", async () => {
    const { submit } = await workbench(['A']);
    const task = submit([{ on: 'A' }, { on: 'A', failures: 1, ms: 20 }]);
    await failureOf(task.result);
    const reader = task.results()[Symbol.asyncIterator]();
    expect((await reader.next()).value).toEqual({ index: 0, value: 'A' });
    expect((await failureOf(reader.next())).code).toBe('FAILOVER_REFUSED');
  });

  class Count extends GridTask {
    split = (count: number) => range(count);
    execute = (n: number) => n;
    initial = () => 0;
    fold = (count: number) => count + 1;
  }

  test('holds the task a window ahead of a slow reader, and lets it go when the reader leaves', async () => {
    const task = (await inlineGrid([Count], ['A'])).submit(Count, 1000, { window: 8 });
    let read = 0;
    for await (const _ of task.results()) {
      await setTimeout(5);
      expect(task.progress.created).toBeLessThanOrEqual(++read + 8);
      if (read === 10) break;
    }
    expect(await task.result).toBe(1000);
  });

  test('is refused to a second reader, and once fold has consumed a value', async () => {
    const grid = await inlineGrid([Count], ['A']);
    const [read, folded] = [grid.submit(Count, 3), grid.submit(Count, 3)];
    read.results();
    await folded.result;
    expect(() => read.results()).toThrow('already have a reader');
    expect(() => folded.results()).toThrow('Call results() once, right after submit()');
  });
});

describe('events', () => {
  test('tell the story of a job whose node dies, on the grid and on its own handle alone', async () => {
    const { grid, submit, run, trail } = await workbench(['A']);
    const [onGrid, onHandle]: [GridEvent[], GridEvent[]] = [[], []];
    grid.on('*', (event) => onGrid.push(event));
    const task = submit([{ firstGate: 'closed' }]);
    task.on('*', (event) => onHandle.push(event));
    await trail.reached(1);
    await grid.addNode({ name: 'B' });
    await localNode(grid, 'A').kill();
    await task.result;
    await run([{}]);

    const [A, B] = [{ name: 'A' }, { name: 'B' }];
    expect(onHandle.filter(({ type }) => type !== 'task.progress')).toMatchObject([
      { type: 'task.started', taskId: task.id, taskName: 'balanced' },
      { type: 'job.dispatched', index: 0, attempt: 1, node: A },
      { type: 'job.failed', attempt: 1, node: A, cause: 'node-left', error: { code: 'NODE_LEFT' } },
      { type: 'job.moved', attempt: 1, from: A, to: B, cause: 'node-left', policy: 'always', stolen: false },
      { type: 'job.dispatched', attempt: 2, node: B },
      { type: 'job.finished', attempt: 2, node: B },
      { type: 'task.finished' },
    ]);
    expect(onGrid.filter((event) => 'taskId' in event && event.taskId === task.id)).toEqual(onHandle);
    expect(onGrid.filter(({ type }) => type.startsWith('node.'))).toMatchObject([
      { type: 'node.joined', node: B },
      { type: 'node.left', node: A },
    ]);
  });

  test('stop at unsubscribe', async () => {
    const { grid, run } = await workbench(['A']);
    let heard = 0;
    const { unsubscribe } = grid.on('job.finished', () => ++heard === 2 && unsubscribe());
    await run(times(5, {}));
    expect(heard).toBe(2);
  });

  test("XState's inspect sees the task, its jobs and the policy", async () => {
    const states = new Map<string, unknown[]>();
    const inspect = (event: InspectionEvent) => {
      if (event.type !== '@xstate.snapshot') return;
      const { id } = event.actorRef as any;
      const { value, output } = event.snapshot as any;
      states.set(id, [...(states.get(id) ?? []), value ?? output?.name]);
    };
    const { run } = await workbench(['A', 'B'], { inspect });
    await run([{ on: 'A', failures: 1 }, { on: 'A' }], undefined, { id: 't' });
    const distinct = (id: string) => [...new Set(states.get(id))].filter(Boolean);
    expect(distinct('t')).toEqual(['starting', 'running', 'reducing', 'done']);
    expect(distinct('t/0')).toEqual(['pending', 'dispatched', 'failingOver', 'rerouted', 'done']);
    expect(distinct('t/1')).toEqual(['pending', 'dispatched', 'done']);
    expect(distinct('policy')).toEqual(['B']);
  });
});
