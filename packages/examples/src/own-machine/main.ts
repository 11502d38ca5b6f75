import type { InvokedTaskEvent } from 'rekindle';
import { assertEvent, assign, createActor, log, setup, waitFor } from 'xstate';
import { exampleGrid } from '../example-grid.js';
import { CountPrimes } from './tasks.js';

const grid = await exampleGrid({ tasks: new URL('./tasks.ts', import.meta.url), nodes: 1, executors: 1 });
grid.on('task.failed', ({ error }) => console.log(`The grid says ${error.code}`));

const types: {
  context?: { jobsDone: number };
  events?: { type: 'count'; below: number } | { type: 'cancel' } | InvokedTaskEvent;
} = {};

const calculator = setup({ types, actors: { countPrimes: grid.actor(CountPrimes) } }).createMachine({
  context: { jobsDone: 0 },
  initial: 'idle',
  states: {
    idle: { on: { count: { target: 'counting', actions: assign({ jobsDone: 0 }) } } },
    counting: {
      invoke: {
        src: 'countPrimes',
        input: ({ event }) => {
          assertEvent(event, 'count');
          return event.below;
        },
        onDone: { target: 'idle', actions: log(({ event }) => `There are ${event.output} primes`) },
        onError: { target: 'idle', actions: log(({ event }) => event.error) },
      },
      on: {
        // The task sends its progress to the machine that invoked it.
        'task.progress': { actions: assign({ jobsDone: ({ event }) => event.progress.completed }) },
        // Leaving the state is all that it takes to cancel the task.
        cancel: 'idle',
      },
    },
  },
});

const actor = createActor(calculator).start();
actor.select(({ context }) => context.jobsDone).subscribe((jobs) => console.log(`  jobs done: ${jobs}`));

console.log('Counting the primes below a trillion, and thinking better of it');
actor.send({ type: 'count', below: 1e12 });
await waitFor(actor, (state) => state.context.jobsDone >= 3 || state.matches('idle'));
actor.send({ type: 'cancel' });

console.log('Counting the primes below a million');
actor.send({ type: 'count', below: 1e6 });
await waitFor(actor, (state) => state.matches('idle'));
await grid.stop();
