import type { Clock } from '@rekindle/core';
import { expect, test } from 'vitest';
import { MemoryNetwork } from './network.js';

function setUp() {
  const deferred: (() => void)[] = [];
  const timers: [number, () => void][] = [];
  const clock: Clock = {
    now: () => 0,
    setTimeout: (callback, ms) => timers.push([ms, callback]),
    clearTimeout() {},
    defer: (callback) => void deferred.push(callback),
  };
  const network = new MemoryNetwork({ clock });
  const [a, b] = [network.connect('a'), network.connect('b')];
  const received: unknown[] = [];
  const events: string[] = [];
  b.subscribe('x', (data) => received.push(data[0]));
  for (const each of [a, b]) each.onEvent((event) => events.push(`${each.name} ${event.type}`));
  const turn = () => deferred.shift()?.();
  return { network, a, b, received, events, deferred, timers, turn };
}

test('a burst takes one turn, and what it causes takes the next', () => {
  const { a, b, received, deferred, turn } = setUp();
  b.subscribe('echo', (data) => b.publish('x', Buffer.from(data)));
  a.publish('echo', Uint8Array.of(3));
  for (const value of [1, 2]) a.publish('x', Uint8Array.of(value));
  expect(deferred).toHaveLength(1);
  turn();
  expect(received).toEqual([1, 2]);
  turn();
  expect(received).toEqual([1, 2, 3]);
});

test('a subscriber that throws loses nobody else a message', () => {
  const { a, b, received, turn } = setUp();
  b.subscribe('bad', () => {
    throw new Error('boom');
  });
  a.publish('bad', Uint8Array.of(0));
  a.publish('x', Uint8Array.of(1));
  expect(turn).toThrow('boom');
  turn();
  expect(received).toEqual([1]);
});

test('a route can duplicate and delay', () => {
  const { network, a, received, timers, turn } = setUp();
  network.route = (from, to, subject) => (`${from} ${to} ${subject}` === 'a b x' ? [0, 30] : []);
  a.publish('x', Uint8Array.of(1));
  turn();
  expect([received, timers.map(([ms]) => ms)]).toEqual([[1], [30]]);
  timers[0]![1]();
  expect(received).toEqual([1, 1]);
});

test('a dropped probe is silence, not a missing listener', () => {
  const { network, a, received, events, turn } = setUp();
  network.route = () => [];
  a.probe('x');
  turn();
  expect([received, events]).toEqual([[], []]);
});

test('a disconnected transport neither sends nor listens until it reconnects', () => {
  const { a, b, received, events, turn } = setUp();
  a.subscribe('y', (data) => received.push(data[0]));
  b.disconnect();
  b.publish('y', Uint8Array.of(1));
  a.probe('x');
  b.reconnect();
  a.publish('x', Uint8Array.of(2));
  turn();
  expect(received).toEqual([2]);
  expect(events).toEqual(['b disconnected', 'b reconnected', 'a no-listener']);
});
