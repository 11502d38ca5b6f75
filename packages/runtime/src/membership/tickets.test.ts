import { expect, test } from 'vitest';
import { Tickets } from './tickets.js';

function scene() {
  const heard: string[] = [];
  const tickets = new Tickets({ id: 'a', name: 'a', attributes: {} }, (type, id) => heard.push(`${type} ticket ${id}`));
  const note = (what: string) => (ticket: any) => heard.push(`job ${ticket.index} ${what}`);
  const ways = Object.fromEntries(['succeeded', 'failed', 'returned', 'lost'].map((way) => [way, note(way)]));
  const issue = (index: number, outwaitsSuspicion = false, isQueued = false) =>
    tickets.issue({ ...ways, outwaitsSuspicion, measured() {} } as any, index, 1, { cost: 10, isQueued });
  const done = (...ids: number[]) => {
    for (const ticket of ids) tickets.done({ type: 'done', ticket, values: [ticket], ms: 1 });
  };
  return { heard, tickets, issue, done };
}

test('an attempt ends once, whatever else comes back for it', () => {
  const { heard, tickets, issue, done } = scene();
  const [first, second] = [issue(0), issue(1)];
  second.withdraw();
  done(first.id, first.id, second.id);
  tickets.returned([first.id]);
  first.withdraw();
  expect(heard).toEqual(['cancel ticket 2', 'job 0 succeeded']);
});

test.each([
  ['drained', ['job 0 returned', 'job 1 returned']],
  ['suspected', ['cancel ticket 1', 'job 0 lost']],
  ['lost', ['cancel ticket 1', 'job 0 lost', 'cancel ticket 2', 'job 1 lost']],
] as const)('a node that is %s gives %j', (how, expected) => {
  const { heard, tickets, issue } = scene();
  issue(0);
  issue(1, true);
  tickets.nodeDeparted(how);
  expect(heard).toEqual(expected);
});

test('the room that attempts take is free again when they end', () => {
  const { tickets, issue, done } = scene();
  const ids = [issue(0), issue(1), issue(2, false, true)].map(({ id }) => id);
  expect(tickets).toMatchObject({ pacedJobs: 2, pacedCost: 20, queuedCost: 10 });
  done(...ids);
  expect(tickets).toMatchObject({ pacedJobs: 0, pacedCost: 0, queuedCost: 0 });
});

test('attempts that wait for subtasks take up no room, up to a limit', () => {
  const { tickets, issue, done } = scene();
  const ids = [issue(0), issue(1), issue(2)].map(({ id }) => id);
  for (const id of ids) tickets.suspend(id, true, 2);
  expect(tickets).toMatchObject({ plainJobs: 1, pacedJobs: 1 });
  tickets.suspend(ids[0]!, false, 2);
  expect(tickets).toMatchObject({ plainJobs: 2, pacedJobs: 2 });
  done(...ids);
  expect(tickets).toMatchObject({ plainJobs: 0, pacedJobs: 0, pacedCost: 0 });
});
