import { expect, test } from 'vitest';
import { RestingNodes } from './resting-nodes.js';

const nodes = [{ id: 'a' }, { id: 'b' }] as any[];
const [a, b] = nodes;

function scene() {
  const time = { now: 0 };
  const resting = new RestingNodes({ now: () => time.now });
  /** Gives the rests that these failures start. */
  const fail = (node: any, times = 1) =>
    Array.from({ length: times }, () => resting.failed(node, nodes)).filter(Boolean);
  return { time, resting, fail };
}

test('a node rests for a second after five failures in a row', () => {
  const { time, resting, fail } = scene();
  expect(fail(a, 4)).toEqual([]);
  resting.succeeded(a);
  expect([fail(a, 4), fail(a, 3), resting.isResting(a, nodes)]).toEqual([[], [1000], true]);
  time.now = 1000;
  expect([resting.isResting(a, nodes), resting.isFailing(a)]).toEqual([false, true]);
});

test('it rests again only if others succeed meanwhile, and then twice as long, up to 30 s', () => {
  const { time, resting, fail } = scene();
  fail(a, 5);
  time.now += 1000;
  expect(fail(a)).toEqual([]);
  const rests = Array.from({ length: 6 }, () => {
    time.now += 30_000;
    resting.succeeded(b);
    return fail(a);
  });
  expect(rests.flat()).toEqual([2000, 4000, 8000, 16_000, 30_000, 30_000]);
});

test('nobody rests when every node is failing, or when it is the last one', () => {
  const { resting, fail } = scene();
  fail(a, 5);
  expect(resting.isResting(a, [a])).toBe(false);
  expect([fail(b, 5), resting.isResting(a, nodes)]).toEqual([[], false]);
});

test('a node that has left is forgotten', () => {
  const { resting, fail } = scene();
  fail(a, 5);
  resting.failed(b, [b]);
  expect(resting.isFailing(a)).toBe(false);
});
