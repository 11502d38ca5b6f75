import type { Peer } from '../peer/peer.js';

/** Tells nodes that a host lives, for as long as it answers for any durable task. Otherwise it is silent, and costs nothing. */
export class HostHeartbeat {
  readonly #host: Peer;
  #hasBeaten = false;

  constructor(host: Peer, hasTasks: () => boolean) {
    this.#host = host;
    host.detector.onTick(() => {
      this.#hasBeaten = false;
      if (hasTasks()) this.beat();
    });
  }

  /** Call it before the host takes a task, or nodes may still take its silence for death. */
  beat(): void {
    if (this.#hasBeaten) return;
    this.#hasBeaten = true;
    this.#host.notify(this.#host.world.subjects.adopters, { type: 'hosting' });
  }
}
