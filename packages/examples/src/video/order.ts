import type { Grid, InvokedTaskEvent, TaskOptions, TaskOutput } from 'rekindle';
import { assign, setup } from 'xstate';
import { type Film, RenderVideo } from './tasks.js';

interface Order {
  readonly film: Film;
  readonly chunksDone: number;
  /** The stage that each chunk last reported. */
  readonly stages: Readonly<Record<number, string>>;
  readonly delivery?: TaskOutput<typeof RenderVideo>;
  readonly error?: unknown;
}

const types: { input?: Film; context?: Order; events?: InvokedTaskEvent | { type: 'cancel' } } = {};

/** What stands behind the customer's progress bar and cancel button. */
export function orderMachine(grid: Grid, options?: TaskOptions) {
  return setup({ types, actors: { render: grid.actor(RenderVideo, options) } }).createMachine({
    id: 'order',
    context: ({ input }) => ({ film: input, chunksDone: 0, stages: {} }),
    initial: 'rendering',
    states: {
      rendering: {
        invoke: {
          src: 'render',
          input: ({ context }) => context.film,
          onDone: { target: 'delivered', actions: assign({ delivery: ({ event }) => event.output }) },
          onError: { target: 'failed', actions: assign({ error: ({ event }) => event.error }) },
        },
        on: {
          'task.progress': { actions: assign({ chunksDone: ({ event }) => event.progress.completed }) },
          'job.progress': {
            actions: assign({
              stages: ({ context, event }) => ({ ...context.stages, [event.index]: `${event.data}` }),
            }),
          },
          cancel: 'cancelled',
        },
      },
      delivered: { type: 'final' },
      cancelled: { type: 'final' },
      failed: { type: 'final' },
    },
  });
}
