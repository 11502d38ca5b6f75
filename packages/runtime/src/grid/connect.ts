import { GridError } from '@rekindle/core';
import { MemoryNetwork, MemoryStore } from '@rekindle/memory';
import { Subjects } from '@rekindle/protocol';
import { pino } from 'pino';
import type { Surroundings } from '../peer/surroundings.js';
import { RecentMap } from '../support/recent-map.js';
import { systemClock as clock, systemRandom as random } from '../support/system.js';
import type { BrokerReport } from './admin.js';
import { loggedStore } from './logged-store.js';
import type { ResolvedOptions } from './resolve-options.js';

const DEFAULT_RETENTION = 7 * 86_400_000;
const REFUSALS_REMEMBERED = 64;
const REPEAT_REFUSAL_MS = 60_000;

export interface Connection {
  readonly world: Surroundings;
  /** `undefined` on the embedded grid. */
  readonly describeBroker: ((withStore: boolean) => Promise<BrokerReport>) | undefined;
}

/** Gives the surroundings for this process: on NATS, or without `servers` in memory. */
export async function connect(options: ResolvedOptions): Promise<Connection> {
  const { timing, retention = DEFAULT_RETENTION } = options;
  const subjects = new Subjects(options.grid ?? 'default');
  const log = options.logger ?? pino({ level: 'silent' }, { write() {} });
  const basics = { clock, random, log, subjects, timing };
  if (options.servers === undefined) {
    const transport = new MemoryNetwork({ clock }).connect('embedded');
    return { world: { ...basics, transport, store: new MemoryStore({ clock, retention }) }, describeBroker: undefined };
  }
  const { connectNats } = await import('@rekindle/nats');
  const { namespace, streamPrefix } = subjects;
  const { transport, store, describe } = await connectNats({ ...options, namespace, streamPrefix, retention });
  const world = { ...basics, transport, store: loggedStore(store, clock, log) };
  await refuseIfNotPermitted(world);
  logConnection(world);
  return { world, describeBroker: describe };
}

function logConnection({ transport, log }: Surroundings): void {
  // A refusal comes again with every retry.
  let lastLogged = new RecentMap<string, number>(REFUSALS_REMEMBERED);
  transport.onEvent((event) => {
    if (event.type === 'disconnected') log.warn('lost the connection to NATS; reconnecting');
    if (event.type === 'reconnected') {
      log.info('reconnected to NATS');
      lastLogged = new RecentMap(REFUSALS_REMEMBERED);
    }
    if (event.type !== 'refused' && event.type !== 'denied') return;
    if (clock.now() - (lastLogged.get(event.reason) ?? 0) < REPEAT_REFUSAL_MS) return;
    lastLogged.set(event.reason, clock.now());
    log.error({ reason: event.reason }, 'NATS refused this process');
  });
}

/** NATS reports a forbidden subject only after the fact, and the grid would otherwise just look empty. */
async function refuseIfNotPermitted({ transport, subjects }: Surroundings): Promise<void> {
  let refusal: string | undefined;
  const stopListening = transport.onEvent((event) => {
    if (event.type === 'refused') refusal ??= event.reason;
  });
  const subject = subjects.inbox('permission-check');
  const unsubscribe = transport.subscribe(subject, () => {});
  transport.publish(subject, new Uint8Array());
  await transport.flush();
  await new Promise<void>((resolve) => clock.defer(resolve));
  unsubscribe();
  stopListening();
  if (refusal === undefined) return;
  await transport.close();
  throw new GridError(
    'ACCESS_DENIED',
    `NATS does not let this user use the grid "${subjects.grid}" (${refusal}). ` +
      `Check the grid name, or allow the user to publish and subscribe to "${subjects.namespace}.>".`,
  );
}
