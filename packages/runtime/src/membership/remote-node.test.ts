import { Needs } from '@rekindle/core';
import { expect, test } from 'vitest';
import { RemoteNode } from './remote-node.js';

const RULES: any = {};
const REPORT: any = { id: 'a', name: 'a', attributes: {}, slots: 4, resources: { gpu: 1 } };

function scene() {
  const sent: any[] = [];
  const watch: any = { state: 'alive' };
  const link: any = { hasRoom: true, send: (message: unknown) => sent.push(message), reserveIn: () => link.hasRoom };
  const remote = new RemoteNode(REPORT, watch, (receive) => Object.assign(link, { receive }));
  const holder: any = { measured() {}, succeeded() {}, failed() {}, returned() {}, called: async () => 'saved' };
  let jobs = 0;
  function sendJob({ task = 't', rules = RULES, ahead = false, attempt = 1, needs, ...job }: any = {}) {
    const laned = needs && { lane: 'lane', needs };
    const ticket = remote.tickets.issue(holder, jobs++, attempt, { cost: 1, isQueued: false, laned });
    const usual = { encodedArg: 'arg', argBytes: 3, isolation: 0, steals: 0, rejections: 0 };
    remote.sendJob(ticket, { ...usual, ...job }, task, rules, ahead);
    return ticket;
  }
  const announce = (session?: object) => remote.announced({ node: REPORT, session } as any);
  const takeOver = (needsProof: boolean, decline = () => {}) =>
    remote.takeOver({ type: 'take-over', submission: 's' } as any, needsProof, decline);
  return { remote, sent, watch, link, sendJob, announce, takeOver };
}

test('jobs in a row share a message, also across tasks, until it is full', () => {
  const { sent, link, sendJob } = scene();
  for (const task of ['t', 't', 'u']) sendJob({ task });
  link.hasRoom = false;
  sendJob({ task: 'u' });
  expect(sent).toMatchObject([
    { ticket: 1, tasks: ['t', 'u'], sizes: [2, 1], indexes: [0, 1, 2] },
    { ticket: 4, tasks: ['u'], sizes: [1], indexes: [3] },
  ]);
});

test.each([
  ['rules', {}],
  ['ahead', true],
  ['attempt', 2],
  ['isolation', 1],
  ['steals', 1],
  ['rejections', 1],
  ['needs', Needs.of({ gpu: 1 })],
])('a job that differs in %s has a message of its own', (field, value) => {
  const { sent, sendJob } = scene();
  sendJob();
  sendJob({ [field]: value });
  expect(sent.map(({ indexes }) => indexes)).toEqual([[0], [1]]);
});

test('cancels in a row share a message, and no job overtakes one', () => {
  const { sent, sendJob } = scene();
  for (const ticket of [sendJob(), sendJob()]) ticket.withdraw();
  sendJob();
  expect(sent).toMatchObject([{ indexes: [0, 1] }, { type: 'cancel', tickets: [1, 2] }, { indexes: [2] }]);
});

test("what is free counts this origin's jobs, and other origins' as the node last told of them", () => {
  const { remote, sendJob, announce } = scene();
  const gpu = Needs.of({ gpu: 1 })!;
  sendJob();
  announce({ foreignJobs: 1 });
  expect([remote.freeSlots, remote.hasFree(gpu)]).toEqual([2, true]);
  announce({ foreignJobs: 1, foreignNeeds: { slots: 0.5, gpu: 1 } });
  announce();
  expect([remote.freeSlots, remote.hasFree(gpu)]).toEqual([1.5, false]);
});

test.each([
  ['a hand-back', { type: 'returned', tickets: [1] }, { stalled: true, refuses: false }],
  ['a rejection', { type: 'failed', ticket: 1, cause: 'rejected' }, { stalled: false, refuses: true }],
  ['a steal', { type: 'failed', ticket: 1, cause: 'rejected', thief: 'b' }, { stalled: false, refuses: false }],
])('what %s says of the node holds until it finishes a job', (_, message, expected) => {
  const { remote, link, sendJob } = scene();
  sendJob();
  sendJob();
  link.receive(message);
  expect(remote).toMatchObject(expected);
  link.receive({ type: 'done', tickets: [2], values: [0], ms: 1 });
  expect(remote).toMatchObject({ stalled: false, refuses: false });
});

test('a call is answered for a current attempt, and refused for one that was withdrawn', async () => {
  const { sent, link, sendJob } = scene();
  const [current, withdrawn] = [sendJob(), sendJob()];
  withdrawn.withdraw();
  for (const { id } of [current, withdrawn]) link.receive({ type: 'checkpoint', request: id, ticket: id });
  await new Promise(setImmediate);
  expect(sent.slice(2).sort((a, b) => a.request - b.request)).toEqual([
    { type: 'answer', request: 1, value: 'saved' },
    { type: 'answer', request: 2, error: expect.anything() },
  ]);
});

test('a takeover that needs proof outwaits suspicion, and gets the attempts', async () => {
  const { remote, link, takeOver } = scene();
  const answer = takeOver(true);
  remote.departed('suspected');
  expect(remote.isAwaited).toBe(true);
  link.receive({ type: 'attempts', submission: 's' });
  expect([await answer, remote.isAwaited]).toEqual([{ type: 'attempts', submission: 's' }, false]);
});

test('any other ends on suspicion, declines a late offer, and is not sent to a suspected node', async () => {
  const { remote, sent, watch, link, takeOver } = scene();
  let declined = 0;
  const answer = takeOver(false, () => declined++);
  watch.state = 'suspected';
  remote.departed('suspected');
  link.receive({ type: 'attempts', submission: 's' });
  expect([await answer, await takeOver(false), declined, sent.length]).toEqual([undefined, undefined, 1, 1]);
});
