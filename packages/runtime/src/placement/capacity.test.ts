import { expect, test } from 'vitest';
import { Capacity } from './capacity.js';
import { SLOT_COST } from './job-cost.js';
import { RestingNodes } from './resting-nodes.js';
import { eligibleAmong } from './topology.js';

/** A node with two slots that holds `jobs` of this origin's, each of this `cost`. */
function remoteWith({
  id = 'a',
  jobs = 0,
  cost = SLOT_COST,
  queuedCost = 0,
  foreignSlots = 0,
  ...more
}: any = {}): any {
  return {
    node: { id },
    state: 'alive',
    report: { slots: 2 },
    tickets: { pacedJobs: jobs, plainJobs: jobs, pacedCost: jobs * cost, queuedCost, lanedSlots: 0 },
    foreignSlots,
    hasIdleSlot: jobs + foreignSlots < 2,
    ...more,
  };
}

const capacityOf = (...remotes: any[]) =>
  new Capacity({ current: eligibleAmong(remotes) }, new RestingNodes({ now: () => 0 }));

test.each([
  ['a free slot', { jobs: 1 }, 'room'],
  ['a long job in each slot', { jobs: 2 }, 'full'],
  ['tiny jobs in each slot', { jobs: 100, cost: 1 }, 'room ahead'],
  ['too many jobs, however tiny', { jobs: 8192, cost: 0 }, 'full'],
  ['tiny jobs, after a hand-back', { jobs: 2, cost: 1, stalled: true }, 'full'],
  ['tiny jobs, behind a busy link', { jobs: 2, cost: 1, link: { isBusy: true } }, 'full'],
  ['free slots, while it is doubted', { state: 'doubted' }, 'full'],
  ["other origins' jobs in each slot", { foreignSlots: 2 }, 'room'],
  ["other origins' jobs, and a waiting list that turns jobs away", { foreignSlots: 2, refuses: true }, 'full'],
])('a node with %s', (_, facts, expected) => {
  const remote = remoteWith(facts);
  const capacity = capacityOf(remote);
  const room = capacity.isAheadOn(remote) ? 'room ahead' : 'room';
  expect(capacity.isFull(undefined) ? 'full' : room).toBe(expected);
});

test('a failing node has no room while it rests, and otherwise none ahead', () => {
  const [free, busy, healthy] = [{ id: 'free' }, { id: 'busy', jobs: 2, cost: 1 }, { id: 'healthy' }].map(remoteWith);
  const withRoom = (...remotes: any[]) => {
    const capacity = capacityOf(...remotes);
    for (const { node } of Array(5).fill([free, busy]).flat()) capacity.resting.failed(node, capacity.eligible.nodes);
    return remotes.filter((remote) => capacity.hasRoomOn(remote)).map(({ node }) => node.id);
  };
  expect([withRoom(free, busy, healthy), withRoom(free, busy)]).toEqual([['healthy'], ['free']]);
});

test('a crowded node counts as free only when no other has room, and never as idle', () => {
  const [crowded, idle, full] = [{ id: 'crowded', foreignSlots: 2 }, { id: 'idle' }, { jobs: 2 }].map(remoteWith);
  const capacity = capacityOf(crowded, idle, full);
  expect(capacity.freeAmong([crowded, idle, full], undefined)).toEqual([{ id: 'idle' }]);
  expect(capacity.freeAmong([crowded, full], undefined)).toEqual([{ id: 'crowded' }]);
  expect(capacity.idle(undefined)).toEqual([idle]);
});

test.each([
  ['fits behind tiny jobs', { jobs: 2, cost: 1 }, 1, true],
  ['may be too long', { jobs: 2, cost: 1 }, SLOT_COST / 16, false],
  ['does not take a free slot', { jobs: 1, cost: 1 }, 1, false],
  ["does not wait behind other origins' jobs", { jobs: 2, cost: 1, foreignSlots: 1 }, 1, false],
])('a row of 32 jobs %s', (_, facts, cost, expected) => {
  expect(capacityOf().hasRoomForRow(remoteWith(facts), 32, cost)).toBe(expected);
});

test("a node's waiting list has a limit, and a node with no slots has that of one", () => {
  const fits = (slots: number, jobs: number) =>
    capacityOf().hasRoomInQueue(remoteWith({ report: { slots }, queuedCost: jobs * SLOT_COST }));
  expect([fits(0, 255), fits(0, 256), fits(2, 256)]).toEqual([true, false, true]);
  expect([fits(40, 1063), fits(40, 1064)]).toEqual([true, false]);
});
