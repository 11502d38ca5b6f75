import { setup } from 'xstate';

/** In ms. */
export interface ExecutorChartContext {
  readonly loadTimeout: number;
  readonly teardownTimeout: number;
  /** How long the process may go on when it holds code that could not be stopped, or has said that it is dying. */
  readonly abortGrace: number;
}

export type ExecutorChartEvent = {
  readonly type:
    | 'LOADED'
    /** Replace it once its jobs have finished. */
    | 'RETIRE'
    /** It holds code that an abort did not stop. */
    | 'TAINT'
    /** The node waits for none of its jobs. */
    | 'IDLE'
    /** It has said that it is about to die. */
    | 'LAST_WORDS'
    /** It must end now, through a fault of its own. */
    | 'FAULT'
    | 'KILL'
    | 'EXITED';
};

/** An executor's life, as its node sees it. */
export const executorMachine = setup({
  types: { context: {} as ExecutorChartContext, input: {} as ExecutorChartContext, events: {} as ExecutorChartEvent },
  delays: {
    loadTimeout: ({ context }) => context.loadTimeout,
    teardownTimeout: ({ context }) => context.teardownTimeout,
    abortGrace: ({ context }) => context.abortGrace,
  },
}).createMachine({
  id: 'executor',
  context: ({ input }) => input,
  initial: 'loading',
  on: { KILL: '.killed', EXITED: '.exited' },
  states: {
    loading: {
      description: 'Loads the task module.',
      on: { LOADED: 'serving', RETIRE: 'killed', LAST_WORDS: 'crashing', FAULT: 'failed' },
      after: { loadTimeout: 'failed' },
    },
    serving: {
      description: 'Takes jobs.',
      on: { RETIRE: 'retiring', TAINT: 'tainted', LAST_WORDS: 'crashing', FAULT: 'failed' },
    },
    tainted: {
      description: 'Holds code that an abort did not stop. Takes jobs only while too many others are retiring.',
      on: { RETIRE: 'retiringTainted', IDLE: 'stoppingTainted', LAST_WORDS: 'crashing', FAULT: 'failed' },
    },
    retiring: {
      description: 'Takes no jobs, and lets those that it has finish.',
      on: { IDLE: 'stopping', TAINT: 'retiringTainted', LAST_WORDS: 'crashing', FAULT: 'failed' },
    },
    retiringTainted: {
      description: 'The same, beside code that an abort did not stop.',
      on: { IDLE: 'stoppingTainted', LAST_WORDS: 'crashing', FAULT: 'failed' },
    },
    stopping: {
      description: 'Runs `teardown()`, and exits.',
      after: { teardownTimeout: 'killed' },
    },
    stoppingTainted: {
      description: 'The same, with less time.',
      after: { abortGrace: 'killed' },
    },
    crashing: {
      description: 'Is exiting after an uncaught error or `process.exit`.',
      on: { FAULT: 'failed' },
      after: { teardownTimeout: 'failed' },
    },
    failed: { description: 'Is being killed for a fault of its own, which counts as a crash.' },
    killed: { description: 'Is being killed on purpose, so no job in it is charged with a crash.' },
    exited: { type: 'final' },
  },
});
