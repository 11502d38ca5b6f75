import { PROTOCOL_VERSION, type Transport } from '@rekindle/protocol';
import { RecentMap } from '../support/recent-map.js';
import type { Surroundings } from './surroundings.js';

const PEERS_REMEMBERED = 1024;
/** An origin asks every few seconds, so a peer that has not been heard for this long has gone. */
const FORGET_AFTER = 15_000;

const byProcess = new WeakMap<Transport, OtherVersions>();

/** The peers that this process has heard speak another protocol version. */
export class OtherVersions {
  readonly #world: Pick<Surroundings, 'clock' | 'log'>;
  readonly #peers = new RecentMap<string, { readonly version: number; readonly heardAt: number }>(PEERS_REMEMBERED);
  readonly #logged = new Set<number>();

  private constructor(world: Pick<Surroundings, 'clock' | 'log'>) {
    this.#world = world;
  }

  /** The origin and the nodes of one process share it, so that the process says it once. */
  static of(world: Pick<Surroundings, 'clock' | 'log' | 'transport'>): OtherVersions {
    const known = byProcess.get(world.transport) ?? new OtherVersions(world);
    byProcess.set(world.transport, known);
    return known;
  }

  heard(peerId: string, version: number): void {
    this.#peers.set(peerId, { version, heardAt: this.#world.clock.now() });
    if (this.#logged.has(version)) return;
    this.#logged.add(version);
    this.#world.log.warn({ reason: this.explain() }, 'ignoring peers of another protocol version');
  }

  /** The problem and its fix, while there are such peers. */
  explain(): string | undefined {
    const since = this.#world.clock.now() - FORGET_AFTER;
    const versions = [...this.#peers.values()].filter(({ heardAt }) => heardAt > since).map(({ version }) => version);
    if (versions.length === 0) return undefined;
    const others = [...new Set(versions)].sort((a, b) => a - b).join(' and ');
    return (
      `Other processes on this grid speak protocol version ${others}, and this one speaks ${PROTOCOL_VERSION}, so they ` +
      'cannot work together. Run the same release of Rekindle on callers and nodes.'
    );
  }
}
