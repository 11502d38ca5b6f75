import type { GridNode, JobToPlace, Needs } from '@rekindle/core';
import type { RemoteNode } from '../membership/remote-node.js';
import type { Booking } from '../membership/tickets.js';
import { JobCost, SLOT_COST } from './job-cost.js';
import type { RestingNodes } from './resting-nodes.js';
import type { EligibleNodes, Topology } from './topology.js';

/** The most jobs that one origin leaves with one node, however tiny they are. */
const MOST_JOBS_ON_A_NODE = 8192;
const QUEUED_PER_SLOT = 256;
/** A node that orders its list, or has jobs with needs, goes through all of it for each start. */
const MOST_QUEUED = 1024;

/** How many slots' worth of jobs `map` may give a node. The rest wait on the origin. */
export function queueDepthOf({ report }: RemoteNode): number {
  return Math.min(Math.max(1, report.slots) * QUEUED_PER_SLOT, report.slots + MOST_QUEUED);
}

/** For one more job, after `jobs` others that together have this `cost`. */
function hasRoomAhead({ tickets, report, stalled, link }: RemoteNode, jobs = 0, cost = 0): boolean {
  // Jobs that waited for a slow link could not be recalled for an idle node.
  if (stalled || link?.isBusy) return false;
  return tickets.pacedCost + cost < report.slots * SLOT_COST && tickets.pacedJobs + jobs < MOST_JOBS_ON_A_NODE;
}

/**
 * Which nodes have room for the one-slot jobs of one task class. All of its runs share this. Jobs with `needs` have a
 * lane instead, which answers the same questions.
 */
export class Capacity {
  readonly hasNeeds: boolean = false;
  readonly cost: JobCost;
  readonly resting: RestingNodes;
  readonly #topology: Pick<Topology, 'current'>;
  /** Jobs in a row mostly cost the same, and then share this. */
  #lastBooking: Booking = { cost: 0, isQueued: false, laned: undefined };

  constructor(topology: Pick<Topology, 'current'>, resting: RestingNodes, cost = new JobCost()) {
    this.#topology = topology;
    this.resting = resting;
    this.cost = cost;
  }

  get eligible(): EligibleNodes {
    return this.#topology.current;
  }

  isFull(needs: Needs | undefined): boolean {
    return !this.eligible.remotes.some((remote) => this.hasRoomOn(remote, needs));
  }

  hasRoomOn(remote: RemoteNode, needs?: Needs): boolean {
    // Each job that a crowded node rejected would make room for another, until all of `split` was failing over.
    if (remote.state !== 'alive' || (remote.refuses && this.isCrowded(remote, needs))) return false;
    if (this.resting.isFailing(remote.node)) return this.hasUndealtRoom(remote, needs) && !this.isResting(remote.node);
    return this.hasUndealtRoom(remote, needs) || (!this.hasNeeds && hasRoomAhead(remote));
  }

  /** Whether `count` jobs of this `cost` could all be sent ahead to a node that nothing else is known to hold up. */
  hasRoomForRow(remote: RemoteNode, count: number, cost: number): boolean {
    if (remote.state !== 'alive' || this.isCrowded(remote) || this.resting.isFailing(remote.node)) return false;
    return !this.hasUndealtRoom(remote) && hasRoomAhead(remote, count, count * cost);
  }

  /** Whether the node has room that this origin has not dealt out. */
  hasUndealtRoom({ tickets, report }: RemoteNode, _needs?: Needs): boolean {
    return tickets.pacedJobs < report.slots;
  }

  /** Whether a job that the node has room for would only be sent ahead. */
  isAheadOn(remote: RemoteNode): boolean {
    return !this.hasNeeds && !this.hasUndealtRoom(remote);
  }

  /** Whether a job that is meant for this very node may join its waiting list. */
  hasRoomInQueue(remote: RemoteNode, _needs?: Needs): boolean {
    const { queuedCost, plainJobs } = remote.tickets;
    return (
      queuedCost < queueDepthOf(remote) * SLOT_COST && plainJobs < Math.max(MOST_JOBS_ON_A_NODE, remote.report.slots)
    );
  }

  /** Whether a job sent now would start at once. */
  isIdle(remote: RemoteNode, _needs?: Needs): boolean {
    return remote.hasIdleSlot;
  }

  /** Whether a job sent now would have to wait behind work that this origin does not pace with it. */
  isCrowded(remote: RemoteNode, _needs?: Needs): boolean {
    const { foreignSlots, tickets } = remote;
    return (foreignSlots > 0 || tickets.queuedCost > 0 || tickets.lanedSlots > 0) && !remote.hasIdleSlot;
  }

  isResting(node: GridNode): boolean {
    return this.resting.isResting(node, this.eligible.nodes);
  }

  /** Those of `remotes` with room, and of those the ones where a job would not queue behind others' work. */
  freeAmong(remotes: readonly RemoteNode[], needs: Needs | undefined): readonly GridNode[] {
    const { eligible } = this;
    const isBest = (remote: RemoteNode): boolean => this.hasRoomOn(remote, needs) && !this.isCrowded(remote, needs);
    if (remotes === eligible.remotes && remotes.every(isBest)) return eligible.nodes;
    const free = remotes.filter((remote) => this.hasRoomOn(remote, needs));
    const uncrowded = free.filter((remote) => !this.isCrowded(remote, needs));
    return (uncrowded.length > 0 ? uncrowded : free).map(({ node }) => node);
  }

  /** The eligible nodes on which a job would start at once. */
  idle(needs: Needs | undefined): RemoteNode[] {
    return this.eligible.remotes.filter((remote) => this.isIdle(remote, needs) && this.hasRoomOn(remote, needs));
  }

  bookingFor({ argBytes }: Pick<JobToPlace, 'argBytes' | 'needs'>, remote: RemoteNode, isQueued: boolean): Booking {
    const cost = this.cost.of(argBytes, remote.roundTripMs);
    const last = this.#lastBooking;
    if (last.cost !== cost || last.isQueued !== isQueued) this.#lastBooking = { cost, isQueued, laned: undefined };
    return this.#lastBooking;
  }
}
