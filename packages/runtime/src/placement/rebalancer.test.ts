import { expect, test } from 'vitest';
import { Rebalancer, recallStuckJobs } from './rebalancer.js';

const [busy, idle, newcomer] = [{ id: 'busy' }, { id: 'idle' }, { id: 'newcomer' }] as any[];

test.each([
  ['only paced jobs that their runs want back', {}, 1, [[1, 2]]],
  ['nothing while no node is idle', {}, 0, []],
  ['nothing from a node on which no job waits', { report: { waiting: 0 } }, 1, []],
  ['only jobs with needs from a node with an idle slot', { hasIdleSlot: true }, 1, [[2]]],
])('a recall asks for %s', (_, facts, freeSlots, expected) => {
  const ticket = (id: number, booking: object, isWanted = true) => ({
    id,
    booking,
    holder: { wantsBack: () => isWanted },
  });
  const tickets = [ticket(1, {}), ticket(2, { laned: {} }), ticket(3, { isQueued: true }), ticket(4, {}, false)];
  const recalls: number[][] = [];
  const send = ({ tickets }: any) => recalls.push(tickets);
  recallStuckJobs([
    {
      node: busy,
      freeSlots: 0,
      report: { waiting: 4 },
      tickets: { all: () => tickets, lanedSlots: 1 },
      send,
      ...facts,
    },
    { node: idle, freeSlots, report: { waiting: 0 } },
  ] as any);
  expect(recalls).toEqual(expected);
});

test("a balancer's job leaves only for an idle node that it now chooses, and that choice is used once", () => {
  let node = idle;
  const rebalancer = new Rebalancer({ choose: () => ({ node }) as any });
  const job: any = { chooser: 'balancer' };
  expect(rebalancer.wantsBack(job, busy, [idle])).toBe(true);
  expect([rebalancer.takeRedirect(job), rebalancer.takeRedirect(job)]).toEqual([{ node: idle }, undefined]);
  rebalancer.wantsBack(job, busy, [idle]);
  node = busy;
  expect([rebalancer.wantsBack(job, busy, [idle]), rebalancer.takeRedirect(job)]).toEqual([false, undefined]);
});

test('a policy is asked again once for each idle node', () => {
  const rebalancer = new Rebalancer({} as any);
  const job: any = { chooser: 'policy' };
  expect(rebalancer.wantsBack(job, busy, [idle])).toBe(true);
  rebalancer.policyReconsiders(job, busy, [idle]);
  expect([[idle], [idle, newcomer]].map((nodes) => rebalancer.wantsBack(job, busy, nodes))).toEqual([false, true]);
});
