import { setup } from 'xstate';

/** In ms. */
export interface CoordinatorChartContext {
  readonly loadTimeout: number;
  readonly idleTimeout: number;
  readonly stopTimeout: number;
}

export type CoordinatorChartEvent = {
  readonly type:
    | 'LOADED'
    /** It has been given a task. */
    | 'BUSY'
    /** It has no task left. */
    | 'IDLE'
    /** Its thread has not answered for seconds. */
    | 'BLOCKED'
    | 'ANSWERED'
    /** It has said that it is about to die. */
    | 'LAST_WORDS'
    | 'RETIRE'
    | 'KILL'
    | 'EXITED';
};

/** A coordinator's life, as its node sees it. */
export const coordinatorMachine = setup({
  types: {
    context: {} as CoordinatorChartContext,
    input: {} as CoordinatorChartContext,
    events: {} as CoordinatorChartEvent,
  },
  delays: {
    loadTimeout: ({ context }) => context.loadTimeout,
    idleTimeout: ({ context }) => context.idleTimeout,
    stopTimeout: ({ context }) => context.stopTimeout,
  },
}).createMachine({
  id: 'coordinator',
  context: ({ input }) => input,
  initial: 'loading',
  on: { KILL: '.killed', EXITED: '.exited' },
  states: {
    loading: {
      description: 'Loads the task module and the config module.',
      on: { LOADED: 'serving', RETIRE: 'killed', LAST_WORDS: 'crashing' },
      after: { loadTimeout: 'failed' },
    },
    serving: {
      description: 'Runs subtasks and adopted tasks.',
      on: { IDLE: 'idle', BLOCKED: 'blocked', RETIRE: 'stopping', LAST_WORDS: 'crashing' },
    },
    idle: {
      description: 'Waits for another task.',
      on: { BUSY: 'serving', BLOCKED: 'killed', RETIRE: 'stopping', LAST_WORDS: 'crashing' },
      after: { idleTimeout: 'stopping' },
    },
    blocked: {
      description: 'Takes no tasks. The one whose code holds the thread stays, and the others move out.',
      on: { ANSWERED: 'serving', IDLE: 'killed', RETIRE: 'stopping', LAST_WORDS: 'crashing' },
    },
    stopping: {
      description: 'Leaves its durable tasks to other nodes, and exits.',
      after: { stopTimeout: 'killed' },
    },
    crashing: {
      description: 'Is exiting after an uncaught error or `process.exit`.',
      after: { stopTimeout: 'failed' },
    },
    failed: { description: 'Is being killed for a fault of its own, which counts as a crash.' },
    killed: { description: 'Is being killed on purpose, so no task in it is charged.' },
    exited: { type: 'final' },
  },
});
