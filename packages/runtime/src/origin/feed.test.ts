import { expect, test } from 'vitest';
import { Feed } from './feed.js';

function feedOf(items: unknown, options = {}, placesItself = false) {
  const out: string[] = [];
  const core: any = {
    ...{
      settings: { name: 'T', options },
      code: { folds: false },
      reducer: {},
      created: 0,
      unfinished: 0,
      argBytes: 0,
    },
    addJob: (arg: unknown) => out.push(`job ${core.created++}: ${arg}`) && core.unfinished++,
    addFinishedJob: () => out.push(`finished ${core.created++}`),
    endSplit: () => out.push('end'),
    expect() {},
  };
  const run = { core, placesItself, unassigned: 0, readAhead: 1, backlog: 0, backlogBytes: 0 };
  const feed = new Feed(Object.assign(run, { honours: () => true, pulled() {}, changed() {} }), { source: 'split()' });
  feed.open(items);
  const topUp = () => {
    feed.topUp();
    return out.splice(0);
  };
  return { feed, run, out, topUp };
}

test('a job is pulled only when none is ready, and the end is seen by pulling', () => {
  const { run, topUp } = feedOf(['a']);
  expect(topUp()).toEqual(['job 0: a']);
  run.unassigned = 1;
  expect(topUp()).toEqual([]);
  run.unassigned = 0;
  expect([topUp(), topUp()]).toEqual([['end'], []]);
});

test('unfinished jobs and unread outcomes together fill the window', () => {
  const { run, topUp } = feedOf('abc', { window: 2 });
  topUp();
  run.backlog = 1;
  expect(topUp()).toEqual([]);
  run.backlog = 0;
  expect(topUp()).toEqual(['job 1: b']);
});

test('a replay makes jobs only of the unfinished items', async () => {
  const { feed, out } = feedOf('abcd');
  await feed.pullUpTo(3, (index) => index === 1, { defer: setImmediate });
  expect(out).toEqual(['finished 0', 'job 1: b', 'finished 2']);
});

test.each([
  [[() => 1], false, /Job 0 of task "T": Cannot send arg/],
  [[{ arg: 1 }], true, /split\(\) gave job 0 no node/],
])('a bad item is refused by its index', (items, placesItself, message) => {
  expect(feedOf(items, {}, placesItself).topUp).toThrow(message);
});
