import type { GridNode, NodeReport } from '@rekindle/core';
import type { Peer } from '../peer/peer.js';
import { RELEASE } from '../support/release.js';
import { answerAttemptCounts } from './attempt-counts.js';
import { foreignLoad } from './foreign-load.js';
import { listJobs } from './job-listing.js';
import type { NodeState } from './local-node.js';
import type { NodeParts } from './node-parts.js';

type AnnouncedNode = GridNode & { readonly state: NodeState };
type ReportedParts = Omit<NodeParts, 'custody' | 'coordinator'>;

/** Tells the grid how a node stands, and answers questions about its jobs. */
export class Announcer {
  readonly #peer: Peer;
  readonly #node: AnnouncedNode;
  readonly #parts: ReportedParts;
  readonly #startedAt: number;

  constructor(peer: Peer, node: AnnouncedNode, parts: ReportedParts) {
    this.#peer = peer;
    this.#node = node;
    this.#parts = parts;
    this.#startedAt = peer.world.clock.now();
    peer.on('discover', (_, originId) => this.announce(originId));
    answerAttemptCounts(peer, parts.held, parts.dispatcher);
    peer.on('query-jobs', (query, from) => {
      const jobs = listJobs(query, parts.held.all(), parts.reports, peer.world.clock.now());
      peer.tell(from, { type: 'job-reports', request: query.request, jobs });
    });
  }

  report(): NodeReport {
    const { id, name, attributes } = this.#node;
    const { slots, running, resources, waiting, draining } = this.#parts.dispatcher;
    const tasks = this.#parts.pool.catalog.map((task) => ({ name: task.name, version: task.version }));
    return {
      id,
      name,
      attributes,
      draining,
      tasks,
      slots,
      // Without the noise of binary fractions.
      running: Number(running.toFixed(6)),
      resources: resources.declared,
      resourcesInUse: resources.inUse,
      onlyWaiting: this.#parts.slotWatch.onlyWaiting,
      waiting,
      ...this.#parts.reports.counts,
      startedAt: this.#startedAt,
      release: RELEASE,
    };
  }

  /** To one origin that asked, or to all. */
  announce(originId?: string): void {
    const { held, sessions, pool, dispatcher, stealing } = this.#parts;
    const { state } = this.#node;
    if (state === 'starting' || (state === 'closing' && !dispatcher.draining)) return;
    const [node, steals] = [this.report(), stealing !== undefined];
    if (originId === undefined) {
      this.#peer.notify(this.#peer.world.subjects.origins, { type: 'announce', node, steals });
      return;
    }
    const open = sessions.get(originId);
    // Without an executor it is as good as full, and origins then take their jobs elsewhere.
    const blockedSlots = pool.takesJobs ? 0 : dispatcher.slots;
    const { foreignJobs, foreignNeeds } = foreignLoad(held, open, dispatcher.hasJobsWithNeeds);
    const session = {
      openEpoch: open?.link.epoch ?? 0,
      closedEpoch: sessions.closedEpoch(originId),
      foreignJobs: foreignJobs + blockedSlots,
      foreignNeeds,
    };
    this.#peer.tell(originId, { type: 'announce', node, steals, session });
  }
}
