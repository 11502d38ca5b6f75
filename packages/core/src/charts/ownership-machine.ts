import { setup } from 'xstate';

export type OwnershipChartEvent = {
  readonly type:
    | 'CLAIMED'
    | 'OUTBID'
    | 'FOUND_ENDED'
    | 'RUN_ENDED'
    | 'RELEASE'
    | 'FENCED'
    | 'FORGOTTEN'
    | 'STORE_FAILED'
    | 'STORED';
};

/** One process's time as the owner of a durable task. */
export const ownershipMachine = setup({ types: { events: {} as OwnershipChartEvent } }).createMachine({
  id: 'ownership',
  initial: 'claiming',
  states: {
    claiming: {
      description: 'Appends a claim to the journal. Of several, one succeeds.',
      on: {
        CLAIMED: 'running',
        OUTBID: 'outbid',
        FOUND_ENDED: 'tidying',
        RELEASE: 'releasing',
        STORE_FAILED: 'requeueing',
      },
    },
    running: {
      description: 'Replays the journal, takes over the attempts on nodes, and runs the task.',
      on: {
        RUN_ENDED: 'concluding',
        RELEASE: 'releasing',
        FENCED: 'deposed',
        STORE_FAILED: 'requeueing',
        FORGOTTEN: 'requeueing',
      },
    },
    concluding: {
      description: "Stores the last outcomes, and the task's output or error.",
      on: { STORED: 'tidying', FENCED: 'deposed', STORE_FAILED: 'requeueing' },
    },
    tidying: {
      description: "Cancels subtasks that still run. Removes the task's work, or keeps it for a retry.",
      on: { STORED: 'ended', STORE_FAILED: 'ended' },
    },
    releasing: {
      description: 'Leaves its attempts running, and stores what it has.',
      on: { STORED: 'released', FENCED: 'deposed', STORE_FAILED: 'released' },
    },
    requeueing: {
      description:
        'Cannot write, as when the store is full, or was away for so long that nodes gave it up. Puts the task back in the queue once it can.',
      on: { STORED: 'requeued', RELEASE: 'released' },
    },
    ended: { type: 'final' },
    released: { type: 'final', description: 'Nodes take the task when this process says goodbye.' },
    requeued: { type: 'final' },
    outbid: { type: 'final' },
    deposed: { type: 'final', description: 'Another owner has claimed the task.' },
  },
});
