import { setImmediate } from 'node:timers/promises';
import {
  alwaysFailover,
  type GridNode,
  GridTask,
  GridTaskDurable,
  GridTaskSpis,
  type JobContext,
  JobFailoverError,
  type JobFailure,
  type JobResult,
} from 'rekindle';
import { describe, expect, test } from 'vitest';
import { failureOf, testGrid } from '../support/grids.js';
import { mark } from '../support/trail.js';
import { halfDone, journalled, newPlan, QUICK, sharedServer } from './harness.js';
import { journalOf, lastingKeys } from './raw-store.js';
import { NeverMoved, Numbers, type Plan, type Step, stepsOf, takeStep, upTo } from './tasks.js';

const newPlace = sharedServer();

const CHANGES: [string, (steps: Step[]) => Step[], string][] = [
  ['changes a finished job', (steps) => steps.with(1, { ...steps[1]!, n: 99 }), 'different jobs'],
  ['changes an unfinished job', (steps) => steps.with(6, { ...steps[6]!, n: 99 }), 'different jobs'],
  ['changes their order', (steps) => steps.toReversed(), 'different jobs'],
  ['yields fewer', (steps) => steps.slice(0, 3), 'fewer jobs'],
  ['yields more', (steps) => [...steps, ...steps], 'more jobs'],
];

describe.each(['returns an array', 'yields within the window'])('a task whose split %s', (form) => {
  test.each(CHANGES)('finishes on its first jobs, shared data and fields, though its source %s', async (_, change) => {
    let owners = 0;
    class Listing extends Numbers {
      listed = 0;

      shared() {
        return ++owners;
      }

      override split(plan: Plan) {
        const steps = owners === 1 ? stepsOf(plan) : change(stepsOf(plan));
        this.listed = steps.length + owners;
        return form === 'returns an array' ? steps : steps.values();
      }

      override async execute(step: Step, job: JobContext) {
        return (await takeStep(step, job)) * (job.shared as number);
      }

      reduce(values: unknown[]) {
        return { values, listed: this.listed };
      }
    }
    const { replaceOwner } = await halfDone(newPlace(), Listing);
    expect(await replaceOwner()).toEqual({ values: upTo(8), listed: 9 });
  });
});

describe('code that does not repeat itself fails the task, with the explanation', () => {
  const notRepeatable = (how: string) => ({
    code: 'NOT_REPEATABLE',
    message: expect.stringMatching(new RegExp(`${how}.*must be repeatable`)),
  });

  test.each(CHANGES)('a split longer than the window that %s', async (_, change, how) => {
    let splits = 0;
    class Fickle extends Numbers {
      override *split(plan: Plan) {
        yield* ++splits === 1 ? stepsOf(plan) : change(stepsOf(plan));
      }
    }
    const { replaceOwner, grid, starts } = await halfDone(newPlace(), Fickle, { window: 6 });
    expect(await failureOf(replaceOwner())).toMatchObject(notRepeatable(how));
    splits = 0;
    expect(await (await grid.retry('task')).result).toEqual(upTo(8));
    expect(starts().slice(0, 4)).toEqual([1, 1, 1, 1]);
  });

  test('shared() that gives other data to such a split', async () => {
    let calls = 0;
    class Fickle extends Numbers {
      override *split(plan: Plan) {
        yield* stepsOf(plan);
      }

      shared() {
        return { calls: ++calls };
      }
    }
    const { replaceOwner } = await halfDone(newPlace(), Fickle, { window: 6 });
    expect(await failureOf(replaceOwner())).toMatchObject(notRepeatable('shared\\(\\) gave different data'));
  });

  test('result() that judges otherwise', async () => {
    let strict = false;
    class Fickle extends Numbers {
      override result({ index }: JobResult) {
        return strict && index === 2 ? 'SKIP' : undefined;
      }
    }
    const { replaceOwner } = await halfDone(newPlace(), Fickle);
    strict = true;
    expect(await failureOf(replaceOwner())).toMatchObject(notRepeatable('job 2 differently'));
  });
});

