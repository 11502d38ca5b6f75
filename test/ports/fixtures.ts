import { randomUUID } from 'node:crypto';
import type { Clock } from '@rekindle/core';
import { connectNats, type NatsOptions } from '@rekindle/nats';
import type { Store, Transport, TransportEvent } from '@rekindle/protocol';
import { connect as connectClient } from 'nats';
import { expect, onTestFinished, vi } from 'vitest';

export const realClock: Clock = {
  now: Date.now,
  setTimeout: (callback, ms) => setTimeout(callback, ms),
  clearTimeout: (timer) => clearTimeout(timer as NodeJS.Timeout),
  defer: (callback) => void setImmediate(callback),
};

export const bytes = (text: string) => Buffer.from(text);
export const text = (data: Uint8Array) => Buffer.from(data).toString();

export const gridNames = (name: string = randomUUID()) => ({
  namespace: `rekindle.${name}`,
  streamPrefix: `REKINDLE_${name}`,
});

/** Connects for the length of the current test. */
export async function connect(options: Partial<NatsOptions>) {
  const ports = await connectNats({ ...gridNames('default'), retention: 60_000, ...options });
  onTestFinished(() => ports.transport.close());
  return { ...ports, events: eventsOf(ports.transport) };
}

export function eventsOf(transport: Transport) {
  const events: TransportEvent[] = [];
  transport.onEvent((event) => events.push(event));
  return events;
}

export const eventSeen = (events: TransportEvent[], type: TransportEvent['type']) =>
  expect.poll(() => events.map((event) => event.type)).toContain(type);

/** Subscribes, and gives the list that the messages are added to. */
export async function inbox(transport: Transport, subject: string) {
  const received: string[] = [];
  transport.subscribe(subject, (data) => received.push(text(data)));
  await transport.flush();
  return received;
}

export async function readLog(store: Store, key: string) {
  const texts: string[] = [];
  let entry = await store.next('lasting', key, 0);
  for (; entry; entry = await store.next('lasting', key, entry.revision)) texts.push(text(entry.data));
  return texts;
}

/** Repeats a store call for as long as it fails in the way that may pass. */
export async function onceAvailable<T>(call: () => Promise<T>): Promise<T> {
  let outcome!: Promise<T>;
  const attempt = () => {
    outcome = call();
    return outcome.then(
      () => 'answered',
      (error) => error.code,
    );
  };
  await expect.poll(attempt, { timeout: 45_000, interval: 100 }).not.toBe('STORE_UNAVAILABLE');
  return outcome;
}

export async function streamsOn(servers: string | string[]) {
  const client = await connectClient({ servers });
  onTestFinished(() => client.close());
  return (await client.jetstreamManager({ checkAPI: false })).streams;
}

/** By a little more than the ten seconds for which an unclear refusal is retried. */
export function advanceWallClock() {
  const now = Date.now;
  const clock = vi.spyOn(Date, 'now').mockImplementation(() => now() + 11_000);
  onTestFinished(() => clock.mockRestore());
}
