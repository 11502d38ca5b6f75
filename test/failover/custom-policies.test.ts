import {
  alwaysFailover,
  backoffFailover,
  type FailoverInput,
  type Grid,
  type GridNode,
  type GridOptions,
  GridTaskName,
  GridTaskSpis,
  neverFailover,
} from 'rekindle';
import { describe, expect, test } from 'vitest';
import { createMachine, fromCallback, setup } from 'xstate';
import { failureOf } from '../support/grids.js';
import { inlineGrid, latch, named, raise, taskOf } from '../tasks/inline.js';
import { causesOf, localNode, moving, policyOf, recorded } from './scenes.js';

async function submitMoving(moves: number, failoverSpi: any, options: GridOptions = {}) {
  const { Task, starts } = taskOf(moving(moves));
  const grid = await inlineGrid(Task, { failoverSpi, ...options });
  return { grid, starts, task: grid.submit(Task, ['the argument']) };
}

const anotherNode = ({ topology, jobResult }: FailoverInput) => topology.find(({ id }) => id !== jobResult.node.id)!;

describe('a custom policy', () => {
  test('is given the task, the failed job, its attempts and the live nodes', async () => {
    const { asked, policy } = recorded(policyOf(anotherNode));
    const { grid, task, starts } = await submitMoving(2, policy);
    await task.result;
    expect(asked).toHaveLength(2);
    expect(asked[1]).toMatchObject({
      task: { id: task.id, name: 'Sample' },
      jobResult: { index: 0, arg: 'the argument', attempt: 2, node: starts[1]!.node, cause: 'exception' },
      attempts: starts.slice(0, 2).map(({ attempt, node }) => ({ attempt, node, error: { name: 'JobFailoverError' } })),
    });
    expect(new Set(asked[1]!.topology)).toEqual(new Set(grid.nodes()));
  });

  test('may pick the failed node, as often as it likes', async () => {
    const { task, starts } = await submitMoving(
      9,
      policyOf(({ jobResult }) => jobResult.node),
    );
    await task.result;
    expect(starts.map(({ node }) => node)).toEqual(Array(10).fill(starts[0]!.node));
  });

  test("gets the choice of the task's load balancer from getBalancedNode", async () => {
    const loadBalancingSpi = {
      pick: ({ nodes }: any) => nodes.toSorted((a: any, b: any) => a.name.localeCompare(b.name))[0],
    };
    const policy = policyOf(
      ({ getBalancedNode, topology }) =>
        getBalancedNode([]) ?? getBalancedNode(topology.filter(({ name }) => name > 'b')),
    );
    const { task } = await submitMoving(1, policy, { nodes: named('d', 'b', 'c', 'a'), loadBalancingSpi });
    expect(await task.result).toEqual(['c']);
  });

  test('may be a machine that backs off, which the job invokes as its child', async () => {
    const waiting = latch();
    const machine = setup({
      types: { input: {} as FailoverInput, context: {} as FailoverInput },
      delays: { backOff: ({ context }) => 50 * context.attempts.length },
    }).createMachine({
      context: ({ input }) => input,
      initial: 'waiting',
      states: { waiting: { entry: () => waiting.open(), after: { backOff: 'decided' } }, decided: { type: 'final' } },
      output: ({ context }) => anotherNode(context),
    });
    const { task, starts } = await submitMoving(2, machine);
    await waiting.opened;
    const waitingSince = performance.now();
    const job = task.job(0)!.getSnapshot();
    expect([job.value, job.children.policy?.getSnapshot().status]).toEqual(['failingOver', 'active']);
    await task.result;
    expect(performance.now() - waitingSince).toBeGreaterThan(100);
    expect(starts).toHaveLength(3);
  });

  test('is stopped when its task is cancelled', async () => {
    const [started, stopped] = [latch(), latch<string>()];
    const endless = fromCallback(() => {
      started.open();
      return () => stopped.open('stopped');
    });
    const { task } = await submitMoving(1, createMachine({ invoke: { src: endless } }));
    await started.opened;
    task.cancel();
    expect(await stopped.opened).toBe('stopped');
  });

  test('is asked again when the node that it names has just died', async () => {
    let dead: GridNode | undefined;
    const { asked, policy } = recorded(
      policyOf(async (input) => {
        if (dead) return anotherNode(input);
        dead = anotherNode(input);
        const left = new Promise((resolve) => grid.on('node.left', resolve));
        await Promise.all([localNode(grid, dead).kill(), left]);
        return dead;
      }),
    );
    const { task, grid, starts }: { grid: Grid; task: any; starts: any[] } = await submitMoving(1, policy, {
      nodes: 3,
    });
    expect(await task.result).toEqual([anotherNode(asked[1]!).name]);
    expect(asked[1]!.topology).not.toContainEqual(dead);
    expect(asked.map(causesOf)).toEqual([['exception'], ['exception']]);
    expect(starts).toHaveLength(2);
  });
});

