import { describe, expect, onTestFinished, test } from 'vitest';
import { compiled } from '../support/compiled.js';
import { failureOf, testCluster, testGrid } from '../support/grids.js';
import { newTrail } from '../support/trail.js';
import { Crasher, InlineChild, NamedChild, Sleeper, TenSteps } from './tasks.js';

const TASKS = await compiled('./tasks.ts', import.meta.url);

type Trail = ReturnType<typeof newTrail>;

const stepsOf = (trail: Trail, attempt: number) =>
  trail.marks('step').flatMap((step) => (step.attempt === attempt ? step.data.step : []));
const attemptsAt = (trail: Trail, event: string) => trail.marks(event).map(({ attempt }) => attempt);

/** Two node processes, and a way to get hold of the one whose job has reached `event`. */
async function twoNodes(failureDetectionTimeout = 5000) {
  const trail = newTrail(onTestFinished);
  const { grid, nodes } = await testCluster(TASKS, ['A', 'B'], { failureDetectionTimeout });
  const nodeAt = async (event: string) => nodes[(await trail.reached(1, event))[0]!.node]!;
  return { grid, trail, nodeAt };
}

describe('on JetStream, when its node is killed', () => {
  test('a job resumes at the step after its checkpoint, with the same id and a higher attempt', async () => {
    const { grid, trail, nodeAt } = await twoNodes();
    const task = grid.submit(TenSteps, trail.path);
    (await nodeAt('stalled')).kill();
    trail.open();
    expect(await task.result).toEqual([10]);
    expect([stepsOf(trail, 1), stepsOf(trail, 2)]).toEqual([
      [1, 2, 3, 4, 5, 6],
      [7, 8, 9, 10],
    ]);
    expect(new Set(trail.marks('step').map(({ data }) => data.id))).toEqual(new Set([`${task.id}/0`]));
  });

  test("a machine's 500 ms timer fires on the new node", async () => {
    const { grid, trail, nodeAt } = await twoNodes();
    const result = grid.execute(Sleeper, trail.path);
    const victim = await nodeAt('sleep');
    victim.kill();
    expect(await result).toEqual([victim.name === 'A' ? 'B' : 'A']);
    expect(attemptsAt(trail, 'fetch')).toEqual([1]);
  });

  test('a machine resumes inside its named child, and one with an inline child is told the fix', async () => {
    const { grid, trail, nodeAt } = await twoNodes();
    const error = await failureOf(grid.execute(InlineChild, trail.path));
    expect(error.message).toMatch(/child actor "helper".*Name the logic in setup\(\{ actors \}\)/);
    const result = grid.execute(NamedChild, trail.path);
    (await nodeAt('second')).kill();
    await trail.reached(2, 'second');
    trail.open();
    expect(await result).toEqual(['second on attempt 2']);
    expect(attemptsAt(trail, 'first')).toEqual([1]);
  });
});

test("a frozen node's job cannot overwrite its successor's checkpoint when it thaws", async () => {
  const { grid, trail, nodeAt } = await twoNodes(2000);
  const result = grid.execute(TenSteps, trail.path);
  const frozen = await nodeAt('stalled');
  frozen.freeze();
  await trail.reached(1, 'ended');
  // Its executor was never frozen, so the save of step 7 is waiting when the node thaws.
  trail.open('stall');
  await trail.reached(1, 'step', ({ attempt, data }) => attempt === 1 && data.step === 7);
  frozen.thaw();
  await trail.reached(1, 'refused');
  trail.open();
  expect(await result).toEqual([10]);
  expect(stepsOf(trail, 1)).toEqual([1, 2, 3, 4, 5, 6, 7]);
});

test("a crash at the very start of a state's work repeats that state, and not the one before", async () => {
  const trail = newTrail(onTestFinished);
  const grid = await testGrid({ tasks: TASKS, nodes: 2, executors: 1 });
  expect(await grid.execute(Crasher, trail.path)).toEqual([2]);
  expect([attemptsAt(trail, 'fetch'), attemptsAt(trail, 'render')]).toEqual([[1], [1, 2]]);
});
