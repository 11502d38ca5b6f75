import { seal, sealThrown } from '@rekindle/protocol';
import { expect, test } from 'vitest';
import { AttemptListener } from './attempt-listener.js';

const node = { id: 'A', name: 'A', attributes: {} };
const ticket: any = { index: 0, number: 1, node };
const thrown: any = { cause: 'exception', error: sealThrown(new Error('Oops.')) };

/** `out` has what the job's chart, the journal and the queue were told, in order. */
function listenerOf({ chooser = 'balancer', everyNode = false, holdsCheckpoints = true } = {}) {
  const out: string[] = [];
  const job = {
    chooser,
    send: ({ type, cause, value, thief }: any) => out.push([type, cause, value, thief?.id].filter(Boolean).join(' ')),
    underWay: { isBarredFromCheckpoints: () => !holdsCheckpoints, claimCheckpoints: () => holdsCheckpoints },
  };
  const run: any = {
    everyNode,
    core: { job: () => job, fail: () => out.push('fail the task') },
    kind: { capacity: { cost: { doubt() {} } } },
    journal: { reported: (_: unknown, wasReturned: boolean) => out.push(wasReturned ? 'journal return' : 'journal') },
    queue: { policyReconsiders: () => out.push('ask the policy again') },
    checkpoints: { perform: async () => 'saved' },
  };
  const origin = { counters: { timed() {} }, nodeById: (id: string) => ({ ...node, id }) };
  return { out, listener: new AttemptListener(run, origin) };
}

test.each<[string, object, (listener: AttemptListener) => void, string[]]>([
  ['a value', {}, (listener) => listener.succeeded(ticket, seal([7], 'value')), ['journal', 'VALUE 7']],
  [
    'an unreadable value',
    {},
    (listener) => listener.succeeded(ticket, Uint8Array.of(0x92)),
    ['journal', 'fail the task'],
  ],
  ['an exception', {}, (listener) => listener.failed(ticket, thrown), ['journal', 'FAILURE exception']],
  [
    'an exception after a refused checkpoint',
    { holdsCheckpoints: false },
    (listener) => listener.failed(ticket, thrown),
    ['journal', 'FAILURE interrupted'],
  ],
  [
    'a theft',
    {},
    (listener) => listener.failed(ticket, { ...thrown, cause: 'rejected', thief: 'B' }),
    ['journal return', 'FAILURE rejected B'],
  ],
  ['a hand-back', {}, (listener) => listener.returned(ticket), ['journal return', 'RETURN']],
  [
    "a hand-back of a policy's job",
    { chooser: 'policy' },
    (listener) => listener.returned(ticket),
    ['journal return', 'ask the policy again', 'RETURN'],
  ],
  [
    "a hand-back of a broadcast's job",
    { everyNode: true },
    (listener) => listener.returned(ticket),
    ['journal return', 'FAILURE node-left'],
  ],
  ['the loss of the node', {}, (listener) => listener.lost(ticket), ['FAILURE node-left']],
  [
    'the loss of a node that it never reached',
    {},
    (listener) => listener.lost({ ...ticket, isUnsent: true }),
    ['journal return', 'RETURN'],
  ],
])('%s ends the attempt with one event', (_, scene, report, expected) => {
  const { out, listener } = listenerOf(scene);
  report(listener);
  expect(out).toEqual(expected);
});

test("only the attempt that holds a job's checkpoints may save one", async () => {
  const save: any = { type: 'checkpoint', action: 'save' };
  await expect(listenerOf().listener.called(ticket, save)).resolves.toBe('saved');
  await expect(listenerOf({ holdsCheckpoints: false }).listener.called(ticket, save)).rejects.toThrow(/checkpoint/i);
});