describe('a new owner carries on', () => {
  test('an async split', async () => {
    class Streamed extends Numbers {
      override async *split(plan: Plan) {
        for (const step of stepsOf(plan)) yield await setImmediate(step);
      }
    }
    const { replaceOwner, starts } = await halfDone(newPlace(), Streamed);
    expect(await replaceOwner()).toEqual(upTo(8));
    expect(starts().slice(0, 4)).toEqual([1, 1, 1, 1]);
  });

  test('a map, over the nodes that the first owner saw', async () => {
    const seen: string[][] = [];
    @GridTaskDurable()
    class Mapped extends GridTask {
      map(plan: Plan, nodes: GridNode[]) {
        seen.push(nodes.map(({ id }) => id));
        return stepsOf(plan).map((arg) => ({ arg, node: nodes[0]! }));
      }

      execute(step: Step, job: JobContext) {
        return takeStep(step, job);
      }
    }
    const { replaceOwner, owner, starts } = await halfDone(newPlace(), Mapped);
    expect(await replaceOwner()).toEqual(upTo(8));
    expect(seen).toEqual([[owner.id]]);
    expect(starts().slice(0, 4)).toEqual([1, 1, 1, 1]);
  });

  test("the fields and the received list of result(), up to its 'REDUCE'", async () => {
    class FirstFive extends Numbers {
      #judged = 0;

      override result(_: JobResult, received: readonly JobResult[] = []) {
        return ++this.#judged === 5 && received.length === 4 ? 'REDUCE' : 'WAIT';
      }
    }
    const { replaceOwner } = await halfDone(newPlace(), FirstFive);
    expect(await replaceOwner()).toEqual([1, 2, 3, 4, expect.any(Number)]);
  });

  test('partial results, with the failures of both owners', async () => {
    class Patchy extends Numbers {
      override async execute(step: Step, job: JobContext) {
        if ((await takeStep(step, job)) % 5 === 1) throw new RangeError(`No ${step.n}.`);
        return step.n;
      }

      reduce(values: unknown[], failures: readonly JobFailure[]) {
        return { values, failed: failures.map(({ arg }) => (arg as Step).n) };
      }
    }
    const { replaceOwner, task, starts } = await halfDone(newPlace(), Patchy, { completed: 3, partialResults: true });
    await expect.poll(() => task.progress.dropped).toBe(1);
    expect(await replaceOwner()).toEqual({ values: [2, 3, 4, 5, 7, 8], failed: [1, 6] });
    expect(task.failures).toMatchObject([
      { index: 0, error: { code: 'JOB_FAILED', cause: { message: 'No 1.' } }, attempts: [{ cause: 'exception' }] },
      { index: 5, error: { code: 'JOB_FAILED', cause: { message: 'No 6.' } }, attempts: [{ cause: 'exception' }] },
    ]);
    expect(starts()[0]).toBe(1);
  });

  test("a job's count of attempts, and so its allowance", async () => {
    @GridTaskSpis({ failoverSpi: alwaysFailover({ maximumFailoverAttempts: 1 }) })
    class Hopeless extends Numbers {
      override async execute(step: Step, job: JobContext) {
        if (step.hold === undefined) return step.n;
        await takeStep({ ...step, hold: job.attempt === 1 ? undefined : step.hold }, job);
        throw new JobFailoverError('Not here.');
      }
    }
    const place = newPlace();
    const { plan, trail, open } = newPlan(2, 1);
    const grid = await testGrid({ ...QUICK, ...place, tasks: [Hopeless], isolation: 'inline', nodes: 3 });
    const submitter = await testGrid({ ...QUICK, ...place });
    submitter.submit(Hopeless, plan, { id: 'task' });
    await trail.reached(2);
    await submitter.stop();
    open();
    const error = await failureOf((await grid.attach('task')).result);
    expect(error).toMatchObject({ code: 'FAILOVER_REFUSED', attempts: [{ attempt: 1 }, { attempt: 2 }] });
    expect(trail.marks().map(({ attempt }) => attempt)).toEqual([1, 2]);
  });

  test('the timeout, which counts from the submission', async () => {
    const { owner, addNode, open, task } = await halfDone(newPlace(), Numbers, { hold: 0, timeout: 1500 });
    const submitted = Date.now();
    await task.accepted;
    await owner.kill();
    await expect.poll(() => Date.now() - submitted).toBeGreaterThan(1500);
    open();
    await addNode();
    expect((await failureOf(task.result)).code).toBe('TASK_TIMEOUT');
  });

  test('checkpoints, which go when the task ends', async () => {
    class Resuming extends Numbers {
      override async execute(step: Step, job: JobContext) {
        const found = await job.loadCheckpoint('half');
        await job.saveCheckpoint('half', { of: step.n });
        await takeStep(step, job);
        return found;
      }
    }
    const place = newPlace();
    const { replaceOwner, trail } = await halfDone(place, Resuming, { count: 2, hold: 1 });
    await trail.reached(2);
    expect(await lastingKeys(place)).toContain('checkpoint.task.1.half');
    expect(await replaceOwner()).toEqual([undefined, { of: 2 }]);
    await expect.poll(() => lastingKeys(place)).toEqual([]);
  });
});

