import type { Peer } from '../peer/peer.js';
import type { Surroundings } from '../peer/surroundings.js';
import { delay } from '../support/waiting.js';
import type { Roster } from './roster.js';

/** Discovery is over once no new node has answered for this long. */
const QUIET = 50;
const MOST_ROUNDS = 20;

/** Whether the broker says that nobody listens on `subject`, within `ms` and a round trip. */
export async function isDeserted({ transport, clock }: Surroundings, subject: string, ms: number): Promise<boolean> {
  let deserted = false;
  const stopListening = transport.onEvent((event) => {
    deserted ||= event.type === 'no-listener' && event.subject === subject;
  });
  transport.probe(subject);
  await delay(clock, ms);
  await transport.flush();
  stopListening();
  return deserted;
}

/** Resolves once the nodes that are up have had time to answer. Busy ones get longer, while none has. */
export async function discovered({ roster, peer }: { roster: Roster; peer: Peer }): Promise<void> {
  for (let round = 0; round < MOST_ROUNDS && !peer.closed; round++) {
    const known = roster.all().length;
    const deserted = await isDeserted(peer.world, peer.world.subjects.nodes, QUIET);
    if (roster.all().length === known && (known > 0 || deserted)) return;
  }
}