test('backoffFailover retries on the only node, waiting longer each time', async () => {
  const startedAt = performance.now();
  const { task, starts } = await submitMoving(3, backoffFailover({ initialDelay: 20, jitter: 0 }), { nodes: 1 });
  await task.result;
  expect(performance.now() - startedAt).toBeGreaterThan(135);
  expect(starts).toHaveLength(4);
});

const finishing = { initial: 'done', states: { done: { type: 'final' } } } as const;
const bug = () => raise(new Error('policy bug'));

test.each<[string, unknown, RegExp]>([
  ['rejects', policyOf(bug), /threw: policy bug/],
  ['throws in an action', createMachine({ ...finishing, entry: bug }), /threw: policy bug/],
  ['throws as it builds its context', createMachine({ ...finishing, context: bug }), /threw: policy bug/],
  ['throws in its output', createMachine({ ...finishing, output: bug }), /threw: policy bug/],
  ['hangs', policyOf(() => new Promise(() => {})), /no answer within 300 ms.*policyTimeout/],
  ['outputs undefined', policyOf(() => {}), /gave no output.*or null to refuse/],
  ['is a machine with no output', createMachine(finishing), /needs output at its root/],
  ['names an unknown node', policyOf(() => ({ id: 'x', name: 'ghost' })), /unknown node, "ghost"/],
  ['outputs a name in place of a node', policyOf(() => 'node-1'), /"node-1".*must output a node from its topology/],
  ['outputs false', policyOf(() => false), /must output a node from its topology/],
])('a policy that %s fails the task, and the error names it', async (_, mine, message) => {
  const { task, starts } = await submitMoving(1, { mine }, { policyTimeout: 300 });
  const error = await failureOf(task.result);
  expect(error).toMatchObject({ code: 'POLICY_FAILED', message: expect.stringMatching(message) });
  expect(error.message).toMatch(/policy "mine"/);
  expect([causesOf(error), starts.length]).toEqual([['exception'], 1]);
});

describe('named policies', () => {
  const allowing = (maximumFailoverAttempts: number) => alwaysFailover({ maximumFailoverAttempts });
  const failing = (name: string, failoverSpi?: any) =>
    GridTaskName(name)(GridTaskSpis({ failoverSpi })(taskOf(moving(100)).Task));

  async function runsOf(tasks: any[], failoverSpi?: any) {
    const grid = await inlineGrid(tasks, { nodes: 7, failoverSpi });
    const errors = await Promise.all(tasks.map((task) => failureOf(grid.execute(task, [0]))));
    return errors.map(({ attempts }) => attempts?.length);
  }

  test('serve tasks side by side: the first by default, else by name, built-in name or logic', async () => {
    const selections = [undefined, 'patient', 'never', 'always', 'jobStealing', allowing(3)];
    const tasks = selections.map((selection, at) => failing(`task ${at}`, selection));
    expect(await runsOf(tasks, { standard: allowing(1), patient: allowing(2) })).toEqual([2, 3, 1, 6, 6, 4]);
  });

  test('may replace a built-in name', async () => {
    expect(await runsOf([failing('task', 'always')], { first: neverFailover(), always: allowing(2) })).toEqual([3]);
  });

  test('are inherited by a subclass, which may override them without changing its parent', async () => {
    const Parent = failing('parent', 'never');
    class Child extends Parent {}
    @GridTaskSpis({ failoverSpi: 'always' })
    class Rebel extends Parent {}
    @GridTaskSpis({ loadBalancingSpi: 'roundRobin' })
    class Balanced extends Parent {}
    expect(await runsOf([Parent, Child, Rebel, Balanced])).toEqual([1, 1, 6, 1]);
  });
});
