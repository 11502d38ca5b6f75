import { once } from 'node:events';
import { PassThrough } from 'node:stream';
import { setImmediate } from 'node:timers/promises';
import { expect, test } from 'vitest';
import { Audience } from './audience.js';

function audienceWithStalledViewer() {
  const audience = new Audience();
  const stalled = new PassThrough({ highWaterMark: 1, encoding: 'utf8' });
  audience.add(stalled);
  return { audience, stalled };
}

test('a slow viewer skips frames and goes on with the newest, while others get them all', async () => {
  const { audience, stalled } = audienceWithStalledViewer();
  const quick = new PassThrough({ encoding: 'utf8' });
  audience.add(quick);
  for (const frame of 'abc') audience.broadcast(frame);
  expect(stalled.read()).toBe('a');
  await setImmediate();
  audience.broadcast('d');
  expect([stalled.read(), quick.read()]).toEqual(['d', 'abcd']);
});

test('a viewer that never reads is dropped', async () => {
  const { audience, stalled } = audienceWithStalledViewer();
  for (let frame = 0; frame < 100; frame++) audience.broadcast('frame');
  await once(stalled, 'close');
  expect(audience.isEmpty).toBe(true);
});

test('what has ended is sent to each viewer once, and again when it changes', () => {
  const audience = new Audience();
  const [early, late] = [new PassThrough({ encoding: 'utf8' }), new PassThrough({ encoding: 'utf8' })];
  audience.add(early);
  audience.broadcast('a', 'P');
  audience.add(late);
  audience.broadcast('b', 'P');
  audience.broadcast('c', 'Q');
  expect([early.read(), late.read()]).toEqual(['PabQc', 'PbQc']);
});
