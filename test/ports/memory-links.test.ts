import { MemoryNetwork } from '@rekindle/memory';
import { expect, onTestFinished, test, vi } from 'vitest';

/** `far` has a link of 1,000 bytes a millisecond and 100 ms. Each arrival is noted with its time. */
function setUp() {
  vi.useFakeTimers({ now: 0 });
  onTestFinished(() => void vi.useRealTimers());
  const network = new MemoryNetwork({ clock: { now: Date.now, setTimeout, clearTimeout, defer: queueMicrotask } });
  const [near, far] = [network.connect('near'), network.connect('far')];
  far.link = { bitsPerSecond: 8e6, roundTripMs: 100 };
  const arrivals: string[] = [];
  const note = (what: unknown) => arrivals.push(`${what} at ${Date.now()}`);
  for (const each of [near, far]) each.subscribe(each.name, ({ length }) => note(`${length} to ${each.name}`));
  far.onEvent(({ type }) => note(type));
  const settled = () => vi.runAllTimersAsync().then(() => arrivals);
  return { near, far, note, settled };
}

test('messages take turns on a link, and its two directions do not hold each other up', async () => {
  const { near, far, settled } = setUp();
  far.publish('near', new Uint8Array(9920));
  far.publish('near', new Uint8Array(920));
  near.publish('far', new Uint8Array(4920));
  expect(await settled()).toEqual(['4920 to far at 55', '9920 to near at 60', '920 to near at 61']);
});

test('a probe and a flush each take a round trip', async () => {
  const { far, note, settled } = setUp();
  far.probe('nobody');
  void far.flush().then(() => note('flushed'));
  expect(await settled()).toEqual(['no-listener at 100', expect.stringMatching(/flushed at 10[01]/)]);
});

test('a message does not overtake another when the link is made fast', async () => {
  const { far, settled } = setUp();
  far.publish('near', new Uint8Array(920));
  far.link = undefined;
  far.publish('near', new Uint8Array(1));
  expect(await settled()).toEqual(['920 to near at 51', expect.stringMatching(/^1 to near/)]);
});

test('a disconnect loses what is on the link, and ends a flush', async () => {
  const { far, note, settled } = setUp();
  far.publish('near', new Uint8Array(1));
  void far.flush().then(() => note('flushed'));
  far.disconnect();
  far.reconnect();
  expect(await settled()).toEqual(['disconnected at 0', 'reconnected at 0', 'flushed at 0']);
});
