import {
  attributeTopology,
  GridTask,
  GridTaskDurable,
  GridTaskSpis,
  type JobContext,
  JobFailoverError,
  type JobResult,
} from 'rekindle';
import { expect, test } from 'vitest';
import { failureOf } from '../support/grids.js';
import { mark } from '../support/trail.js';
import { newPlan, quickGrid, sharedServer } from './harness.js';
import { lastingKeys } from './raw-store.js';
import { Numbers, type Plan, type Step, stepsOf, takeStep, upTo } from './tasks.js';

const newPlace = sharedServer();

/** Not marked durable itself. */
class Chunks extends GridTask {
  split(plan: Plan) {
    return stepsOf(plan);
  }

  async execute(step: Step, job: JobContext) {
    mark(step.trail, job, 'id', job.id);
    return takeStep(step, job).catch((error) => {
      mark(step.trail, job, 'aborted');
      throw error;
    });
  }
}

class Plain extends GridTask {
  split(plan: Plan) {
    return [plan];
  }

  execute(plan: Plan, job: JobContext): Promise<unknown> {
    mark(plan.trail, job, 'parent');
    return job.execute(Chunks, plan);
  }
}

@GridTaskDurable()
class Pipeline extends Plain {}

test.each(['kill', 'stop'] as const)(
  "after a %s of the parent's node, a new attempt joins its subtask",
  async (how) => {
    const place = newPlace();
    const { grid, addNode } = await quickGrid(place, [Pipeline, Chunks]);
    const first = await addNode();
    await (await quickGrid(place, [Chunks])).addNode();
    const { plan, trail, open, starts } = newPlan(12, 6);
    const task = grid.submit(Pipeline, plan, { id: 'task' });
    await trail.reached(12);
    await expect
      .poll(() => grid.status('task'))
      .toMatchObject({ subtasks: [{ name: 'Chunks', state: 'running', progress: { completed: 6 } }] });
    const elsewhere = trail.marks().filter(({ node }) => node !== first.name);
    await first[how]();
    await addNode();
    await trail.reached(2, 'parent');
    open();
    expect(await task.result).toEqual([upTo(12)]);
    expect(
      starts().filter((count, index) => count > 1 && (index < 6 || elsewhere.some((one) => one.index === index))),
    ).toEqual([]);
    expect(new Set(trail.marks('id').map(({ data }) => data)).size).toBe(12);
    await expect.poll(() => lastingKeys(place)).toEqual([]);
  },
);

test("a new attempt gets a finished subtask's output, and retries a failed one", async () => {
  let isBroken = true;
  class Second extends Numbers {
    override async execute(step: Step, job: JobContext) {
      if ((await takeStep(step, job)) === 3 && isBroken) throw new RangeError('No third.');
      return step.n;
    }
  }
  @GridTaskDurable()
  class TwoStages extends GridTask {
    split(plans: Plan[]) {
      return [plans];
    }

    async execute([first, second]: Plan[], job: JobContext) {
      return [await job.execute(Chunks, first!), await job.execute(Second, second!, { maxConcurrentJobs: 1 })];
    }
  }
  const { grid, addNode } = await quickGrid(newPlace(), [TwoStages, Chunks, Second]);
  await addNode(1);
  const [first, second] = [newPlan(3), newPlan(4)];
  await failureOf(grid.execute(TwoStages, [first.plan, second.plan], { id: 'task' }));
  expect((await grid.status('task')).subtasks.map(({ state }) => state)).toEqual(['done', 'failed']);
  isBroken = false;
  expect(await (await grid.retry('task')).result).toEqual([[upTo(3), upTo(4)]]);
  expect([first.starts(), second.starts()]).toEqual([
    [1, 1, 1],
    [1, 1, 2, 1],
  ]);
});

test('after a bad result its subtasks run afresh', async () => {
  class Picky extends Pipeline {
    override result({ attempt }: JobResult) {
      return attempt === 1 ? 'FAILOVER' : 'WAIT';
    }
  }
  const { grid, addNode } = await quickGrid(newPlace(), [Picky, Chunks]);
  await Promise.all([addNode(), addNode()]);
  const { plan, starts } = newPlan(3);
  expect(await grid.execute(Picky, plan)).toEqual([upTo(3)]);
  expect(starts()).toEqual([2, 2, 2]);
});