test('saving a checkpoint again and again does not grow the journal', async () => {
  class Diligent extends Numbers {
    override async execute(step: Step, job: JobContext) {
      for (const round of upTo(50)) await job.saveCheckpoint('round', round);
      mark(step.trail, job, 'saved');
      return takeStep(step, job);
    }
  }
  const place = newPlace();
  const { trail } = await halfDone(place, Diligent, { count: 1, hold: 0 });
  await trail.reached(1, 'saved');
  expect((await journalOf(place, 'task')).length).toBeLessThan(10);
});

test("under 'never' the loss of a node that is also the owner fails the task, and no job starts twice", async () => {
  const { replaceOwner, trail, starts } = await halfDone(newPlace(), NeverMoved);
  await trail.reached(8);
  expect(await failureOf(replaceOwner())).toMatchObject({
    code: 'FAILOVER_REFUSED',
    message: expect.stringContaining('"never"'),
  });
  expect(starts()).toEqual(Array(8).fill(1));
});

test.each([
  ["all its jobs under 'never'", NeverMoved, 8],
  [
    "an early 'REDUCE'",
    class extends Numbers {
      override result = () => 'REDUCE' as const;
    },
    1,
  ],
])('a task that loses its owner in reduce(), after %s, runs no job again', async (_, Base, count) => {
  let reductions = 0;
  class Slow extends Base {
    reduce(values: unknown[]) {
      return ++reductions === 1 ? new Promise(() => {}) : values.length;
    }
  }
  const { replaceOwner, starts } = await halfDone(newPlace(), Slow, { hold: 8, completed: count, window: 1 });
  const before = starts();
  expect(await replaceOwner()).toBe(count);
  expect(starts()).toEqual(before);
});

test('on the embedded grid a durable task survives the loss of the node that owns it', async () => {
  const grid = await testGrid({ ...QUICK, tasks: [Numbers], isolation: 'inline', nodes: 1 });
  const { plan, open, starts } = newPlan(6, 3);
  const task = grid.submit(Numbers, plan, { id: 'task', detach: true });
  await journalled(task, 3);
  await grid.localNodes[0]!.kill();
  await grid.addNode();
  open();
  expect(await task.result).toEqual(upTo(6));
  expect(await (await grid.attach('task')).result).toEqual(upTo(6));
  expect(starts().slice(0, 3)).toEqual([1, 1, 1]);
});
