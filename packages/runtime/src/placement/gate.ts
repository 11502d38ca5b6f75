import type { JobToPlace } from '@rekindle/core';
import type { RemoteNode } from '../membership/remote-node.js';
import type { Booking } from '../membership/tickets.js';
import type { Capacity } from './capacity.js';
import { SLOT_COST } from './job-cost.js';

/** Who chose the node. A stolen job's node is chosen by its policy. */
export type Chooser = JobToPlace['chooser'] | 'backup';

/** What the gate needs of a run's limits. */
export interface GatePermits {
  /** It is in line for a permit, and takes stock again once it has one. */
  readonly isWaiting: boolean;
  /** Says whether it has the permits for one more job. If not, it gets in line. */
  reserve(): boolean;
  unreserve(): void;
  /** Jobs keep their permits in a node's waiting list, so only a few may be there. */
  mayQueueOn(remote: RemoteNode): boolean;
}

/** What the gate needs of a run. */
export interface GatedRun {
  /** Whether `maxConcurrentJobs` allows one more job. */
  readonly isUnderCap: boolean;
  /** Whether it has a `maxConcurrentJobs`. */
  readonly isCapped: boolean;
  /** Only a run with a `rateLimit` or a `concurrencyLimit` has them. */
  readonly permits?: GatePermits | undefined;
  /** `isAhead` if the node's slots are taken, and the job is sent only to hide the round trip. */
  start(job: JobToPlace, remote: RemoteNode, booking: Booking, isAhead: boolean): void;
}

const SMALL_JOB = { argBytes: 0, needs: undefined };

/** Every attempt starts here, whoever chose its node. So this is the one place for a limit on starts. */
export class Gate {
  readonly #capacity: Capacity;
  readonly #run: GatedRun;

  constructor(capacity: Capacity, run: GatedRun) {
    this.#capacity = capacity;
    this.#run = run;
  }

  hasRoom(job: JobToPlace, remote: RemoteNode, chooser: Chooser): boolean {
    const capacity = this.#capacity;
    const needs = capacity.hasNeeds ? job.needs : undefined;
    if ((chooser === 'map' || chooser === 'policy') && this.#run.permits?.mayQueueOn(remote) === false) return false;
    switch (chooser) {
      case 'balancer':
        return capacity.hasRoomOn(remote, needs);
      case 'map':
        return capacity.hasRoomInQueue(remote, needs);
      case 'policy':
        // Jobs that were rejected together would come back together, and be rejected again.
        return job.wasTurnedAway ? capacity.hasUndealtRoom(remote, needs) : capacity.hasRoomInQueue(remote, needs);
      case 'backup':
        return capacity.isIdle(remote, needs) && capacity.hasRoomOn(remote, needs);
    }
  }

  /** Starts the job on the node if it may start now, and says whether it did. */
  admit(job: JobToPlace, remote: RemoteNode, chooser: Chooser): boolean {
    // A job that fails over has kept its place under the cap.
    if ((chooser !== 'policy' && !this.#run.isUnderCap) || !this.hasRoom(job, remote, chooser)) return false;
    const { permits } = this.#run;
    if (permits && !permits.reserve()) return false;
    const booking = this.#capacity.bookingFor(job, remote, chooser === 'map');
    // A job that was sent ahead would keep its permits from one that could start.
    if (permits) this.#run.start(job, remote, booking.laned ? booking : { ...booking, cost: SLOT_COST }, false);
    else this.#run.start(job, remote, booking, chooser === 'balancer' && this.#capacity.isAheadOn(remote));
    return true;
  }

  /** Admits the balancer's next `count` jobs at once, to be sent ahead, if nothing but the node's room could stop one. They must be small. */
  admitRow(remote: RemoteNode, count: number): Booking | undefined {
    const capacity = this.#capacity;
    if (this.#run.isCapped || this.#run.permits || capacity.hasNeeds) return undefined;
    const booking = capacity.bookingFor(SMALL_JOB, remote, false);
    return capacity.hasRoomForRow(remote, count, booking.cost) ? booking : undefined;
  }
}
