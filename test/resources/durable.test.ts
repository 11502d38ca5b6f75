import { GridTask, GridTaskDurable, GridTaskOptions, type JobContext } from 'rekindle';
import { expect, test } from 'vitest';
import { newPlan, QUICK, sharedServer } from '../durable/harness.js';
import { Numbers, type Plan, type Step, upTo } from '../durable/tasks.js';
import { testGrid } from '../support/grids.js';

const newPlace = sharedServer();

@GridTaskOptions({ resources: { gpu: 1 } })
class OnGpu extends Numbers {}

@GridTaskOptions({ resources: ({ n }: Step) => ({ gpu: n === 2 ? 4 : 1 }) })
class OneLarge extends Numbers {}

@GridTaskDurable()
@GridTaskOptions({ resources: { memory: 100 } })
class Parent extends GridTask {
  split(plan: Plan) {
    return [plan];
  }
  execute(plan: Plan, job: JobContext) {
    return job.execute(Numbers, plan, { resources: { memory: 100 } });
  }
}

async function durableGrid() {
  const grid = await testGrid({ ...QUICK, ...newPlace(), topologyWait: 0 });
  const tasks = [Numbers, OnGpu, OneLarge, Parent];
  const addNode = (resources = {}, concurrency = 8) =>
    grid.addNode({ tasks, isolation: 'inline', concurrency, resources });
  return { grid, addNode };
}

test.each([
  ['its class', OnGpu, {}],
  ['its run', Numbers, { resources: { gpu: 1 } }],
])('the needs that %s gives hold through a change of owner', async (_, taskClass, options) => {
  const { grid, addNode } = await durableGrid();
  const { plan, trail, open, starts } = newPlan(6, 0);
  const owner = await addNode();
  const task = grid.submit(taskClass, plan, { ...options, id: 'task', detach: true });
  await expect.poll(async () => (await grid.status('task').catch(() => undefined))?.waitsFor).toContain('1 gpu');
  const worker = await addNode({ gpu: 2 });
  await trail.reached(2);
  await owner.kill();
  await expect.poll(async () => (await grid.admin.task('task')).jobStates.dispatched).toBe(2);
  expect([worker.report().resourcesInUse.gpu, worker.report().waiting, starts()]).toEqual([2, 0, [1, 1, 0, 0, 0, 0]]);
  open();
  expect([await task.result, starts()]).toEqual([upTo(6), Array(6).fill(1)]);
});

test('a job that no node can fit waits without limit and says why, and the others finish', async () => {
  const { grid, addNode } = await durableGrid();
  const { plan } = newPlan(4);
  await addNode({ gpu: 1 });
  const task = grid.submit(OneLarge, plan, { id: 'task', detach: true });
  await task.accepted;
  await expect
    .poll(() => grid.status('task'))
    .toMatchObject({
      state: 'waitingForNodes',
      progress: { completed: 3 },
      waitsFor: expect.stringContaining('Job 1 needs 4 gpu, and the most that any node has is 1 gpu.'),
    });
  await addNode({ gpu: 4 });
  expect(await task.result).toEqual(upTo(4));
});

test("a waiting parent holds no slot, and lends its memory to its subtask's jobs one at a time", async () => {
  const { grid, addNode } = await durableGrid();
  const { plan, trail, open } = newPlan(3, 0);
  const node = await addNode({ memory: 100 }, 1);
  const result = grid.execute(Parent, plan);
  await trail.reached(1);
  expect(node.report().running).toBe(1);
  open();
  expect(await result).toEqual([upTo(3)]);
  expect(node.report()).toMatchObject({ running: 0, resourcesInUse: { memory: 0 } });
});
