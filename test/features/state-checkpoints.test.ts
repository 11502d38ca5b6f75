import { GridTask, JobFailoverError, type RunOptions } from 'rekindle';
import { expect, test } from 'vitest';
import { assign, createMachine, fromCallback, fromPromise, raise } from 'xstate';
import { realClock } from '../ports/fixtures.js';
import { mapCheckpoints } from '../spis/map-checkpoints.js';
import { networkedGrid } from '../spis/workbench.js';
import { latch, untilAborted } from '../tasks/inline.js';

/** Machines whose states do named pieces of work, and the story of which attempt did which. */
function workshop() {
  const story: string[] = [];
  let skipped = 0;
  const clock = { ...realClock, now: () => Date.now() + skipped };
  const actors = {
    work: fromPromise(async ({ input: { name, job, fails, takes = 0 } }: any) => {
      story.push(`${name}@${job.attempt}`);
      if (!fails || job.attempt > 1) return name;
      skipped += takes;
      throw new JobFailoverError(`${name} failed.`);
    }),
  };
  /** With `fails`, the first attempt moves the clock on by `takes`, without firing timers, and fails over. */
  const work = (name: string, onDone?: unknown, more: { fails?: boolean; takes?: number } = {}) => ({
    invoke: { src: 'work', input: ({ context }: any) => ({ name, job: context.job, ...more }), onDone },
  });
  const machine = (config: any, moreActors = {}) =>
    createMachine({ context: ({ input }: any) => input, ...config }, { actors: { ...actors, ...moreActors } });

  async function run(actor: any, options: RunOptions = { checkpointStates: true }, gridOptions = {}) {
    class Staged extends GridTask {
      split = () => [0];
      actor = actor;
    }
    const { grid } = await networkedGrid([Staged], ['A', 'B'], gridOptions, clock);
    const [output] = (await grid.execute(Staged as any, undefined, { timeout: 10_000, ...options })) as unknown[];
    return output;
  }
  return { story, work, machine, run, clock };
}

const HOUR = 3_600_000;
const FINAL = { type: 'final' };
const FAILS = { fails: true };

test.each([
  [true, ['fetch@1', 'render@1', 'render@2', 'upload@2']],
  [false, ['fetch@1', 'render@1', 'fetch@2', 'render@2', 'upload@2']],
])('with checkpointStates %s, a machine that fails in its second state does %j', async (checkpointStates, expected) => {
  const { story, work, machine, run } = workshop();
  const { spi, calls } = mapCheckpoints();
  const states = {
    fetch: work('fetch', 'render'),
    render: work('render', 'upload', FAILS),
    upload: work('upload', 'done'),
    done: FINAL,
  };
  await run(machine({ initial: 'fetch', states }), { checkpointStates }, { checkpointSpi: spi });
  expect(story).toEqual(expected);
  expect(calls.includes('save')).toBe(checkpointStates);
});

test("the context comes back with its types and the new attempt's job, and entry actions do not run again", async () => {
  const { work, machine, run } = workshop();
  let entries = 0;
  const remember = assign({ seen: ({ event }: any) => new Map([[event.output, 7n]]) });
  const actor = machine({
    initial: 'fetch',
    output: ({ context }: any) => [context.seen, context.job.attempt],
    states: {
      fetch: work('fetch', { target: 'render', actions: remember }),
      render: { entry: () => entries++, ...work('render', 'done', FAILS) },
      done: FINAL,
    },
  });
  expect([await run(actor), entries]).toEqual([[new Map([['fetch', 7n]]), 2], 1]);
});

test('a state that is entered again is saved each time round', async () => {
  const { story, machine, run } = workshop();
  const input = ({ context: { job, page = 1 } }: any) => ({ job, name: `page ${page}`, fails: page === 3 });
  const next = {
    target: 'paging',
    reenter: true,
    actions: assign({ page: ({ context }: any) => (context.page ?? 1) + 1 }),
  };
  const onDone = [{ guard: ({ context }: any) => context.page === 4, target: 'done' }, next];
  await run(
    machine({ initial: 'paging', states: { paging: { invoke: { src: 'work', input, onDone } }, done: FINAL } }),
  );
  expect(story).toEqual(['page 1@1', 'page 2@1', 'page 3@1', 'page 3@2', 'page 4@2']);
});

test('a nested state resumes at its leaf, and its history is kept', async () => {
  const { story, work, machine, run } = workshop();
  const resumed = [{ guard: ({ context }: any) => context.job.attempt > 1, target: '#done' }, '#aside'];
  const actor = machine({
    initial: 'main',
    states: {
      main: {
        initial: 'one',
        states: { one: work('one', 'two'), two: work('two', resumed), last: { type: 'history' } },
      },
      aside: { id: 'aside', initial: 'x', states: { x: work('x', 'y'), y: work('y', '#back', FAILS) } },
      back: { id: 'back', always: 'main.last' },
      done: { id: 'done', ...FINAL },
    },
  });
  await run(actor);
  expect(story).toEqual(['one@1', 'two@1', 'x@1', 'y@1', 'y@2', 'two@2']);
});

