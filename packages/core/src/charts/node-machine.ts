import { setup } from 'xstate';

export interface NodeChartContext {
  /** How long running jobs may go on once a drain begins. */
  readonly drainTimeout: number;
  /** How long origins get to acknowledge more of the node's last messages. */
  readonly farewellTimeout: number;
}

export type NodeChartEvent = {
  readonly type: 'READY' | 'DRAIN' | 'STOP' | 'IDLE' | 'DELIVERING' | 'ACKNOWLEDGED' | 'CLOSED' | 'KILL';
};

/** A node's life, as the node lives it. */
export const nodeMachine = setup({
  types: { context: {} as NodeChartContext, input: {} as NodeChartContext, events: {} as NodeChartEvent },
  delays: {
    drainTimeout: ({ context }) => context.drainTimeout,
    farewellTimeout: ({ context }) => context.farewellTimeout,
  },
}).createMachine({
  id: 'node',
  context: ({ input }) => input,
  initial: 'starting',
  on: { KILL: '.stopped' },
  states: {
    starting: {
      description: 'Its executors load the task module.',
      on: { READY: 'serving', DRAIN: 'closing', STOP: 'closing' },
    },
    serving: {
      description: 'Takes jobs.',
      on: { DRAIN: 'draining', STOP: 'interrupting' },
    },
    draining: {
      description: 'Hands back waiting jobs, and lets running ones finish.',
      on: { IDLE: 'leaving', STOP: 'interrupting' },
      after: { drainTimeout: 'interrupting' },
    },
    interrupting: {
      description: 'Aborts the jobs that still run.',
      on: { IDLE: 'leaving' },
    },
    leaving: {
      description: 'Waits until origins have its last results, for as long as bytes move.',
      on: { ACKNOWLEDGED: 'closing', DELIVERING: { target: 'leaving', reenter: true } },
      after: { farewellTimeout: 'closing' },
    },
    closing: {
      description: 'Says goodbye, and tears down its executors.',
      on: { CLOSED: 'stopped' },
    },
    stopped: { type: 'final' },
  },
});
