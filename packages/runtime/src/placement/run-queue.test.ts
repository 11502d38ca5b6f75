import { roundRobinBalancing } from '@rekindle/spi';
import { describe, expect, test } from 'vitest';
import { RemoteNode } from '../membership/remote-node.js';
import { Balancer } from './balancer.js';
import { Capacity } from './capacity.js';
import { SLOT_COST } from './job-cost.js';
import { Lanes } from './lanes.js';
import { RestingNodes } from './resting-nodes.js';
import { RunQueue } from './run-queue.js';
import { Scheduler } from './scheduler.js';
import { Topology } from './topology.js';

/** Runs on one-slot nodes A and B. `turn()` ends a turn of the event loop, and gives what was started or given back. */
function scene(spi: any = roundRobinBalancing()) {
  const out: string[] = [];
  const report = { attributes: {}, slots: 1, tasks: [{ name: 'T' }] };
  const [A, B] = ['A', 'B'].map(
    (id) => new RemoteNode({ ...report, id, name: id } as any, { state: 'alive' }, () => ({ send() {} }) as any),
  ) as [RemoteNode, RemoteNode];
  const roster = { version: 0, live: [A, B] };
  const clock = { now: () => 0, defer() {} };
  const capacity = new Capacity(
    new Topology({ name: 'T' }, { includes: () => true }, roster, console as any),
    new RestingNodes(clock),
  );
  let work: (() => void) | undefined;
  const scheduler = new Scheduler(clock, (callback) => {
    work = callback;
  });
  const queues: RunQueue[] = [];

  function newRun(name = 'job', cap = Number.POSITIVE_INFINITY) {
    const balancing = {
      balancer: { name: 'b', spi },
      capacity,
      lanes: new Lanes(capacity, 1),
      random: () => 0,
      loadOf: () => A.load,
    };
    const tickets: any[] = [];
    const run = {
      isOver: false,
      get isUnderCap() {
        return tickets.length < cap;
      },
      start(job: any, remote: RemoteNode, booking: any) {
        tickets.push(remote.tickets.issue({} as any, job.index, 1, booking));
        out.push(`${name} ${job.index} on ${remote.node.id}`);
      },
      handBack(job: any, node: any) {
        queue.policyReconsiders(job, node);
        out.push(`${name} ${job.index} back from ${node.id}`);
      },
      mappedNodeIsMissing: (job: any) => out.push(`${name} ${job.index} has no node`),
      refill() {},
      fail: (error: any) => out.push(error.code),
    };
    const queue = new RunQueue(run, capacity, new Balancer(balancing, { id: name, name }, 0), scheduler, 0);
    queues.push(queue);
    function add(index: number, chooser = 'balancer', remote?: RemoteNode, wasTurnedAway = false) {
      const job = { index, arg: index, argBytes: 8, needsNode: true, chooser, chosenNode: remote?.node, wasTurnedAway };
      queue.add(job as any);
      return job as any;
    }
    return { queue, add, finishOne: () => tickets.shift().withdraw() };
  }

  function turn() {
    for (const queue of queues) {
      queue.placeRerouted();
      queue.requestTurn();
    }
    scheduler.request();
    work?.();
    return out.splice(0);
  }
  function leave(remote: RemoteNode) {
    Object.assign(roster, { version: 1, live: roster.live.filter((other) => other !== remote) });
    for (const queue of queues) queue.reconsider();
  }
  return { A, B, newRun, turn, leave };
}

test('jobs wait on the origin until a node has room, and a cancelled one never starts', () => {
  const { newRun, turn } = scene();
  const { add, finishOne } = newRun();
  const jobs = [0, 1, 2, 3].map((index) => add(index));
  expect(turn()).toEqual(['job 0 on A', 'job 1 on B']);
  jobs[2].needsNode = false;
  finishOne();
  expect(turn()).toEqual(['job 3 on A']);
});

test('runs take turns', () => {
  const { newRun, turn } = scene();
  const [huge, small] = [newRun('huge'), newRun('small')];
  for (const index of [0, 1, 2]) huge.add(index);
  small.add(0);
  expect(turn()).toEqual(['huge 0 on A', 'small 0 on B']);
});

describe('the gate', () => {
  test('holds the balancer, map and backups to the cap, and lets a job that fails over keep its place', () => {
    const { A, B, newRun, turn } = scene();
    const { queue, add } = newRun('job', 1);
    const first = add(0);
    add(1, 'map', B);
    add(2);
    expect(turn()).toEqual(['job 0 on A']);
    queue.addBackup(first, [A.node]);
    add(3, 'policy', B);
    expect(turn()).toEqual(['job 3 on B']);
  });

  test('starts a backup only on an idle node that is not to be avoided', () => {
    const { A, B, newRun, turn } = scene();
    const { queue, add } = newRun();
    const job = add(0);
    turn();
    queue.addBackup(job, [B.node]);
    expect(turn()).toEqual([]);
    queue.addBackup(job, [A.node]);
    expect(turn()).toEqual(['job 0 on B']);
  });
});

describe('a job that a policy placed', () => {
  test('goes back to the policy, and never to the balancer, if its node leaves', () => {
    const { A, newRun, turn, leave } = scene();
    const { add } = newRun();
    add(0);
    add(1);
    turn();
    add(2, 'policy', A, true);
    expect(turn()).toEqual([]);
    leave(A);
    expect(turn()).toEqual(['job 2 back from A']);
  });

  test('goes back once for each idle node, and then waits for the busy one', () => {
    const { A, newRun, turn } = scene();
    const { queue, add, finishOne } = newRun();
    add(0);
    turn();
    const job = add(1, 'policy', A, true);
    expect(turn()).toEqual(['job 1 back from A']);
    queue.add(job);
    expect(turn()).toEqual([]);
    finishOne();
    expect(turn()).toEqual(['job 1 on A']);
  });
});

test.each([
  ['prefers an idle node', true, roundRobinBalancing()],
  ['would choose the busy node again', false, { pick: ({ nodes }: any) => nodes[0] }],
])('a waiting job whose balancer %s is wanted back: %s', (_, wanted, spi) => {
  const { A, B, newRun, turn } = scene(spi);
  const { queue, add } = newRun();
  const job = add(0);
  expect([turn(), queue.wantsBack(job, A.node, [B.node])]).toEqual([['job 0 on A'], wanted]);
});

test('tiny jobs that follow each other fill a node and no more, and each still goes where the balancer says', () => {
  const pick = ({ job, nodes }: any) => nodes[job.index % 1000 === 999 ? 1 : 0];
  const { A, newRun, turn } = scene({ pick });
  const { queue, add } = newRun();
  queue.capacity.cost.observe(0, 0);
  const indexes = Array.from({ length: SLOT_COST + 500 }, (_, index) => index);
  for (const index of indexes) add(index);
  const started = turn();
  expect(A.tickets.size).toBe(SLOT_COST);
  expect(started).toEqual(indexes.slice(0, SLOT_COST + 2).map((at) => `job ${at} on ${at % 1000 === 999 ? 'B' : 'A'}`));
});
