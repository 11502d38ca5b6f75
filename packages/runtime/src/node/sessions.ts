import { GridError } from '@rekindle/core';
import type { Frame, ToNode } from '@rekindle/protocol';
import type { Peer } from '../peer/peer.js';
import { RecentMap } from '../support/recent-map.js';
import { Session } from './session.js';

const ENDINGS_REMEMBERED = 4096;

export interface SessionListener {
  received(session: Session, message: ToNode): void;
  /** Its origin has gone, or has given up on this link and opened another. */
  ended(session: Session, wasReplaced: boolean): void;
  /** An origin has been heard from, and may have acknowledged something. */
  heard(): void;
}

/** The origins that have sent this node work. It ends the session of one that has gone. */
export class Sessions {
  readonly #peer: Peer;
  readonly #listener: SessionListener;
  readonly #open = new Map<string, Session>();
  /** A late frame of an ended link must not start its jobs again. `orphaned` origins may not know that it ended. */
  readonly #ended = new RecentMap<string, { readonly epoch: number; readonly orphaned: boolean }>(ENDINGS_REMEMBERED);

  constructor(peer: Peer, listener: SessionListener) {
    this.#peer = peer;
    this.#listener = listener;
    peer.onLinkFrame = (frame) => {
      this.#sessionFor(frame)?.link.receive(frame);
      listener.heard();
    };
    peer.on('origin-bye', (_, from) => {
      this.#end(from, 'bye');
      this.#ended.set(from, { epoch: Number.MAX_SAFE_INTEGER, orphaned: false });
    });
    peer.detector.onTick(() => {
      this.poll();
      if (peer.detector.isBehind) for (const originId of this.#open.keys()) peer.tell(originId, { type: 'alive' });
    });
  }

  get(originId: string): Session | undefined {
    return this.#open.get(originId);
  }

  closedEpoch(originId: string): number {
    return this.#ended.get(originId)?.epoch ?? 0;
  }

  /** Those whose origin has had no connection for `failureDetectionTimeout`. */
  absent(): Session[] {
    const { detector, world } = this.#peer;
    const isAbsent = ({ originId }: Session) => detector.suspectedFor(originId) > world.timing.failureDetectionTimeout;
    return [...this.#open.values()].filter(isAbsent);
  }

  /** Rises while origins acknowledge what they are sent. */
  get progress(): number {
    return [...this.#open.values()].reduce((sum, { link }) => sum + link.progress, 0);
  }

  /** Origins that have yet to acknowledge something. */
  awaited(): string[] {
    return [...this.#open.values()].filter(({ link }) => !link.settled).map(({ originId }) => originId);
  }

  /** Origins that may not know what became of a job that started here. */
  uninformed(): string[] {
    const orphaned = [...this.#ended].filter(([, { orphaned }]) => orphaned).map(([originId]) => originId);
    return [...this.awaited(), ...orphaned];
  }

  poll(): void {
    for (const { link } of this.#open.values()) link.poll();
  }

  #sessionFor({ from, epoch }: Frame): Session | undefined {
    const current = this.#open.get(from);
    if (current && epoch <= current.link.epoch) return epoch === current.link.epoch ? current : undefined;
    if (epoch <= this.closedEpoch(from)) return undefined;
    this.#end(from, 'replaced');
    const session = new Session(this.#peer, from, epoch, this.#listener.received);
    this.#open.set(from, session);
    this.#peer.detector.watch(from, {
      patience: this.#peer.world.timing.orphanTimeout,
      peerIs: (state) => {
        if (state !== 'left') return;
        this.#peer.world.log.info({ originId: from }, 'an origin has gone');
        this.#end(from, 'silence');
      },
    });
    return session;
  }

  #end(originId: string, how: 'bye' | 'silence' | 'replaced'): void {
    const session = this.#open.get(originId);
    if (!session) return;
    this.#open.delete(originId);
    this.#ended.set(originId, { epoch: session.link.epoch, orphaned: how === 'silence' });
    this.#peer.detector.unwatch(originId);
    session.link.close();
    session.calls.failAll(new GridError('CHECKPOINT_REFUSED', 'The origin of this attempt has gone. Let it end.'));
    this.#listener.ended(session, how === 'replaced');
  }
}
