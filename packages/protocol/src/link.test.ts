import fc from 'fast-check';
import * as v from 'valibot';
import { expect, test } from 'vitest';
import { decodeFrame, encodeFrame } from './frames.js';
import { Link } from './link.js';
import { decodeBody } from './messages/body.js';

function newEnd(chunkBytes: number) {
  const sent: string[] = [];
  const received: string[] = [];
  const wire: Uint8Array[] = [];
  const deferred: (() => void)[] = [];
  const link = new Link<string>({
    from: 'abcdef012345',
    epoch: 1,
    now: () => 0,
    chunkBytes: () => chunkBytes,
    transmit: (frame) => wire.push(encodeFrame(frame)),
    deliver: (body) => received.push(...decodeBody(v.array(v.string()), body)),
    atTurnEnd: (callback) => deferred.push(callback),
  });
  return {
    link,
    sent,
    received,
    wire,
    send(length: number) {
      sent.push(String(sent.length).padEnd(length, '.'));
      link.send(sent.at(-1)!, length);
    },
    endTurn() {
      for (const callback of deferred.splice(0)) callback();
    },
  };
}

type End = ReturnType<typeof newEnd>;

function deliverAll(a: End, b: End) {
  while (a.wire.length + b.wire.length > 0) {
    for (const bytes of a.wire.splice(0)) b.link.receive(decodeFrame(bytes));
    for (const bytes of b.wire.splice(0)) a.link.receive(decodeFrame(bytes));
  }
}

const take = ({ wire }: End, at: number, count = 1) => wire.splice(at % (wire.length || 1), count);
const STEPS: Record<string, (own: End, other: End, n: number) => unknown> = {
  send: (own, _, n) => own.send(n),
  endTurn: (own) => own.endTurn(),
  poll: (own) => own.link.poll(),
  deliver: (own, other, n) => take(own, 0, n % 8).map((bytes) => other.link.receive(decodeFrame(bytes))),
  overtake: (own, other, n) => take(own, n).map((bytes) => other.link.receive(decodeFrame(bytes))),
  drop: (own, _, n) => take(own, n),
  repeat: (own, _, n) => own.wire.push(...take(own, n).flatMap((bytes) => [bytes, bytes])),
};

test('under loss, duplication and reordering, each message arrives once and in order', () => {
  const step = fc.tuple(fc.constantFrom(...Object.keys(STEPS)), fc.boolean(), fc.nat(100));
  fc.assert(
    fc.property(fc.integer({ min: 16, max: 200 }), fc.array(step, { maxLength: 200, size: 'max' }), (size, steps) => {
      const [a, b] = [newEnd(size), newEnd(size)];
      for (const [name, isA, n] of steps) STEPS[name]!(isA ? a : b, isA ? b : a, n);
      // Once the network heals, one poll recovers what was lost and a second has it acknowledged.
      for (let round = 0; round < 2; round++) {
        a.link.poll();
        b.link.poll();
        deliverAll(a, b);
      }
      expect([b.received, a.received]).toEqual([a.sent, b.sent]);
      expect([a.link.settled, b.link.settled]).toEqual([true, true]);
    }),
    { seed: 20_005, numRuns: 400 },
  );
});

test('the messages of one turn share a frame', () => {
  const end = newEnd(10_000);
  for (let count = 0; count < 100; count++) end.send(10);
  expect(end.wire).toHaveLength(0);
  end.endTurn();
  expect(end.wire).toHaveLength(1);
});

test('a frozen peer is sent one window and no more, and gets the rest when it thaws', () => {
  const MIB = 2 ** 20;
  const [a, b] = [newEnd(MIB / 64), newEnd(MIB / 64)];
  a.send(20 * MIB);
  for (let count = 0; count < 50; count++) a.link.poll();
  expect(a.link.congested).toBe(true);
  expect(Buffer.concat(a.wire).length).toBeLessThan(MIB / 8);
  deliverAll(a, b);
  expect(b.received.map(({ length }) => length)).toEqual([20 * MIB]);
});

test('a closed link neither sends nor delivers', () => {
  const [a, b] = [newEnd(100), newEnd(100)];
  a.send(1);
  b.send(1);
  b.link.close();
  a.endTurn();
  b.endTurn();
  deliverAll(a, b);
  expect([a.received, b.received]).toEqual([[], []]);
});
