import type { Roster } from '../membership/roster.js';
import type { Peer } from '../peer/peer.js';
import type { OtherHolder } from './other-holder.js';

export type CensusRoster = Pick<Roster, 'all' | 'get' | 'hasLeft'>;

function nameOf({ entry }: OtherHolder): string {
  return `${entry.id} ${entry.version}`;
}

/**
 * Jobs run on when their origin freezes or dies. So the share of a concurrency limit that such a holder had comes back
 * only as the nodes say that its attempts have ended.
 */
export class Census {
  readonly #peer: Pick<Peer, 'world' | 'notify'>;
  readonly #roster: CensusRoster;
  readonly #key: string;
  /** For each holder that has been asked about, the latest count of each node. */
  #questions = new Map<string, { readonly about: OtherHolder; readonly counts: Map<string, number> }>();

  constructor(peer: Pick<Peer, 'world' | 'notify'>, roster: CensusRoster, key: string) {
    this.#peer = peer;
    this.#roster = roster;
    this.#key = key;
  }

  /** With `isNeeded`, nodes also stop those of the attempts that nobody is left to want. */
  ask(others: readonly OtherHolder[], isNeeded: boolean): void {
    const earlier = this.#questions;
    this.#questions = new Map();
    for (const about of others.filter(({ hasLease, running }) => !hasLease && running > 0)) {
      const holder = nameOf(about);
      const { origin, leftRunning } = about.entry;
      this.#questions.set(holder, earlier.get(holder) ?? { about, counts: new Map() });
      const question = { key: this.#key, holder, origin, task: leftRunning?.task, isNeeded };
      this.#peer.notify(this.#peer.world.subjects.nodes, { type: 'count-attempts', ...question });
    }
  }

  /** Says whether permits have come free. */
  answered(holder: string, nodeId: string, count: number): boolean {
    const question = this.#questions.get(holder);
    if (!question) return false;
    const { about, counts } = question;
    counts.set(nodeId, count);
    const total = this.#nodesFor(about).reduce((sum, id) => sum + (counts.get(id) ?? Number.POSITIVE_INFINITY), 0);
    if (total >= about.running) return false;
    about.running = total;
    return true;
  }

  /** Those that have not been given up. One that the holder named may not have been discovered here yet. */
  #nodesFor({ entry, knownFor }: OtherHolder): string[] {
    const roster = this.#roster;
    const known = roster.all().filter(({ state }) => state !== 'suspected');
    const named = knownFor < this.#peer.world.timing.failureDetectionTimeout ? entry.leftRunning?.nodes : undefined;
    const undiscovered = named?.filter((id) => !roster.get(id) && !roster.hasLeft(id)) ?? [];
    return [...known.map(({ node }) => node.id), ...undiscovered];
  }
}
