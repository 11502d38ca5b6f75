import { expect, test } from 'vitest';
import { Scheduler } from './scheduler.js';

/** Runs place one job in a turn, on a node that has `room` for so many. */
function scene(room = 99, msPerTurn = 0) {
  const node = { room };
  const turns: string[] = [];
  const [atTurnEnd, deferred] = [[], []] as (() => void)[][];
  let now = 0;
  const clock = { now: () => now, defer: (step: () => void) => deferred.push(step) };
  const scheduler = new Scheduler(clock, (step) => atTurnEnd.push(step));
  function addRun(name: string, jobs: number, facts: object = {}) {
    const run: any = {
      capacity: {},
      priority: 0,
      wantsTurn: true,
      awaitedNodes: [node],
      isWaitingFor: () => node.room === 0,
      requestTurn: () => scheduler.enqueue(run),
      takeTurn() {
        if (node.room === 0) return 'blocked';
        node.room--;
        now += msPerTurn;
        turns.push(name);
        return --jobs > 0 ? 'more' : 'done';
      },
      ...facts,
    };
    scheduler.enqueue(run);
    return run;
  }
  /** Ends a turn of the event loop, and gives the names of the runs that placed jobs in it. */
  function work(moreRoom = 0) {
    node.room += moreRoom;
    scheduler.request();
    for (const step of atTurnEnd.splice(0)) step();
    return turns.splice(0).join('');
  }
  return { scheduler, turns, deferred, addRun, work };
}

test('task classes take turns, and so do the runs of one class', () => {
  const { addRun, work } = scene();
  const capacity = {};
  addRun('a', 2, { capacity });
  addRun('b', 2, { capacity });
  addRun('X', 3);
  expect(work()).toBe('aXbXaXb');
});

test('a run with a higher priority goes first', () => {
  const { addRun, work } = scene();
  addRun('a', 2);
  addRun('B', 2, { priority: 10 });
  expect(work()).toBe('BBaa');
});

test('a class that is shut out holds up no other', () => {
  const { addRun, work } = scene();
  const shutOut = addRun('a', 1, { isShutOut: true });
  addRun('b', 2);
  expect(work()).toBe('bb');
  shutOut.isShutOut = false;
  expect(work()).toBe('a');
});

test('new room goes to the blocked run that has waited longest and still wants it, before a newcomer', () => {
  const { addRun, work } = scene(0);
  const capacity = {};
  const [cancelled] = ['a', 'b', 'c'].map((name) => addRun(name, 1, { capacity }));
  expect(work()).toBe('');
  cancelled.wantsTurn = false;
  addRun('d', 1, { capacity });
  expect([work(1), work(1), work(1)]).toEqual(['b', 'c', 'd']);
});

test('runs take stock before jobs are placed', () => {
  const { scheduler, turns, addRun, work } = scene();
  addRun('a', 1);
  scheduler.review({ review: () => turns.push('review, ') });
  expect(work()).toBe('review, a');
});

test('slow turns give way to the event loop, and go on after it', () => {
  const { deferred, addRun, work } = scene(99, 3);
  addRun('a', 3);
  expect([work(), deferred.splice(0).length]).toEqual(['aa', 1]);
  expect([work(), deferred.length]).toEqual(['a', 0]);
});
