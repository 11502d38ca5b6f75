import { MemoryNetwork } from '@rekindle/memory';
import type { Transport } from '@rekindle/protocol';
import { beforeAll, beforeEach, describe, expect, test } from 'vitest';
import { type NatsServer, startNatsServer } from '../support/nats-server.js';
import { bytes, connect, eventSeen, eventsOf, inbox, realClock } from './fixtures.js';

const maxPayload = 64 * 1024;
let server: NatsServer;
beforeAll(async () => {
  server = await startNatsServer({ jetstream: false, maxPayload });
});

const pairs: Record<string, () => Promise<Transport[]>> = {
  async memory() {
    const network = new MemoryNetwork({ clock: realClock, maxPayload });
    return [network.connect('a'), network.connect('b')];
  },
  nats: () => Promise.all([1, 2].map(async () => (await connect({ servers: server.url })).transport)),
};

describe.each(Object.keys(pairs))('the %s transport', (kind) => {
  let a: Transport;
  let b: Transport;
  beforeEach(async () => {
    [a, b] = (await pairs[kind]!()) as [Transport, Transport];
  });

  /** Waits until all that `from` has published so far has had its chance to reach `to`. */
  async function settle(from: Transport, to: Transport) {
    const marks = await inbox(to, 'mark');
    from.publish('mark', bytes(''));
    await expect.poll(() => marks.length).toBeGreaterThan(0);
  }

  test('delivers in order to every subscriber of the subject, the publisher included', async () => {
    const [own, other, unrelated] = await Promise.all([inbox(a, 'x.y'), inbox(b, 'x.y'), inbox(b, 'x')]);
    const sent = Array.from({ length: 2000 }, (_, index) => String(index));
    for (const message of sent) a.publish('x.y', bytes(message));
    expect(own).toEqual([]);
    await expect.poll(() => [own, other]).toEqual([sent, sent]);
    expect(unrelated).toEqual([]);
  });

  test('unsubscribing stops messages that are already on their way, for that subscription only', async () => {
    const lost: unknown[] = [];
    const unsubscribe = b.subscribe('x', (data) => lost.push(data));
    const kept = await inbox(b, 'x');
    a.publish('x', bytes('one'));
    unsubscribe();
    unsubscribe();
    await settle(a, b);
    expect([lost, kept]).toEqual([[], ['one']]);
  });

  test('carries maxPayload bytes, and reports more as refused', async () => {
    const events = eventsOf(a);
    const received = await inbox(b, 'x');
    expect(a.maxPayload).toBe(maxPayload);
    a.publish('x', Buffer.alloc(maxPayload + 1, 'a'));
    a.publish('x', Buffer.alloc(maxPayload, 'b'));
    await eventSeen(events, 'refused');
    await expect.poll(() => received).toEqual(['b'.repeat(maxPayload)]);
  });

  test('a probe reports only the subjects that nobody listens to, and only to the prober', async () => {
    const [events, othersEvents] = [eventsOf(a), eventsOf(b)];
    const received = await inbox(b, 'probe.alive');
    a.probe('probe.alive');
    a.probe('probe.dead');
    await expect.poll(() => events).toEqual([{ type: 'no-listener', subject: 'probe.dead' }]);
    await settle(a, b);
    expect([received, othersEvents]).toEqual([[''], []]);
  });

  test('a removed listener hears no more events', async () => {
    const removed: unknown[] = [];
    a.onEvent((event) => removed.push(event))();
    const events = eventsOf(a);
    a.probe('probe.dead');
    await eventSeen(events, 'no-listener');
    expect(removed).toEqual([]);
  });

  test('close sends what was published, ends the subscriptions, and makes later calls harmless', async () => {
    const [events, closedEvents] = [eventsOf(a), eventsOf(b)];
    const received = await inbox(a, 'x');
    await inbox(b, 'probe.b');
    b.publish('x', bytes('last'));
    await Promise.all([b.close(), b.close()]);
    b.publish('x', bytes('late'));
    b.probe('probe.dead');
    b.subscribe('probe.b', () => {});
    await b.flush();
    await expect
      .poll(() => {
        a.probe('probe.b');
        return events[0];
      })
      .toEqual({ type: 'no-listener', subject: 'probe.b' });
    expect([received, closedEvents]).toEqual([['last'], []]);
  });
});
