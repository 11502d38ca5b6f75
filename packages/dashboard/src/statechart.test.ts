import { expect, test } from 'vitest';
import { and, createMachine, fromPromise } from 'xstate';
import { statechartOf } from './statechart.js';

test('events, guards, delays and invoked actors all become labelled transitions', () => {
  const { states, transitions } = statechartOf(
    createMachine({
      initial: 'idle',
      on: { STOP: '.over' },
      states: {
        idle: { on: { GO: 'asking', HURRY: 'asking' }, after: { 50: 'over' } },
        asking: { invoke: { id: 'oracle', src: fromPromise(async () => 1), onDone: 'judging' } },
        judging: { always: [{ guard: and(['sure', 'late']), target: 'over' }, { target: 'idle' }] },
        over: { type: 'final' },
      },
    }),
  );
  expect(states.map(({ name, kind, fromAnywhere }) => [name, kind, ...fromAnywhere].join())).toEqual([
    'idle,initial',
    'asking,plain',
    'judging,plain',
    'over,final,STOP',
  ]);
  expect(transitions.map(({ from, to, labels }) => `${from} > ${to}: ${labels}`)).toEqual([
    'idle > asking: GO,HURRY',
    'idle > over: after 50',
    'asking > judging: oracle done',
    'judging > over: [sure & late]',
    'judging > idle: [else]',
  ]);
});
