import type { Peer } from '../peer/peer.js';

/** Knows which hosts have gone. A host answers for the owner of some durable tasks: an application, or a node's coordinator. */
export class Hosts {
  readonly #peer: Peer;
  readonly #onGone: () => void;
  readonly #watched = new Set<string>();
  /** Those that have tasks, and have yet to be heard from. */
  readonly #unheard = new Set<string>();
  readonly #gone = new Set<string>();

  constructor(peer: Peer, onGone: () => void) {
    this.#peer = peer;
    this.#onGone = onGone;
    peer.on('hosting', (_, host) => {
      this.#unheard.delete(host);
      this.spare(host);
    });
    peer.on('host-left', ({ host }) => {
      peer.detector.unwatch(host);
      this.#watched.delete(host);
      this.#lose(host);
    });
  }

  isGone(host: string): boolean {
    return this.#gone.has(host);
  }

  /** `withTasks` are all the hosts that have any. `goneBefore` is what `gone` gave before that was asked. */
  found(withTasks: ReadonlySet<string>, goneBefore: readonly string[]): void {
    for (const host of goneBefore) if (!withTasks.has(host)) this.#gone.delete(host);
    for (const host of withTasks) {
      if (this.#gone.has(host) || this.#watched.has(host)) continue;
      this.#unheard.add(host);
      this.#watch(host);
      this.#peer.detector.hurry();
    }
  }

  gone(): string[] {
    return [...this.#gone];
  }

  /** The host has shown that it lives. */
  spare(host: string): void {
    if (this.#gone.delete(host) || !this.#watched.has(host)) this.#watch(host);
  }

  #watch(host: string): void {
    this.#watched.add(host);
    this.#peer.detector.watch(host, {
      patience: this.#peer.world.timing.failureDetectionTimeout,
      isUrgent: () => this.#unheard.has(host),
      // Suspicion is enough: if it was wrong, the host's tasks have changed owner, which restarts nothing.
      peerIs: (state) => {
        if (state === 'left') this.#watched.delete(host);
        if (state === 'left' || state === 'suspected') this.#lose(host);
      },
    });
  }

  #lose(host: string): void {
    this.#unheard.delete(host);
    this.#gone.add(host);
    this.#onGone();
  }
}
