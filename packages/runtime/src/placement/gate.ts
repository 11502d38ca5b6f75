import type { JobToPlace } from '@rekindle/core';
import type { RemoteNode } from '../membership/remote-node.js';
import type { Booking } from '../membership/tickets.js';
import { type Capacity, hasRoomInQueue, hasUndealtSlot } from './capacity.js';

/** Who chose the node. A stolen job's node is chosen by its policy. */
export type Chooser = JobToPlace['chooser'] | 'backup';

export interface Admission extends Booking {
  /** The node's slots are taken, and the job is sent only to hide the round trip. */
  readonly isAhead: boolean;
}

/** What the gate needs of a run. */
export interface GatedRun {
  /** Whether `maxConcurrentJobs` allows one more job. */
  readonly isUnderCap: boolean;
  start(job: JobToPlace, remote: RemoteNode, admission: Admission): void;
}

/** Every attempt starts here, whoever chose its node. So this is the one place for a limit on starts. */
export class Gate {
  readonly #capacity: Capacity;
  readonly #run: GatedRun;

  constructor(capacity: Capacity, run: GatedRun) {
    this.#capacity = capacity;
    this.#run = run;
  }

  hasRoom(job: JobToPlace, remote: RemoteNode, chooser: Chooser): boolean {
    switch (chooser) {
      case 'balancer':
        return this.#capacity.hasRoomOn(remote);
      case 'map':
        return hasRoomInQueue(remote);
      case 'policy':
        // Jobs that were rejected together would come back together, and be rejected again.
        return job.wasTurnedAway ? hasUndealtSlot(remote) : hasRoomInQueue(remote);
      case 'backup':
        return remote.hasIdleSlot && this.#capacity.hasRoomOn(remote);
    }
  }

  /** Starts the job on the node if it may start now, and says whether it did. */
  admit(job: JobToPlace, remote: RemoteNode, chooser: Chooser): boolean {
    // A job that fails over has kept its place under the cap.
    if ((chooser !== 'policy' && !this.#run.isUnderCap) || !this.hasRoom(job, remote, chooser)) return false;
    this.#run.start(job, remote, {
      cost: this.#capacity.cost.of(job.argBytes, remote.roundTripMs),
      isQueued: chooser === 'map',
      isAhead: chooser === 'balancer' && !hasUndealtSlot(remote),
    });
    return true;
  }
}
