import { type Link, type Sealed, sizeOf, type ToNode, type ToOrigin, toNodeBatch } from '@rekindle/protocol';
import type { Peer } from '../peer/peer.js';
import { PendingCalls } from '../support/calls.js';
import { ignore } from '../support/waiting.js';

export interface SharedData {
  /** Names it to executors. */
  readonly key: number;
  readonly value: Sealed;
}

/** A question from a running job to its origin. */
export type OriginCall =
  | { readonly type: 'checkpoint'; readonly action: 'save' | 'load'; readonly key: string; readonly value: Sealed }
  | { readonly type: 'subtask'; readonly id: string; readonly name: string }
  | { readonly type: 'may-start'; readonly lateMs: number };

/** Whoever a job reports to. */
export interface Recipient {
  readonly originId: string | undefined;
  readonly link: Pick<Link<ToOrigin>, 'send' | 'congested' | 'roundTripMs'>;
  /** For each kind of task, the nodes that may steal its jobs. */
  readonly thieves: ReadonlyMap<number, ReadonlySet<string>>;
  call(ticket: number, call: OriginCall): Promise<Sealed>;
}

/** The recipient of a durable task's attempts while it has no owner. */
export const NOBODY: Recipient = {
  originId: undefined,
  link: { send: ignore, congested: true, roundTripMs: 0 },
  thieves: new Map(),
  call: () => new Promise(ignore),
};

/** A node's dealings with one origin, for the life of one link. */
export class Session implements Recipient {
  readonly originId: string;
  readonly link: Link<ToOrigin>;
  /** By task id. */
  readonly shared = new Map<string, SharedData>();
  readonly thieves = new Map<number, ReadonlySet<string>>();
  readonly calls = new PendingCalls<Sealed>();

  constructor(peer: Peer, originId: string, epoch: number, handle: (session: Session, message: ToNode) => void) {
    this.originId = originId;
    this.link = peer.openLink(originId, epoch, toNodeBatch, (message) => handle(this, message));
  }

  call(ticket: number, call: OriginCall): Promise<Sealed> {
    const bytes = call.type === 'checkpoint' ? sizeOf(call.value) : 0;
    return this.calls.make((request) => this.link.send({ ...call, request, ticket }, bytes));
  }
}
