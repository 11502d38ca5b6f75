import type { Clock, GridNode } from '@rekindle/core';
import type { RemoteNode } from '../membership/remote-node.js';
import { JobCost, SLOT_COST } from './job-cost.js';
import { RestingNodes } from './resting-nodes.js';
import type { EligibleNodes, Topology } from './topology.js';

/** The most jobs that one origin leaves with one node, however tiny they are. */
const MOST_JOBS_ON_A_NODE = 8192;
/** How many slots' worth of jobs `map` may put in a node's waiting list. The rest wait on the origin. */
const QUEUE_DEPTH = 256;

/** Whether the node has a slot that this origin has not dealt out. */
export function hasUndealtSlot({ tickets, report }: RemoteNode): boolean {
  return tickets.pacedJobs < report.slots;
}

/** Whether a job that is meant for this very node may join its waiting list. */
export function hasRoomInQueue({ tickets, report }: RemoteNode): boolean {
  const slots = Math.max(1, report.slots);
  return tickets.queuedCost < slots * SLOT_COST * QUEUE_DEPTH && tickets.size < Math.max(MOST_JOBS_ON_A_NODE, slots);
}

/** Whether a job sent now would have to wait behind work that this origin does not pace. */
export function isCrowded(remote: RemoteNode): boolean {
  return (remote.foreignJobs > 0 || remote.tickets.queuedCost > 0) && !remote.hasIdleSlot;
}

function hasRoomAhead({ tickets, report, stalled, link }: RemoteNode): boolean {
  // Jobs that waited for a slow link could not be recalled for an idle node.
  if (stalled || link?.isBusy) return false;
  return tickets.pacedCost < report.slots * SLOT_COST && tickets.pacedJobs < MOST_JOBS_ON_A_NODE;
}

/** Which nodes have room for the jobs of one task class. All of its runs share this. */
export class Capacity {
  readonly cost = new JobCost();
  readonly resting: RestingNodes;
  readonly #topology: Pick<Topology, 'current'>;

  constructor(topology: Pick<Topology, 'current'>, clock: Pick<Clock, 'now'>) {
    this.#topology = topology;
    this.resting = new RestingNodes(clock);
  }

  get eligible(): EligibleNodes {
    return this.#topology.current;
  }

  get isFull(): boolean {
    return !this.eligible.remotes.some((remote) => this.hasRoomOn(remote));
  }

  hasRoomOn(remote: RemoteNode): boolean {
    if (remote.state !== 'alive') return false;
    if (!this.resting.isFailing(remote.node)) return hasUndealtSlot(remote) || hasRoomAhead(remote);
    return hasUndealtSlot(remote) && !this.isResting(remote.node);
  }

  isResting(node: GridNode): boolean {
    return this.resting.isResting(node, this.eligible.nodes);
  }

  /** Those of `remotes` with room, and of those the ones where a job would not queue behind others' work. */
  freeAmong(remotes: readonly RemoteNode[]): GridNode[] {
    const free = remotes.filter((remote) => this.hasRoomOn(remote));
    const uncrowded = free.filter((remote) => !isCrowded(remote));
    return (uncrowded.length > 0 ? uncrowded : free).map(({ node }) => node);
  }

  /** The eligible nodes on which a job would start at once. */
  idle(): RemoteNode[] {
    return this.eligible.remotes.filter((remote) => remote.hasIdleSlot && this.hasRoomOn(remote));
  }
}
