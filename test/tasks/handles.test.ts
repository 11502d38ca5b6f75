import { getEventListeners } from 'node:events';
import { GridError, type JobContext } from 'rekindle';
import { describe, expect, onTestFinished, test, vi } from 'vitest';
import { Actor, createActor, createMachine, toPromise, waitFor } from 'xstate';
import { failureOf } from '../support/grids.js';
import { inlineGrid, latch, raise, range, taskOf, untilAborted } from './inline.js';

async function sample() {
  const hanging = latch<JobContext>();
  const { Task, starts } = taskOf((x, job) => {
    if (x !== 'hang') return x === 'throw' ? raise(new Error('broken')) : x * 2;
    hanging.open(job);
    return untilAborted(job);
  });
  const jobAborts = async () => {
    const { signal } = await hanging.opened;
    await expect.poll(() => signal.aborted).toBe(true);
  };
  return { Task, starts, hanging: hanging.opened, jobAborts, grid: await inlineGrid(Task) };
}

describe('the handle from submit', () => {
  test('is an XState actor whose output is the result', async () => {
    const { grid, Task, starts } = await sample();
    const task = grid.submit(Task, [1, 2]);
    expect(task).toBeInstanceOf(Actor);
    expect(await Promise.all([toPromise(task), task.result])).toEqual(Array(2).fill([2, 4]));
    expect(task.getSnapshot()).toMatchObject({ status: 'done', value: 'done', output: [2, 4] });
    expect(await toPromise(task)).toEqual([2, 4]);
    expect(starts[0]!.taskId).toBe(task.id);
  });

  test('shows subscribers each state, and then completes', async () => {
    const { grid, Task } = await sample();
    const states = new Set<string>();
    const task = grid.submit(Task, [1, 2]);
    await new Promise<void>((complete) => task.subscribe({ next: ({ value }) => states.add(value), complete }));
    expect([...states].slice(-3)).toEqual(['running', 'reducing', 'done']);
  });

  test('lets waitFor follow its progress', async () => {
    const { grid, Task } = await sample();
    const task = grid.submit(Task, [1, 'hang']);
    const snapshot = await waitFor(task, ({ context }) => context.progress.completed === 1);
    expect(snapshot.matches('running')).toBe(true);
    expect(snapshot.context.progress).toEqual({ created: 2, completed: 1, dropped: 0, moves: 0, total: 2 });
    expect(task.job(1)?.getSnapshot().value).toBe('dispatched');
  });

  test('gives one error to result, toPromise, waitFor and subscribers', async () => {
    const { grid, Task } = await sample();
    const task = grid.submit(Task, ['throw']);
    task.subscribe(() => {});
    const errors = await Promise.all([
      failureOf(task.result),
      failureOf(toPromise(task)),
      failureOf(waitFor(task, () => false)),
      new Promise((error) => task.subscribe({ error })),
    ]);
    expect(new Set(errors).size).toBe(1);
    expect(errors[0]).toBeInstanceOf(GridError);
    expect(errors[0].code).toBe('JOB_FAILED');
    expect(await failureOf(toPromise(task))).toBe(errors[0]);
  });

  test.each<[string, (task: any) => void]>([
    ['cancel()', (task) => task.cancel()],
    ['stop()', (task) => task.stop()],
    ['a CANCEL event', (task) => task.send({ type: 'CANCEL' })],
  ])('cancels the task and aborts its jobs on %s', async (_, end) => {
    const { grid, Task, hanging, jobAborts, starts } = await sample();
    const task = grid.submit(Task, ['hang']);
    await hanging;
    end(task);
    expect((await failureOf(task.result)).code).toBe('TASK_CANCELLED');
    expect(task.getSnapshot().value).toBe('cancelled');
    await jobAborts();
    expect(await grid.execute(Task, [1, 2])).toEqual([2, 4]);
    expect(starts).toHaveLength(3);
  });

  test('keeps its result when it is cancelled after it has finished', async () => {
    const { grid, Task } = await sample();
    const task = grid.submit(Task, [1]);
    await task.result;
    task.cancel();
    expect(task.getSnapshot()).toMatchObject({ status: 'done', output: [2] });
  });
});

