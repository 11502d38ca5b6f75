import type { GridEvent, GridNode } from '@rekindle/core';
import { type Link, type MessageOf, type Notice, type ToNode, type ToOrigin, toOriginBatch } from '@rekindle/protocol';
import type { PeerState } from '../peer/failure-detector.js';
import type { Peer } from '../peer/peer.js';
import type { Emitter } from '../support/emitter.js';
import { RecentMap } from '../support/recent-map.js';
import { Member } from './member.js';

const DEPARTURES_REMEMBERED = 4096;

/** `suspected` is not proof. After `drained`, nothing that the node still held had started. */
export type Departure = 'suspected' | 'lost' | 'drained';

export interface RosterListener {
  received(member: Member, message: ToOrigin): void;
  departed(member: Member, how: Departure): void;
  /** The set of live nodes changed. */
  changed(): void;
  /** A node may have room that it did not have before. */
  refreshed(): void;
}

/** The nodes that an origin knows of. */
export class Roster {
  /** Rises whenever `live` changes. */
  version = 0;
  live: readonly Member[] = [];

  readonly #peer: Peer;
  readonly #listener: RosterListener;
  readonly #events: Emitter<GridEvent>;
  readonly #members = new Map<string, Member>();
  /** `true` for a node that said goodbye, and so cannot come back. */
  readonly #departed = new RecentMap<string, boolean>(DEPARTURES_REMEMBERED);
  #lastEpoch = 0;

  constructor(peer: Peer, events: Emitter<GridEvent>, listener: RosterListener) {
    this.#peer = peer;
    this.#events = events;
    this.#listener = listener;
    peer.listen(peer.world.subjects.origins);
    peer.on('announce', (announcement, from) => from === announcement.node.id && this.#announced(announcement));
    peer.on('node-bye', ({ unsettled }, from) => {
      this.#remove(from, unsettled.includes(peer.id) ? 'lost' : 'drained');
      this.#departed.set(from, true);
    });
    peer.onLinkFrame = (frame) => {
      const link = this.#members.get(frame.from)?.link;
      if (link?.epoch === frame.epoch) link.receive(frame);
    };
    peer.detector.onTick(() => {
      this.discover();
      for (const { link } of this.#members.values()) link?.poll();
    });
  }

  /** Every member, including those that are draining or suspected. */
  all(): Member[] {
    return [...this.#members.values()];
  }

  get(nodeId: string): Member | undefined {
    return this.#members.get(nodeId);
  }

  hasEverKnown(nodeId: string): boolean {
    return this.#members.has(nodeId) || this.#departed.has(nodeId);
  }

  discover(): void {
    this.#peer.notify(this.#peer.world.subjects.nodes, { type: 'discover' });
  }

  markDraining(member: Member): void {
    if (member.draining) return;
    member.draining = true;
    this.#recount();
  }

  #announced({ node, steals, session }: MessageOf<Notice, 'announce'>): void {
    if (this.#departed.get(node.id)) return;
    // The node gave up on us while we were silent, and dropped our jobs.
    const link = this.#members.get(node.id)?.link;
    if (link && session && session.closedEpoch >= link.epoch) this.#remove(node.id, 'lost');

    const known = this.#members.get(node.id);
    const member = known ?? this.#admit(node);
    member.report = node;
    member.steals = steals;
    member.foreignJobs = session?.foreignJobs ?? member.foreignJobs;
    // We gave up on the node, and it still runs our old jobs.
    if (session?.openEpoch && !member.link) member.send({ type: 'hello' });
    if (node.draining) this.markDraining(member);
    else if (!known) this.#recount();
    this.#listener.refreshed();
  }

  #admit(report: Member['report']): Member {
    const watch = this.#peer.detector.watch(report.id, {
      patience: this.#peer.world.timing.failureDetectionTimeout,
      isUrgent: () => member.placements.size > 0,
      peerIs: (state) => this.#memberIs(member, state),
    });
    const member: Member = new Member(report, watch, this.#openLink);
    this.#members.set(report.id, member);
    return member;
  }

  readonly #openLink = (member: Member): Link<ToNode> =>
    this.#peer.openLink(member.node.id, ++this.#lastEpoch, toOriginBatch, (message) =>
      this.#listener.received(member, message),
    );

  #memberIs(member: Member, state: PeerState): void {
    if (state === 'left') {
      this.#remove(member.node.id, 'lost');
      return;
    }
    this.#recount();
    if (state === 'suspected') this.#listener.departed(member, 'suspected');
    if (state === 'alive') this.#listener.refreshed();
  }

  #remove(nodeId: string, how: Departure): void {
    const member = this.#members.get(nodeId);
    if (!member) return;
    this.#members.delete(nodeId);
    this.#departed.set(nodeId, false);
    this.#peer.detector.unwatch(nodeId);
    member.link?.close();
    this.#recount();
    this.#listener.departed(member, how);
  }

  #recount(): void {
    const before = new Set(this.live);
    const after = new Set(this.all().filter((member) => member.isLive));
    const left = this.live.filter((member) => !after.has(member));
    const joined = [...after].filter((member) => !before.has(member));
    if (left.length + joined.length === 0) return;
    this.live = [...after];
    this.version++;
    for (const { node } of left) this.#report('node.left', node);
    for (const { node } of joined) this.#report('node.joined', node);
    this.#listener.changed();
  }

  #report(type: 'node.joined' | 'node.left', node: GridNode): void {
    this.#peer.world.log.info({ nodeId: node.id, nodeName: node.name }, type.replace('.', ' '));
    this.#events.emit({ type, node });
  }
}
