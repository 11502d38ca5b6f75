import { afterEach, beforeEach, expect, test, vi } from 'vitest';
import { limitTime, watchForOverdueJobs } from './run-timers.js';

beforeEach(() => void vi.useFakeTimers({ now: 0 }));
afterEach(() => void vi.useRealTimers());

const clock: any = globalThis;

function listener() {
  const heard: string[] = [];
  return { heard, send: ({ type }: any) => heard.push(`${type} at ${Date.now()}`) };
}

test.each([
  [0, 'TIMEOUT at 1000'],
  [700, 'TIMEOUT at 300'],
  [5000, 'TIMEOUT at 0'],
])('a task with 1000 ms, of which %d have passed, gets %s unless it has ended', (elapsed, expected) => {
  const [running, ended] = [listener(), listener()];
  limitTime(clock, { task: running } as any, 1000, elapsed);
  limitTime(clock, { task: ended } as any, 1000, elapsed)();
  vi.runAllTimers();
  expect([running.heard, ended.heard]).toEqual([[expected], []]);
});

test('an attempt is never overdue early, then is at each look, and the next starts afresh', () => {
  const job = { ...listener(), underWay: {} as any };
  const stop = watchForOverdueJobs(clock, { jobs: () => [job] } as any, 400);
  for (const [ms, attempt] of [[950], [700, {}], [500, {}]] as const) {
    job.underWay.current = attempt;
    vi.advanceTimersByTime(ms);
  }
  stop();
  expect([job.heard, vi.getTimerCount()]).toEqual([
    ['OVERDUE at 1400', 'OVERDUE at 1500', 'OVERDUE at 1600', 'OVERDUE at 2100'],
    0,
  ]);
});