describe('run options', () => {
  test('timeout fails the task and aborts its jobs', async () => {
    const { grid, Task, starts } = await sample();
    const error = await failureOf(grid.execute(Task, ['hang'], { timeout: 100 }));
    expect(error).toMatchObject({ code: 'TASK_TIMEOUT', message: expect.stringContaining('within 100 ms') });
    await expect.poll(() => starts.map(({ signal }) => signal.aborted)).not.toContain(false);
  });

  test("a signal cancels the task, with the signal's reason as the cause", async () => {
    const { grid, Task, hanging, jobAborts } = await sample();
    const controller = new AbortController();
    const failure = failureOf(grid.execute(Task, ['hang'], { signal: controller.signal }));
    await hanging;
    controller.abort('enough');
    expect(await failure).toMatchObject({ code: 'TASK_CANCELLED', cause: 'enough' });
    await jobAborts();
  });

  test('a signal that has already aborted starts no job', async () => {
    const { grid, Task, starts } = await sample();
    expect((await failureOf(grid.execute(Task, [1], { signal: AbortSignal.abort() }))).code).toBe('TASK_CANCELLED');
    await grid.execute(Task, [2]);
    expect(starts).toHaveLength(1);
  });

  test('many tasks may share a signal, which gives no warning and cancels all that still run', async () => {
    const { grid, Task } = await sample();
    const warn = vi.spyOn(process, 'emitWarning');
    onTestFinished(() => warn.mockRestore());
    const controller = new AbortController();
    const run = (input: unknown[]) => grid.execute(Task, input, { signal: controller.signal });
    const finishing = run([]);
    const failures = range(50).map(() => failureOf(run(['hang'])));
    await finishing;
    expect(getEventListeners(controller.signal, 'abort')).toHaveLength(1);
    controller.abort();
    expect((await Promise.all(failures)).map(({ code }) => code)).toEqual(Array(50).fill('TASK_CANCELLED'));
    expect(warn).not.toHaveBeenCalled();
  });

  test('a finished task leaves no listener on its signal', async () => {
    const { grid, Task } = await sample();
    const { signal } = new AbortController();
    await grid.execute(Task, [1], { signal });
    expect(getEventListeners(signal, 'abort')).toEqual([]);
  });
});

describe('grid.actor', () => {
  function startParent(src: any, input: unknown[]) {
    const ending = { type: 'final', output: ({ event }: any) => event.output ?? event.error } as const;
    const machine = createMachine({
      initial: 'computing',
      output: ({ event }) => event.output,
      states: {
        computing: { invoke: { src, input, onDone: 'ended', onError: 'ended' }, on: { LEAVE: 'left' } },
        left: {},
        ended: ending,
      },
    });
    return createActor(machine).start();
  }

  test("gives the task's output to onDone and its error to onError", async () => {
    const { grid, Task } = await sample();
    const logic = grid.actor(Task);
    expect(await toPromise(startParent(logic, [1, 2]))).toEqual([2, 4]);
    expect(await toPromise(startParent(logic, ['throw']))).toMatchObject({ code: 'JOB_FAILED' });
  });

  test('takes the options of each run from a function of its input', async () => {
    const { grid, Task, starts } = await sample();
    const logic = grid.actor(Task, ([first]) => ({ id: `from-${first}`, partialResults: first === 1 }));
    expect(await toPromise(startParent(logic, [1, 'throw']))).toEqual([2]);
    expect(await toPromise(startParent(logic, [2, 'throw']))).toMatchObject({ code: 'JOB_FAILED' });
    expect(new Set(starts.map(({ taskId }) => taskId))).toEqual(new Set(['from-1', 'from-2']));
  });

  test.each<[string, (parent: any) => void]>([
    ['leaves the state', (parent) => parent.send({ type: 'LEAVE' })],
    ['is stopped', (parent) => parent.stop()],
  ])('cancels the task when the parent %s', async (_, end) => {
    const { grid, Task, hanging, jobAborts } = await sample();
    const failed = new Promise((resolve) => grid.on('task.failed', resolve));
    const parent = startParent(grid.actor(Task), ['hang']);
    await hanging;
    end(parent);
    expect(await failed).toMatchObject({ error: { code: 'TASK_CANCELLED' } });
    await jobAborts();
  });
});

describe('grid.stop', () => {
  test('ends running tasks, refuses new ones and may be called twice', async () => {
    const { grid, Task, hanging, jobAborts } = await sample();
    const failure = failureOf(grid.execute(Task, ['hang']));
    await hanging;
    await Promise.all([grid.stop(), grid.stop(), jobAborts()]);
    expect((await failure).code).toBe('TASK_CANCELLED');
    expect((await failureOf(grid.execute(Task, [1]))).code).toBe('GRID_STOPPED');
  });

  test('with wait, first lets its tasks finish', async () => {
    const { grid, Task } = await sample();
    const [output] = await Promise.all([grid.execute(Task, [1, 2, 3]), grid.stop({ wait: true })]);
    expect(output).toEqual([2, 4, 6]);
  });
});
