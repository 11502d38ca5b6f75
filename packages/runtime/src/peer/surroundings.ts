import type { Clock, Random } from '@rekindle/core';
import type { Store, Subjects, Transport } from '@rekindle/protocol';
import type { Logger } from 'pino';

/** All that an origin or a node takes from outside. The simulator supplies a virtual set. */
export interface Surroundings {
  readonly clock: Clock;
  readonly random: Random;
  readonly log: Logger;
  readonly transport: Transport;
  readonly store: Store;
  readonly subjects: Subjects;
  readonly timing: Timing;
}

/** In ms. `GridOptions` describes each. */
export interface Timing {
  readonly failureDetectionTimeout: number;
  readonly topologyWait: number;
  readonly policyTimeout: number;
  readonly orphanTimeout: number;
  readonly drainTimeout: number;
  readonly abortGrace: number;
}

export const DEFAULT_TIMING: Timing = {
  failureDetectionTimeout: 5000,
  topologyWait: 10_000,
  policyTimeout: 60_000,
  orphanTimeout: 60_000,
  drainTimeout: 25_000,
  abortGrace: 1000,
};
