import type { GridEvent, GridNode } from '@rekindle/core';
import { type MessageOf, type Notice, type ToOrigin, toOriginBatch } from '@rekindle/protocol';
import type { PeerState } from '../peer/failure-detector.js';
import type { Peer } from '../peer/peer.js';
import { RecentMap } from '../support/recent-map.js';
import { RemoteNode } from './remote-node.js';
import { SoughtNodes } from './sought-nodes.js';
import type { Departure } from './tickets.js';

const DEPARTURES_REMEMBERED = 4096;

export interface RosterListener {
  emit(event: GridEvent): void;
  /** The set of live nodes changed. */
  changed(): void;
  /** A node may have room that it did not have before. */
  refreshed(): void;
}

/** The nodes that an origin knows of. */
export class Roster {
  /** Rises whenever `live` changes. */
  version = 0;
  live: readonly RemoteNode[] = [];

  readonly #peer: Peer;
  readonly #listener: RosterListener;
  readonly #known = new Map<string, RemoteNode>();
  /** `true` for a node that said goodbye, and so cannot come back. */
  readonly #departed = new RecentMap<string, boolean>(DEPARTURES_REMEMBERED);
  readonly #sought: SoughtNodes;
  #lastEpoch = 0;

  constructor(peer: Peer, listener: RosterListener) {
    this.#peer = peer;
    this.#sought = new SoughtNodes(peer, (nodeId) => this.#departed.set(nodeId, false));
    this.#listener = listener;
    peer.listen(peer.world.subjects.origins);
    peer.on('announce', (announcement, from) => from === announcement.node.id && this.#announced(announcement));
    peer.on('node-bye', ({ unsettled }, from) => {
      this.#remove(from, unsettled.includes(peer.id) ? 'lost' : 'drained');
      this.#departed.set(from, true);
      this.#sought.found(from);
    });
    peer.onLinkFrame = (frame) => {
      const link = this.#known.get(frame.from)?.link;
      if (link?.epoch === frame.epoch) link.receive(frame);
    };
    peer.detector.onTick(() => {
      this.discover();
      for (const { link } of this.#known.values()) link?.poll();
    });
  }

  /** Every node, including those that are draining or suspected. */
  all(): RemoteNode[] {
    return [...this.#known.values()];
  }

  get(nodeId: string): RemoteNode | undefined {
    return this.#known.get(nodeId);
  }

  /** Whether the node was once live, and is not now. */
  hasLeft(nodeId: string): boolean {
    const known = this.#known.get(nodeId);
    return known ? !known.isLive : this.#departed.has(nodeId);
  }

  /** Waits for a node that a journal names, and that may not have announced itself yet. `undefined` if it has gone. */
  async find(nodeId: string, needsProof: boolean): Promise<RemoteNode | undefined> {
    if (!this.#known.has(nodeId) && !this.#departed.has(nodeId)) await this.#sought.settled(nodeId, needsProof);
    return this.#known.get(nodeId);
  }

  discover(): void {
    this.#peer.notify(this.#peer.world.subjects.nodes, { type: 'discover' });
  }

  #announced(announcement: MessageOf<Notice, 'announce'>): void {
    const { node, session } = announcement;
    if (this.#departed.get(node.id)) return;
    // The node gave up on us while we were silent, and dropped our jobs.
    const { link, tickets } = this.#known.get(node.id) ?? {};
    if (link && session && session.closedEpoch >= link.epoch) {
      for (const { holder, isUnsent } of tickets?.all() ?? []) if (!isUnsent) holder.forgotten();
      this.#remove(node.id, 'lost');
    }

    const known = this.#known.get(node.id);
    const remote = known ?? this.#admit(node);
    const wasDraining = remote.draining;
    remote.announced(announcement);
    // We gave up on the node, and it still runs our old jobs.
    if (session?.openEpoch && !remote.link) remote.send({ type: 'hello' });
    if (!known || remote.draining !== wasDraining) this.#recount();
    this.#listener.refreshed();
  }

  #admit(report: RemoteNode['report']): RemoteNode {
    const peer = this.#peer;
    this.#sought.found(report.id);
    const watch = peer.detector.watch(report.id, {
      patience: peer.world.timing.failureDetectionTimeout,
      isUrgent: () => remote.isAwaited,
      peerIs: (state) => this.#nodeIs(remote, state),
    });
    const remote: RemoteNode = new RemoteNode(report, watch, (receive) =>
      peer.openLink(report.id, ++this.#lastEpoch, toOriginBatch, (message) => {
        this.#heard(remote, message);
        receive(message);
      }),
    );
    this.#known.set(report.id, remote);
    return remote;
  }

  #heard(remote: RemoteNode, message: ToOrigin): void {
    this.#listener.refreshed();
    if (message.type !== 'returned' || !message.draining || remote.draining) return;
    remote.beganDraining();
    this.#recount();
  }

  #nodeIs(remote: RemoteNode, state: PeerState): void {
    if (state === 'left') {
      this.#remove(remote.node.id, 'lost');
      return;
    }
    this.#recount();
    if (state === 'suspected') remote.departed('suspected');
    if (state === 'alive') this.#listener.refreshed();
  }

  #remove(nodeId: string, how: Departure): void {
    const remote = this.#known.get(nodeId);
    if (!remote) return;
    this.#known.delete(nodeId);
    this.#departed.set(nodeId, false);
    this.#peer.detector.unwatch(nodeId);
    remote.link?.close();
    this.#recount();
    remote.departed(how);
  }

  #recount(): void {
    const before = new Set(this.live);
    const after = new Set(this.all().filter((remote) => remote.isLive));
    const left = this.live.filter((remote) => !after.has(remote));
    const joined = [...after].filter((remote) => !before.has(remote));
    if (left.length + joined.length === 0) return;
    this.live = [...after];
    this.version++;
    for (const { node } of left) this.#report('node.left', node);
    for (const { node } of joined) this.#report('node.joined', node);
    this.#listener.changed();
  }

  #report(type: 'node.joined' | 'node.left', node: GridNode): void {
    this.#peer.world.log.info({ nodeId: node.id, nodeName: node.name }, type.replace('.', ' '));
    this.#listener.emit({ type, node });
  }
}