test('a subtask that is marked durable is so under an ordinary parent, and only for that run of it', async () => {
  class Stumbling extends Plain {
    override async execute(plan: Plan, job: JobContext) {
      const output = await job.execute(Numbers, plan);
      if (job.attempt === 1) throw new JobFailoverError('Once more.');
      return output;
    }
  }
  const { grid, addNode } = await quickGrid(newPlace(), [Stumbling, Numbers]);
  await Promise.all([addNode(), addNode()]);
  const { plan, starts } = newPlan(3);
  for (const runs of [1, 2]) {
    expect(await grid.execute(Stumbling, plan, { id: 'task' })).toEqual([upTo(3)]);
    expect(starts()).toEqual([runs, runs, runs]);
  }
});

test('ids are the same on every attempt, in whatever order parallel calls are made', async () => {
  class Named extends GridTask {
    split(label: string) {
      return [label];
    }

    execute(label: string, job: JobContext) {
      return `${label} ${job.id}`;
    }
  }
  const seen: string[][] = [];
  class Shuffling extends GridTask {
    split() {
      return [0];
    }

    async execute(_: number, job: JobContext) {
      const labels = job.attempt === 1 ? ['a', 'b', 'a'] : ['b', 'a', 'a'];
      const calls = [...labels.map((label) => job.execute(Named, label)), job.execute(Named, 'c', { id: 'chosen' })];
      if (seen.push((await Promise.all(calls)).flat().sort()) === 1) throw new JobFailoverError('Once more.');
    }
  }
  const { grid, addNode } = await quickGrid(newPlace(), [Shuffling, Named]);
  await Promise.all([addNode(), addNode()]);
  await grid.execute(Shuffling);
  expect(seen[1]).toEqual(seen[0]);
  expect(new Set(seen[0]).size).toBe(4);
  expect(seen[0]).toContain('c chosen/0');
});

@GridTaskDurable()
class Top extends Plain {
  override execute(plan: Plan, job: JobContext) {
    return job.execute(Plain, plan);
  }
}

test.each(['cancel', 'timeout'])('a %s reaches the whole tree, whose waiting parents hold no slot', async (how) => {
  const { grid, addNode } = await quickGrid(newPlace(), [Top, Plain, Chunks]);
  await addNode(1);
  const { plan, trail, open } = newPlan(2, 0);
  const task = grid.submit(Top, plan, { id: 'task', timeout: how === 'timeout' ? 2500 : undefined });
  await trail.reached(1);
  if (how === 'cancel') task.cancel();
  await failureOf(task.result);
  await trail.reached(1, 'aborted');
  const [middle] = (await grid.status('task')).subtasks;
  await expect
    .poll(() => grid.status(middle!.id))
    .toMatchObject({ state: 'cancelled', subtasks: [{ state: 'cancelled' }] });
  open();
  expect(await (await grid.retry('task')).result).toEqual([[upTo(2)]]);
});

test("a parent that waits leaves room for its task's other jobs", async () => {
  @GridTaskSpis({ topologySpi: attributeTopology({ role: 'chunks' }) })
  class Elsewhere extends Chunks {}
  class Wide extends Pipeline {
    override split(plan: Plan) {
      return Array(10).fill(plan);
    }

    override execute(plan: Plan, job: JobContext) {
      mark(plan.trail, job, 'parent');
      return job.execute(Elsewhere, plan);
    }
  }
  const { grid, addNode } = await quickGrid(newPlace(), [Wide, Elsewhere]);
  await addNode(1);
  const { plan, trail } = newPlan(1);
  const result = grid.execute(Wide, plan);
  await trail.reached(10, 'parent');
  await grid.addNode({ tasks: [Elsewhere], isolation: 'inline', attributes: { role: 'chunks' } });
  expect(await result).toEqual(Array(10).fill([1]));
});
