import { expect, test } from 'vitest';
import { SendWindow } from './send-window.js';

const FRAME = 16 * 1024;

/** Senders that each push `bytes` through one shared wire, starting `staggerMs` apart. */
function transfer(bytesPerMs: number, roundTripMs: number, senders: number, bytes: number, staggerMs = 0) {
  const due: { at: number; run: (now: number) => void }[] = [];
  let freeAt = 0;
  let longestQueueMs = 0;
  for (let index = 0; index < senders; index++) {
    const window = new SendWindow();
    let left = bytes;
    let onWire = 0;
    const send = (now: number) => {
      for (; left > 0 && (onWire === 0 || onWire + FRAME <= window.bytes); left -= FRAME) {
        onWire += FRAME;
        const onWireThen = onWire;
        freeAt = Math.max(freeAt, now) + FRAME / bytesPerMs;
        longestQueueMs = Math.max(longestQueueMs, freeAt - now);
        due.push({
          at: freeAt + roundTripMs,
          run(then) {
            onWire -= FRAME;
            window.delivered(onWireThen, now, then);
            send(then);
          },
        });
      }
    };
    due.push({ at: index * staggerMs, run: send });
  }
  while (due.length > 0) {
    const [next] = due.sort((a, b) => a.at - b.at).splice(0, 1);
    next?.run(next.at);
  }
  return { ms: freeAt, longestQueueMs };
}

const PATHS = [1, 5, 20, 100].flatMap((megabits) => [0, 20, 100, 300].map((roundTripMs) => [megabits, roundTripMs]));

test.each(PATHS)('at %d Mbit/s and %d ms, one sender fills the path and keeps its queue short', (megabits, delay) => {
  const rate = megabits * 125;
  const { ms, longestQueueMs } = transfer(rate, delay, 1, rate * 5000);
  expect(ms).toBeLessThan(1.3 * 5000);
  expect(longestQueueMs).toBeLessThan(1500);
});

test.each([0, 700])('ten senders that start %d ms apart share a slow path, and its queue', (staggerMs) => {
  const { ms, longestQueueMs } = transfer(125, 100, 10, 2 ** 20, staggerMs);
  expect(ms).toBeLessThan((1.05 * 10 * 2 ** 20) / 125);
  expect(longestQueueMs).toBeLessThan(3000);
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
