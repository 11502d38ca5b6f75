import { HostHeartbeat } from '../durable/host-heartbeat.js';
import { Peer } from '../peer/peer.js';
import type { Surroundings } from '../peer/surroundings.js';
import type { CoordinatorStore } from './coordinator-store.js';

export interface HostListener {
  hasTasks(): boolean;
  ticked(): void;
}

/**
 * The peer that answers for the durable tasks of all of a node's coordinators. It beats from the node's own loop, so
 * neither a long `reduce` nor a crash sends them to other nodes, where what is known of the culprit would be lost.
 */
export class CoordinatorHost {
  readonly #peer: Peer;
  readonly #heartbeat: HostHeartbeat;
  readonly #store: Pick<CoordinatorStore, 'requeue' | 'warn'>;
  /** The tasks that are still to be put back in the queue. */
  readonly #unwanted = new Set<string>();

  constructor(world: Surroundings, store: Pick<CoordinatorStore, 'requeue' | 'warn'>, listener: HostListener) {
    this.#peer = new Peer(world);
    this.#store = store;
    this.#heartbeat = new HostHeartbeat(this.#peer, listener.hasTasks);
    this.#peer.detector.onTick(() => {
      for (const id of [...this.#unwanted]) this.giveAway(id);
      listener.ticked();
    });
  }

  get id(): string {
    return this.#peer.id;
  }

  beat(): void {
    this.#heartbeat.beat();
  }

  giveAway(id: string): void {
    this.#unwanted.delete(id);
    this.#store.requeue(id, this.id).catch((error) => {
      this.#store.warn(id, error);
      this.#unwanted.add(id);
    });
  }

  /** After a goodbye, other nodes take at once whatever it still has. */
  close(saysGoodbye: boolean): void {
    const peer = this.#peer;
    if (saysGoodbye) peer.notify(peer.world.subjects.adopters, { type: 'host-left', host: peer.id });
    peer.close();
  }
}
