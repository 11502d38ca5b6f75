import { GridTask, GridTaskName, GridTaskOptions, type JobContext, type JobInput } from 'rekindle';
import { assign, createMachine, fromPromise, setup } from 'xstate';
import { gate, mark } from '../support/trail.js';

/* Tasks for tests that need real processes. Each one's input is a trail. */

abstract class OneJob extends GridTask {
  split(trail: string) {
    return [trail];
  }
}

/** The first attempt stalls after step 6. Later ones stall at the end, and then give the step that is stored. */
@GridTaskName('ten-steps')
export class TenSteps extends OneJob {
  async execute(trail: string, job: JobContext) {
    for (let step = ((await job.loadCheckpoint<number>('step')) ?? 0) + 1; step <= 10; step++) {
      mark(trail, job, 'step', { step, id: job.id });
      await job.saveCheckpoint('step', step).catch((error) => {
        mark(trail, job, 'refused');
        throw error;
      });
      if (step === 6) {
        mark(trail, job, 'stalled');
        await gate(trail, 'stall');
      }
    }
    mark(trail, job, 'ended');
    await gate(trail);
    return job.loadCheckpoint<number>('step');
  }
}

type Input = JobInput<string>;

/** Marks `event`, and then waits for a gate if it names one. */
const work = fromPromise(async ({ input }: { input: Input & { event: string; until?: string } }) => {
  mark(input.arg, input.job, input.event);
  if (input.until) await gate(input.arg, input.until, input.job.signal);
  return `${input.event} on attempt ${input.job.attempt}`;
});

const crashOnce = fromPromise(async ({ input: { arg, job } }: { input: Input }) => {
  mark(arg, job, 'render');
  if (job.attempt === 1) process.exit(3);
});

const machines = setup({
  types: { context: {} as Input & { said?: unknown }, input: {} as Input },
  actors: { work, crashOnce },
});
const working = (event: string, target: string) =>
  ({
    invoke: { src: 'work', input: ({ context }: { context: Input }) => ({ ...context, event }), onDone: target },
  }) as const;

@GridTaskOptions({ checkpointStates: true })
abstract class Checkpointed extends OneJob {}

/** Waits 500 ms in a state. The first attempt waits again and again, so that a test need not beat the timer. */
@GridTaskName('sleeper')
export class Sleeper extends Checkpointed {
  actor = machines.createMachine({
    context: ({ input }) => input,
    initial: 'fetching',
    output: ({ context }) => context.job.node.name,
    states: {
      fetching: working('fetch', 'sleeping'),
      sleeping: {
        invoke: { src: 'work', input: ({ context }) => ({ ...context, event: 'sleep' }) },
        after: {
          500: [
            { guard: ({ context }) => context.job.attempt > 1, target: 'done' },
            { target: 'sleeping', reenter: true },
          ],
        },
      },
      done: { type: 'final' },
    },
  });
}

@GridTaskName('crasher')
export class Crasher extends Checkpointed {
  actor = machines.createMachine({
    context: ({ input }) => input,
    initial: 'fetching',
    output: ({ context }) => context.job.attempt,
    states: {
      fetching: working('fetch', 'rendering'),
      rendering: { invoke: { src: 'crashOnce', input: ({ context }) => context, onDone: 'done' } },
      done: { type: 'final' },
    },
  });
}

const helper = machines.createMachine({
  context: ({ input }) => input,
  initial: 'first',
  output: ({ context }) => context.said,
  states: {
    first: working('first', 'second'),
    second: {
      invoke: {
        src: 'work',
        input: ({ context }) => ({ ...context, event: 'second', until: 'gate' }),
        onDone: { target: 'done', actions: assign({ said: ({ event }) => event.output }) },
      },
    },
    done: { type: 'final' },
  },
});

const parentOf = (child: unknown) =>
  createMachine(
    {
      context: ({ input, spawn }: any) => ({ child: spawn(child, { id: 'helper', input }) }),
      initial: 'waiting',
      output: ({ context }) => context.child.getSnapshot().output,
      states: { waiting: { on: { 'xstate.done.actor.helper': 'done' } }, done: { type: 'final' } },
    },
    { actors: { helper } },
  );

@GridTaskName('named-child')
export class NamedChild extends Checkpointed {
  actor = parentOf('helper');
}

@GridTaskName('inline-child')
export class InlineChild extends Checkpointed {
  actor = parentOf(helper.provide({}));
}

/** Each job gives the process that ran it, and how often that process has been set up. */
@GridTaskName('pooled')
export class Pooled extends GridTask {
  static setUps = 0;
  pool?: { lastUse?: [string, JobContext] };

  split({ trail, count }: { trail: string; count: number }) {
    return Array<string>(count).fill(trail);
  }
  async setup() {
    await new Promise(setImmediate);
    Pooled.setUps++;
    this.pool = {};
  }
  execute(trail: string, job: JobContext) {
    this.pool!.lastUse = [trail, job];
    return { pid: process.pid, setUps: Pooled.setUps };
  }
  async teardown() {
    await new Promise(setImmediate);
    mark(...this.pool!.lastUse!, 'teardown');
  }
}
