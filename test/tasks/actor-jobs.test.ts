import { GridTask, JobFailoverError, type JobInput } from 'rekindle';
import { expect, test } from 'vitest';
import { createMachine, fromCallback, fromPromise, fromTransition, setup } from 'xstate';
import { failureOf } from '../support/grids.js';
import { inlineGrid, latch, raise } from './inline.js';

function actorTask(logic: any) {
  return class Acting extends GridTask {
    actor = logic;
    split(items: number[]) {
      return items;
    }
  };
}

async function run(logic: unknown, items: number[]) {
  const Task = actorTask(logic);
  return (await inlineGrid(Task)).execute(Task, items);
}

const invoking = (src: any) =>
  setup({ types: { input: {} as JobInput<number>, context: {} as JobInput<number> }, actors: { src } }).createMachine({
    context: ({ input }) => input,
    initial: 'pausing',
    output: ({ context }) => `${context.arg} in attempt ${context.job.attempt}`,
    states: {
      pausing: { after: { 1: 'working' } },
      working: { invoke: { src: 'src', input: ({ context }: any) => context, onDone: 'done' } },
      done: { type: 'final' },
    },
  });

test('promise logic is given the argument and the job, and its output is the value', async () => {
  const logic = fromPromise(async ({ input }: { input: JobInput<number> }) => [input.arg, input.job.index]);
  expect(await run(logic, [7, 8])).toEqual([
    [7, 0],
    [8, 1],
  ]);
});

test('a machine runs its timers and children to its final state', async () => {
  expect(await run(invoking(fromPromise(async () => {})), [1, 2])).toEqual(['1 in attempt 1', '2 in attempt 1']);
});

test('a parallel machine finishes when all of its regions have', async () => {
  const region = { initial: 'busy', states: { busy: { after: { 1: 'done' } }, done: { type: 'final' } } } as const;
  const machine = createMachine({ type: 'parallel', states: { left: region, right: region }, output: 'both' });
  expect(await run(machine, [1])).toEqual(['both']);
});

test("an error that a machine does not handle is the job's exception", async () => {
  const error = await failureOf(run(invoking(fromPromise(async () => raise(new TypeError('no such row')))), [1]));
  expect(error).toMatchObject({ code: 'JOB_FAILED', cause: { name: 'TypeError', message: 'no such row' } });
});

test('a machine asks to be moved by throwing JobFailoverError', async () => {
  const moveOnce = fromPromise(async ({ input }: any) => input.job.attempt > 1 || raise(new JobFailoverError('move')));
  expect(await run(invoking(moveOnce), [5])).toEqual(['5 in attempt 2']);
});

test("cancelling the task stops the machine's children", async () => {
  const [started, stopped] = [latch(), latch<string>()];
  const child = fromCallback(() => {
    started.open();
    return () => stopped.open('stopped');
  });
  const Task = actorTask(invoking(child));
  const task = (await inlineGrid(Task)).submit(Task, [1]);
  await started.opened;
  task.cancel();
  expect(await stopped.opened).toBe('stopped');
});

test.each([
  ['callback logic', fromCallback(() => {}), /can never finish. Use a machine with a final state, or fromPromise/],
  ['transition logic', fromTransition((state) => state, 0), /can never finish/],
  ['a machine with no final state', createMachine({ initial: 'idle', states: { idle: {} } }), /type 'final'/],
  [
    'a machine with output only on its final state',
    createMachine({ initial: 'done', states: { done: { type: 'final', output: 1 } } }),
    /output on the final state "done" but none at the machine's root.*Add output/,
  ],
  ['a plain function', async () => 1, /not XState logic. Use a machine or fromPromise/],
])('%s is refused, with the fix', async (_, logic, message) => {
  expect(await failureOf(run(logic, [1]))).toMatchObject({
    code: 'INVALID_TASK',
    message: expect.stringMatching(message),
  });
});