test('each region of a parallel state resumes where it was', async () => {
  const { story, work, machine, run } = workshop();
  const region = (states: object) => ({ initial: Object.keys(states)[0], states: { ...states, done: FINAL } });
  const audioIsDone = { guard: () => story.includes('mix@1'), target: 'encode' };
  const actor = machine({
    type: 'parallel',
    states: {
      audio: region({ record: work('record', 'mix'), mix: work('mix', 'done') }),
      video: region({
        wait: { after: { 20: [audioIsDone, { target: 'wait', reenter: true }] } },
        encode: work('encode', 'done', FAILS),
      }),
      captions: region({ write: { after: { 1: 'done' } } }),
    },
  });
  await run(actor);
  expect(story.filter((entry) => entry.endsWith('@2'))).toEqual(['encode@2']);
});

test('a timer is re-armed with the time that it had left', async () => {
  const { work, machine, run, clock } = workshop();
  const waiting = { ...work('wait', undefined, { fails: true, takes: HOUR - 300 }), after: { [HOUR]: 'done' } };
  const startedAt = clock.now();
  await run(machine({ initial: 'waiting', states: { waiting, done: FINAL } }));
  expect(clock.now() - startedAt).toBeGreaterThan(HOUR - 10);
});

test("overdue timers fire at once: a parent state's, a delayed event's and a child's, but not a cancelled one", async () => {
  const { story, work, machine, run } = workshop();
  const note = (name: string) => ({ actions: ({ context }: any) => story.push(`${name}@${context.job.attempt}`) });
  const child = machine({ initial: 'idle', states: { idle: { after: { [HOUR]: note('child') } } } });
  const outer = {
    invoke: { src: 'child', input: ({ context }: any) => context },
    after: { [HOUR]: note('outer') },
    initial: 'brief',
    states: {
      brief: { ...work('brief', 'inner'), after: { [HOUR]: note('cancelled') } },
      inner: work('inner', 'settling', { fails: true, takes: 2 * HOUR }),
      settling: { after: { 20: '#done' } },
    },
  };
  const ringing = { entry: raise({ type: 'RING' }, { delay: HOUR }), on: { RING: note('ring') } };
  await run(machine({ ...ringing, initial: 'outer', states: { outer, done: { id: 'done', ...FINAL } } }, { child }));
  expect(story.slice(0, 2)).toEqual(['brief@1', 'inner@1']);
  expect(story.slice(2).sort()).toEqual(['child@2', 'inner@2', 'outer@2', 'ring@2']);
});

test('an invoked machine resumes in its own state', async () => {
  const { story, work, machine, run } = workshop();
  const child = machine({
    initial: 'a',
    output: () => 'out',
    states: { a: work('a', 'b'), b: work('b', 'done', FAILS), done: FINAL },
  });
  const onDone = { target: 'done', actions: assign({ got: ({ event }: any) => event.output }) };
  const states = { busy: { invoke: { src: 'child', input: ({ context }: any) => context, onDone } }, done: FINAL };
  expect(await run(machine({ initial: 'busy', output: ({ context }: any) => context.got, states }, { child }))).toBe(
    'out',
  );
  expect(story).toEqual(['a@1', 'b@1', 'b@2']);
});

test('logic that is invoked inline starts again, and is cleaned up on both nodes', async () => {
  const { story, work, machine, run } = workshop();
  const src = fromCallback(({ input }: any) => {
    story.push(`listen@${input.attempt}`);
    return () => story.push(`unlisten@${input.attempt}`);
  });
  const invoke = { src, input: ({ context }: any) => context.job };
  await run(machine({ initial: 'a', invoke, states: { a: work('a', 'done', FAILS), done: FINAL } }));
  expect(story.filter((entry) => entry.includes('listen'))).toEqual([
    'listen@1',
    'unlisten@1',
    'listen@2',
    'unlisten@2',
  ]);
});

test('a context that cannot be stored fails the job with its path, before any work starts', async () => {
  const { story, work, machine, run } = workshop();
  const context = ({ input }: any) => ({ ...input, format: () => '' });
  await expect(run(machine({ context, initial: 'a', states: { a: work('a', 'done'), done: FINAL } }))).rejects.toThrow(
    /context\.format/,
  );
  expect(story).toEqual([]);
});

test('a machine whose backup has taken over its checkpoints goes on through its states, and can win', async () => {
  const { story, work, machine, run } = workshop();
  const backupStarted = latch();
  const race = fromPromise(async ({ input: job }: any) => {
    if (job.attempt === 1) return backupStarted.opened;
    backupStarted.open();
    return untilAborted(job);
  });
  const states = {
    slow: { invoke: { src: 'race', input: ({ context }: any) => context.job, onDone: 'render' } },
    render: work('render', 'upload'),
    upload: work('upload', 'done'),
    done: FINAL,
  };
  await run(machine({ initial: 'slow', states }, { race }), { checkpointStates: true, backupAfter: 50 });
  expect(story).toEqual(['render@1', 'upload@1']);
});
