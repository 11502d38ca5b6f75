import { expect, test } from 'vitest';
import type { Frame } from './frames.js';
import { Link } from './link.js';
import { SendWindow } from './send-window.js';

/** Links that each send a short message and then `bytes` over one shared wire, starting `staggerMs` apart. */
function transfer(bytesPerMs: number, roundTripMs: number, senders: number, bytes: number, staggerMs = 0) {
  const due: { at: number; run: () => void }[] = [];
  const schedule = (at: number, run: () => void) =>
    due.splice(due.findLastIndex((step) => step.at <= at) + 1, 0, { at, run });
  const outcome = { ms: 0, longestQueueMs: 0, delivered: 0 };
  let now = 0;
  let freeAt = 0;
  const newLink = (transmit: (frame: Frame) => void) =>
    new Link<Uint8Array>({
      from: 'abcdef012345',
      epoch: 1,
      now: () => now,
      chunkBytes: () => 16_000,
      transmit,
      deliver() {
        outcome.ms = now;
        outcome.delivered++;
      },
      atTurnEnd: (callback) => schedule(now, callback),
    });
  for (let index = 0; index < senders; index++) {
    const receiver = newLink((frame) => schedule(now + roundTripMs / 2, () => sender.receive(frame)));
    const sender: Link<Uint8Array> = newLink((frame) => {
      freeAt = Math.max(freeAt, now) + (frame.chunk.bytes.length + 100) / bytesPerMs;
      outcome.longestQueueMs = Math.max(outcome.longestQueueMs, freeAt - now);
      schedule(freeAt + roundTripMs / 2, () => receiver.receive(frame));
    });
    schedule(index * staggerMs, () => sender.send(new Uint8Array(1), 1));
    schedule(index * staggerMs + 1, () => sender.send(new Uint8Array(bytes), bytes));
  }
  for (let step = due.shift(); step; step = due.shift()) {
    now = step.at;
    step.run();
  }
  expect(outcome.delivered).toBe(2 * senders);
  return outcome;
}

const PATHS = [1, 5, 20, 100].flatMap((megabits) => [0, 20, 100, 300].map((roundTripMs) => [megabits, roundTripMs]));

test.each(PATHS)('at %d Mbit/s and %d ms, one sender fills the path and keeps its queue short', (megabits, delay) => {
  const rate = megabits * 125;
  const { ms, longestQueueMs } = transfer(rate, delay, 1, rate * 5000);
  expect(ms).toBeLessThan(1.3 * 5000);
  expect(longestQueueMs).toBeLessThan(1200);
});

test.each([
  [10, 0],
  [10, 700],
  [20, 0],
  [20, 200],
])('%d senders that start %d ms apart share 1 Mbit/s, and its queue', (senders, staggerMs) => {
  const { ms, longestQueueMs } = transfer(125, 100, senders, 500_000, staggerMs);
  expect(ms).toBeLessThan((1.15 * senders * 500_000) / 125);
  expect(longestQueueMs).toBeLessThan(4000);
});

test('a window that has lain unused starts small again', () => {
  const window = new SendWindow();
  const initial = window.bytes;
  window.delivered(initial, 0, 1);
  window.expire(1000);
  expect(window.bytes).toBeGreaterThan(initial);
  window.expire(10_000);
  expect(window.bytes).toBe(initial);
});
