import { expect, test } from 'vitest';
import { Feed } from './feed.js';
import { JobSource } from './job-source.js';

function feedOf(items: unknown, options = {}, isMapped = false) {
  const out: string[] = [];
  const core: any = {
    ...{ settings: { options }, code: { folds: false }, reducer: {}, unfinished: 0, argBytes: 0 },
    endSplit: () => out.push('end'),
    expect() {},
  };
  const addJob = ({ index, arg }: any) => out.push(`job ${index}: ${arg}`) && core.unfinished++;
  const run = { core, unassigned: 0, readAhead: 1, backlog: 0, backlogBytes: 0, addJob, changed() {} };
  const feed = new Feed(run);
  feed.open(new JobSource(items, { taskName: 'T', source: 'split()' }, isMapped));
  function topUp() {
    feed.topUp();
    return out.splice(0);
  }
  return { run, topUp };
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

test.each([
  [[() => 1], false, /Job 0 of task "T": Cannot send arg/],
  [[{ arg: 1 }], true, /split\(\) gave job 0 no node/],
])('a bad item is refused by its index', (items, isMapped, message) => {
  expect(feedOf(items, {}, isMapped).topUp).toThrow(message);
});
