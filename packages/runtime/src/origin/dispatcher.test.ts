import { expect, test } from 'vitest';
import { Tickets } from '../membership/tickets.js';
import { Dispatcher } from './dispatcher.js';

const BOOKING = { cost: 1, isQueued: false, laned: undefined };

function scene({ journal, standing }: any = {}) {
  const out: string[] = [];
  const job = (index: number) => ({
    underWay: { nextNumber: 1 },
    send: ({ type }: any) => out.push(`${type} ${index}`),
  });
  const core = { settings: { id: 't', name: 'Sum' }, job, grid: { standingOf: () => standing } };
  const run: any = { core, journal, rules: {}, balancer: { noteUsed() {} } };
  const listener: any = { lose: (index: number) => out.push(`lost ${index}`) };
  const dispatcher = new Dispatcher(run, { jobSent() {}, nodeRested() {} }, listener);
  function remoteOf(id: string): any {
    const node = { id, name: id, attributes: {} };
    const send = ({ type }: any) => out.push(`${type} to ${id}`);
    const sendJob = ({ index }: any) => send({ type: `job ${index}` });
    return { node, tickets: new Tickets(node, () => {}), send, sendJob };
  }
  const start = (index: number, remote: any) => dispatcher.start({ index } as any, remote, BOOKING, false);
  return { dispatcher, start, A: remoteOf('A'), B: remoteOf('B'), heard: () => out.splice(0) };
}

test('a node gets the shared data before its first job, and forgets it at the end', () => {
  const { dispatcher, start, A, heard } = scene();
  dispatcher.share('data');
  start(0, A);
  start(1, A);
  dispatcher.close();
  expect(heard()).toEqual([
    'shared to A',
    'job 0 to A',
    'DISPATCH 0',
    'job 1 to A',
    'DISPATCH 1',
    'forget-shared to A',
  ]);
});

test('a durable job is sent once the journal is ready, unless it has been withdrawn by then', () => {
  const sends: (() => void)[] = [];
  const journal = { isReadyFor: () => false, prepareFor: (_: unknown, send: () => void) => sends.push(send) };
  const { start, A, B, heard } = scene({ journal });
  start(0, A);
  start(1, B);
  expect(heard()).toEqual(['DISPATCH 0', 'DISPATCH 1']);
  A.tickets.all()[0].withdraw();
  for (const send of sends) send();
  expect(heard()).toEqual(['job 1 to B']);
});

test('a job that map put on a node which has left fails over, and on any other missing one is a mistake', () => {
  const left = scene({ standing: 'gone' });
  left.dispatcher.mappedNodeIsMissing({ index: 3 } as any, left.A.node);
  expect(left.heard()).toEqual(['lost 3']);
  const { dispatcher, A } = scene({ standing: 'unknown' });
  expect(() => dispatcher.mappedNodeIsMissing({ index: 3 } as any, A.node)).toThrow(
    'placed job 3 on "A", which may not',
  );
});
