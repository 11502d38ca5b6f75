import { assign, sendTo, setup } from 'xstate';
import { directCalls } from '../charts/chart.js';
import { GridError } from '../errors.js';
import type { TaskProgress } from '../events.js';

/** What the task's chart may ask about the task. */
export interface TaskSituation {
  readonly name: string;
  /** In ms. With `Infinity` it waits without limit. */
  readonly topologyWait: number;
  readonly output: unknown;
  /** Why no node will do, and what to do about it. */
  explainNoNodes(): string;
  keepOutput(output: unknown): void;
}

export interface TaskChartContext {
  readonly task: () => TaskSituation;
  readonly progress: TaskProgress;
  readonly error?: GridError;
}

export type TaskChartEvent =
  | { readonly type: 'START' | 'NO_NODES' | 'NODES' | 'REDUCE' | 'xstate.throw' }
  | { readonly type: 'FINISH'; readonly output: unknown }
  | { readonly type: 'CANCEL'; readonly reason?: unknown; readonly error?: GridError }
  | { readonly type: 'TIMEOUT'; readonly ms: number }
  | { readonly type: 'FAIL'; readonly error: GridError }
  | { readonly type: 'PROGRESS'; readonly progress: TaskProgress };

export function taskCancelled(name: string, reason: unknown): GridError {
  return new GridError('TASK_CANCELLED', `Task "${name}" was cancelled.`, { cause: reason });
}

export function taskTimedOut(name: string, ms: number): GridError {
  return new GridError(
    'TASK_TIMEOUT',
    `Task "${name}" did not finish within ${ms} ms. Raise its timeout, or add nodes.`,
  );
}

const call = directCalls<TaskChartContext, TaskChartEvent, TaskSituation>(({ task }) => task());

const machineParts = setup({
  types: { context: {} as TaskChartContext, input: {} as TaskChartContext, events: {} as TaskChartEvent },
  guards: { waitIsLimited: ({ context }) => Number.isFinite(context.task().topologyWait) },
  actions: {
    keepOutput: call((task, { output }: Extract<TaskChartEvent, { type: 'FINISH' }>) => task.keepOutput(output)),
  },
  delays: {
    topologyWait: ({ context }) => (Number.isFinite(context.task().topologyWait) ? context.task().topologyWait : 0),
  },
});

/** Observers first see the state, then the actor errors, so that `toPromise` and `onError` work. */
const unsuccessful = machineParts.createStateConfig({
  entry: sendTo(({ self }) => self, { type: 'xstate.throw' }),
  on: {
    FINISH: {},
    FAIL: {},
    CANCEL: {},
    TIMEOUT: {},
    'xstate.throw': {
      actions: ({ context }) => {
        throw context.error;
      },
    },
  },
});

/** One run of a task. A virtual actor takes the path from `starting` to `done`. */
export const taskMachine = machineParts.createMachine({
  id: 'task',
  context: ({ input }) => input,
  initial: 'starting',
  output: ({ context }) => context.task().output,
  on: {
    PROGRESS: { actions: assign({ progress: ({ event }) => event.progress }) },
    FINISH: { target: '.done', actions: 'keepOutput' },
    FAIL: { target: '.failed', actions: assign({ error: ({ event }) => event.error }) },
    CANCEL: {
      target: '.cancelled',
      actions: assign({
        error: ({ context, event }) => event.error ?? taskCancelled(context.task().name, event.reason),
      }),
    },
    TIMEOUT: {
      target: '.failed',
      actions: assign({ error: ({ context, event }) => taskTimedOut(context.task().name, event.ms) }),
    },
  },
  states: {
    starting: {
      description: 'Prepares shared data. A durable task is stored, or replayed.',
      on: { START: 'running', NO_NODES: 'waitingForNodes', REDUCE: 'reducing' },
    },
    running: {
      description: 'Splits, places jobs and takes their results.',
      on: { NO_NODES: 'waitingForNodes', REDUCE: 'reducing' },
    },
    waitingForNodes: {
      description: 'Has work, and no node that may run it.',
      on: { NODES: 'running', REDUCE: 'reducing' },
      after: {
        topologyWait: {
          guard: 'waitIsLimited',
          target: 'failed',
          actions: assign({ error: ({ context }) => new GridError('NO_NODES', context.task().explainNoNodes()) }),
        },
      },
    },
    reducing: {
      description: 'Computes the output. Unfinished jobs are cancelled.',
    },
    done: { type: 'final' },
    failed: unsuccessful,
    cancelled: unsuccessful,
  },
});
