import type { GridNode, NodeReport, nodeMachine } from '@rekindle/core';
import type { StateValueFrom } from 'xstate';

export type NodeState = StateValueFrom<typeof nodeMachine>;

/** A node that runs in this process. */
export interface LocalNode extends GridNode {
  readonly state: NodeState;
  /** Whether it has its connection to the broker now. */
  readonly connected: boolean;
  /** Why NATS does not let it back in, once that has gone on for `failureDetectionTimeout`. */
  readonly refusal: string | undefined;
  /** Its executors and its coordinator. */
  readonly pids: readonly number[];
  /** Resolves when it has stopped, by any means. Rejects if a fault stopped it. */
  readonly stopped: Promise<void>;
  report(): NodeReport;
  /** Hands back waiting jobs, gives running ones `drainTimeout` to finish, and stops. */
  drain(): Promise<void>;
  /** A drain that interrupts running jobs at once. */
  stop(): Promise<void>;
  /** Vanishes without a word, as if its process had been killed. */
  kill(): Promise<void>;
}
