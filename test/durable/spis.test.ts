import { alwaysFailover, attributeTopology, type JobContext, JobFailoverError, predicateTopology } from 'rekindle';
import { expect, test } from 'vitest';
import { failureOf } from '../support/grids.js';
import { mark } from '../support/trail.js';
import { newPlan, quickGrid, sharedServer } from './harness.js';
import { lastingKeys } from './raw-store.js';
import { Numbers, type Step } from './tasks.js';

const newPlace = sharedServer();

test("a detached task keeps its submitter's default topology, whichever node adopts it", async () => {
  const place = newPlace();
  const { grid: fleet } = await quickGrid(place, []);
  const addNode = (zone: string) =>
    fleet.addNode({ tasks: [Numbers], isolation: 'inline', name: zone, attributes: { zone } });
  await addNode('us');
  const { grid } = await quickGrid(place, [], { topologySpi: attributeTopology({ zone: 'eu' }) });
  const { plan, trail } = newPlan(6);
  const task = grid.submit(Numbers, plan, { id: 'task', detach: true });
  await task.accepted;
  await expect
    .poll(() => grid.status('task'))
    .toMatchObject({ state: 'waitingForNodes', waitsFor: expect.stringMatching(/topology/i) });
  await addNode('eu');
  await task.result;
  expect(trail.marks().map(({ node }) => node)).toEqual(Array(6).fill('eu'));
});

test("it keeps a built-in policy's settings", async () => {
  class Hopeless extends Numbers {
    override execute(step: Step, job: JobContext): never {
      mark(step.trail, job);
      throw new JobFailoverError('Not here.');
    }
  }
  const place = newPlace();
  const { addNode } = await quickGrid(place, [Hopeless]);
  await Promise.all([addNode(), addNode(), addNode(), addNode()]);
  const { grid } = await quickGrid(place, [], { failoverSpi: alwaysFailover({ maximumFailoverAttempts: 1 }) });
  const error = await failureOf(grid.execute(Hopeless, newPlan(1).plan, { detach: true }));
  expect(error).toMatchObject({ code: 'FAILOVER_REFUSED', attempts: [{ attempt: 1 }, { attempt: 2 }] });
});

test('an SPI that no node could find again is refused with the fix, and nothing is stored', async () => {
  const place = newPlace();
  await (await quickGrid(place, [])).grid.submit(Numbers, newPlan(1).plan, { id: 'other', detach: true }).accepted;
  const { grid } = await quickGrid(place, [], { topologySpi: predicateTopology(() => true) });
  expect(await failureOf(grid.execute(Numbers, newPlan(1).plan, { id: 'task' }))).toMatchObject({
    code: 'INVALID_OPTION',
    message: expect.stringMatching(/topologySpi.*@GridTaskSpis.*config module/),
  });
  await expect.poll(() => lastingKeys(place)).toEqual(['spec.other']);
});
