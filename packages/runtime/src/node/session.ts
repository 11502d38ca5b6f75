import { type Link, type Sealed, type ToNode, type ToOrigin, toNodeBatch } from '@rekindle/protocol';
import type { Peer } from '../peer/peer.js';
import { PendingCalls } from '../support/calls.js';

export interface SharedData {
  /** Names it to executors. */
  readonly key: number;
  readonly value: Sealed;
}

/** A node's dealings with one origin, for the life of one link. */
export class Session {
  readonly originId: string;
  readonly link: Link<ToOrigin>;
  /** By task id. */
  readonly shared = new Map<string, SharedData>();
  /** For each kind of task, the nodes that may steal its jobs. */
  readonly thieves = new Map<number, ReadonlySet<string>>();
  readonly checkpointCalls = new PendingCalls<Sealed>();

  constructor(peer: Peer, originId: string, epoch: number, handle: (session: Session, message: ToNode) => void) {
    this.originId = originId;
    this.link = peer.openLink(originId, epoch, toNodeBatch, (message) => handle(this, message));
  }
}
