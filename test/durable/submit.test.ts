import { GridTaskDurable, GridTaskName, GridTaskVersion } from 'rekindle';
import { describe, expect, onTestFinished, test, vi } from 'vitest';
import { failureOf, testServer } from '../support/grids.js';
import { startProxy } from '../support/proxy.js';
import { journalled, newPlan, placeOn, quickGrid, sharedServer } from './harness.js';
import { lastingKeys } from './raw-store.js';
import { Numbers, upTo } from './tasks.js';

const newPlace = sharedServer();

class OtherTask extends Numbers {}

@GridTaskName('Numbers')
@GridTaskVersion(2)
class OtherVersion extends Numbers {}

/** A grid whose link to the server can be tampered with, and one whose link cannot. */
async function gridsWithProxy() {
  const server = await testServer();
  const proxy = await startProxy(server);
  onTestFinished(() => proxy.stop());
  const place = placeOn(server);
  const direct = await quickGrid(place, [Numbers]);
  const { grid: proxied } = await quickGrid({ ...place, servers: proxy.url }, []);
  return { place, proxy, proxied, ...direct };
}

describe('accepted', () => {
  test('resolves only once the store holds the task, which leaves nothing there but its result', async () => {
    const { place, proxy, proxied, addNode } = await gridsWithProxy();
    const { plan } = newPlan(3);
    proxy.partition();
    const task = proxied.submit(Numbers, plan, { id: 'a' });
    const accepted = vi.fn();
    void task.accepted.then(accepted);
    await addNode();
    expect(accepted).not.toHaveBeenCalled();
    proxy.heal();
    await task.accepted;
    expect(await task.result).toEqual(upTo(3));
    // A handle may read the end before the owner has removed the rest.
    await expect.poll(() => lastingKeys(place)).toEqual([]);
  });

  test('needs no node, and a node that comes later runs the task', async () => {
    const place = newPlace();
    const { grid, addNode } = await quickGrid(place, [Numbers], { topologyWait: 0 });
    const task = grid.submit(Numbers, newPlan(3).plan, { id: 'a', detach: true });
    await task.accepted;
    expect(await lastingKeys(place)).toEqual(['spec.a']);
    await addNode();
    expect(await task.result).toEqual(upTo(3));
  });

  test('only a durable task can be detached', async () => {
    @GridTaskDurable(false)
    class Ordinary extends Numbers {}
    const { grid } = await quickGrid(newPlace(), []);
    expect(() => grid.submit(Ordinary, newPlan(1).plan, { detach: true })).toThrow(/@GridTaskDurable/);
  });
});

describe('the same id again', () => {
  test('joins the task while it runs and after it has ended, and no job runs twice', async () => {
    const place = newPlace();
    const { grid, addNode } = await quickGrid(place, [Numbers]);
    const { grid: other } = await quickGrid(place, []);
    await addNode();
    const { plan, open, starts } = newPlan(4, 2);
    const id = 'report.2027 > *';
    const first = grid.submit(Numbers, plan, { id });
    await journalled(first, 2);
    const reordered = { holds: plan.holds, count: plan.count, trail: plan.trail };
    const joined = [grid.submit(Numbers, plan, { id }), other.submit(Numbers, reordered, { id })];
    await Promise.all(joined.map(({ accepted }) => accepted));
    open();
    for (const { result } of [first, ...joined]) expect(await result).toEqual(upTo(4));
    expect(await other.execute(Numbers, plan, { id })).toEqual(upTo(4));
    expect(starts()).toEqual([1, 1, 1, 1]);
  });

  test('joins when submitted many times at once, in one process and in several', async () => {
    const place = newPlace();
    const { grid, addNode } = await quickGrid(place, [Numbers]);
    await addNode();
    const { grid: other } = await quickGrid(place, []);
    const { plan, starts } = newPlan(3);
    const submitters = [grid, grid, grid, grid, grid, grid, other, other];
    const outputs = await Promise.all(submitters.map((each) => each.execute(Numbers, plan, { id: 'a' })));
    expect(outputs).toEqual(submitters.map(() => upTo(3)));
    expect(starts()).toEqual([1, 1, 1]);
  });

  test('is refused with another task, version or input, during the run and after it', async () => {
    const { grid, addNode } = await quickGrid(newPlace(), [Numbers]);
    await addNode();
    const { plan, open } = newPlan(2, 1);
    const first = grid.submit(Numbers, plan, { id: 'a' });
    async function expectConflicts() {
      for (const [taskClass, input, reason] of [
        [OtherTask, plan, 'the task "Numbers"'],
        [OtherVersion, plan, 'another version'],
        [Numbers, { ...plan, count: 3 }, 'another input'],
      ] as const) {
        const task = grid.submit(taskClass, input, { id: 'a' });
        const conflict = { code: 'TASK_ID_CONFLICT', message: expect.stringContaining(reason) };
        expect(await failureOf(task.accepted)).toMatchObject(conflict);
        expect(await failureOf(task.result)).toMatchObject(conflict);
      }
    }
    await first.accepted;
    await expectConflicts();
    open();
    expect(await first.result).toEqual(upTo(2));
    await expectConflicts();
  });

  test('is refused with another input when the first task comes and goes in the middle of the submission', async () => {
    const { place, proxy, proxied, grid, addNode } = await gridsWithProxy();
    await addNode();
    const { plan } = newPlan(2);
    proxy.drop = ({ kind, subject }) => kind === 'PUB' && subject.endsWith('.spec.a');
    const late = proxied.submit(Numbers, { ...plan, count: 5 }, { id: 'a' });
    await expect.poll(() => proxy.dropped).toBeGreaterThan(0);
    expect(await grid.execute(Numbers, plan, { id: 'a' })).toEqual(upTo(2));
    proxy.drop = undefined;
    expect((await failureOf(late.result)).code).toBe('TASK_ID_CONFLICT');
    await expect.poll(() => lastingKeys(place)).toEqual([]);
  });
});

test('a task that is cancelled at once stays cancelled, though its grid stops at once too', async () => {
  const place = newPlace();
  const { grid } = await quickGrid(place, []);
  grid.submit(Numbers, newPlan(1).plan, { id: 'a' }).cancel();
  await grid.stop();
  const { grid: later, addNode } = await quickGrid(place, [Numbers]);
  await addNode();
  expect((await failureOf((await later.attach('a')).result)).code).toBe('TASK_CANCELLED');
});
