import { and, assign, fromPromise, setup } from 'xstate';
import { type GridError, messageOf } from '../errors.js';
import { failoverRefused, type JobStory, policyFailed } from '../job-errors.js';
import type { GridNode } from '../job-result.js';
import type { FailoverInput, FailoverLogic } from '../spi.js';

/** What the job's chart may ask about the job and the grid. */
export interface JobSituation extends JobStory {
  readonly policyTimeout: number;
  /** Whether the last attempt ended in a steal. */
  readonly stolen: boolean;
  /** How many times in a row nodes have rejected the job. */
  readonly rejections: number;
  /** Whether the policy has anything to decide: there is a node, or it refuses regardless. */
  canAskPolicy(): boolean;
  policyInput(): FailoverInput;
  /** `just-left` is a node that the policy was offered, and `gone` one that had left before. */
  standingOf(answer: unknown): 'live' | 'just-left' | 'gone' | 'unknown';
}

export interface JobChartContext {
  readonly job: () => JobSituation;
  /** What the policy last answered. */
  readonly answer?: unknown;
  readonly staleAnswers?: number;
  readonly error?: GridError;
}

export type JobChartEvent = {
  readonly type:
    | 'DISPATCH'
    | 'RETURN'
    | 'ACCEPT'
    | 'SKIP'
    | 'FAIL'
    | 'FAILOVER'
    | 'BACK_UP'
    | 'COPY_LOST'
    | 'NODES_CHANGED'
    | 'CANCEL';
};

const MOST_STALE_ANSWERS = 5;
const FIRST_BACK_OFF = 10;
const LONGEST_BACK_OFF = 1000;

function describeBadAnswer({ job, answer }: JobChartContext): string {
  const fix = 'It must output a node from its topology, or null to refuse.';
  if (answer === undefined) return `gave no output. ${fix} A machine needs output at its root.`;
  const { name, id } = answer as Partial<GridNode>;
  const named = JSON.stringify(messageOf(name ?? id ?? answer));
  const known = job().standingOf(answer) === 'gone';
  return `${known ? `kept naming ${named}, which has left` : `named an unknown node, ${named}`}. ${fix}`;
}

/**
 * One job, on its origin. The path from `pending` to `done` has no guards or actions, so that a
 * virtual actor can take it.
 */
export const jobMachine = setup({
  types: { context: {} as JobChartContext, input: {} as JobChartContext, events: {} as JobChartEvent },
  actors: {
    /** Replaced with the task's own policy by `provide`. */
    policy: fromPromise<GridNode | null, FailoverInput>(async () => null) as unknown as FailoverLogic,
  },
  guards: {
    canAskPolicy: ({ context }) => context.job().canAskPolicy(),
    declinedSteal: ({ context }) => context.answer === null && context.job().stolen,
    refused: ({ context }) => context.answer === null,
    namedLiveNode: ({ context }) => context.job().standingOf(context.answer) === 'live',
    namedNodeThatRejectedIt: ({ context: { job, answer } }) =>
      job().rejections > 0 &&
      job().attempts.some(
        ({ cause, node }) => cause === 'rejected' && node.id === (answer as GridNode | undefined)?.id,
      ),
    namedNodeThatJustLeft: ({ context }) => context.job().standingOf(context.answer) === 'just-left',
    namedDepartedNode: ({ context: { job, answer, staleAnswers = 0 } }) =>
      job().standingOf(answer) === 'gone' && staleAnswers < MOST_STALE_ANSWERS,
  },
  actions: {
    countStaleAnswer: assign({ staleAnswers: ({ context }) => (context.staleAnswers ?? 0) + 1 }),
    blamePolicy: assign({
      error: ({ context }, { fault, cause }: { fault: string; cause?: unknown }) =>
        policyFailed(context.job(), fault, cause),
    }),
  },
  delays: {
    policyTimeout: ({ context }) => context.job().policyTimeout,
    backOff: ({ context }) => Math.min(LONGEST_BACK_OFF, FIRST_BACK_OFF * 2 ** (context.job().rejections - 1)),
  },
}).createMachine({
  id: 'job',
  context: ({ input }) => input,
  initial: 'pending',
  on: { CANCEL: '.cancelled' },
  states: {
    pending: {
      description: 'Waits for a node with room.',
      on: { DISPATCH: 'dispatched' },
    },
    dispatched: {
      description: 'Waits or runs on a node.',
      on: {
        ACCEPT: 'done',
        SKIP: 'skipped',
        FAIL: 'failed',
        FAILOVER: 'awaitingNodes',
        RETURN: 'pending',
        BACK_UP: 'racing',
      },
    },
    racing: {
      description: 'Runs on two nodes. The first value wins.',
      on: { COPY_LOST: 'dispatched' },
    },
    awaitingNodes: {
      description: 'Has failed, and there is no node to offer the policy.',
      always: { guard: 'canAskPolicy', target: 'failingOver' },
      on: { NODES_CHANGED: { guard: 'canAskPolicy', target: 'failingOver' } },
    },
    failingOver: {
      description: "Asks the task's failover policy.",
      invoke: {
        id: 'policy',
        src: 'policy',
        input: ({ context }) => context.job().policyInput(),
        onDone: { target: 'checkingAnswer', actions: assign({ answer: ({ event }) => event.output }) },
        onError: {
          target: 'failed',
          actions: {
            type: 'blamePolicy',
            params: ({ event }) => ({ fault: `threw: ${messageOf(event.error)}`, cause: event.error }),
          },
        },
      },
      after: {
        policyTimeout: {
          target: 'failed',
          actions: {
            type: 'blamePolicy',
            params: ({ context }) => ({
              fault: `gave no answer within ${context.job().policyTimeout} ms. Make it finish, or raise policyTimeout.`,
            }),
          },
        },
      },
    },
    checkingAnswer: {
      always: [
        { guard: 'declinedSteal', target: 'pending' },
        {
          guard: 'refused',
          target: 'failed',
          actions: assign({ error: ({ context }) => failoverRefused(context.job()) }),
        },
        { guard: 'namedNodeThatJustLeft', target: 'awaitingNodes' },
        { guard: 'namedDepartedNode', target: 'awaitingNodes', actions: 'countStaleAnswer' },
        { guard: and(['namedLiveNode', 'namedNodeThatRejectedIt']), target: 'backingOff' },
        { guard: 'namedLiveNode', target: 'rerouted' },
        {
          target: 'failed',
          actions: { type: 'blamePolicy', params: ({ context }) => ({ fault: describeBadAnswer(context) }) },
        },
      ],
    },
    backingOff: {
      description: 'Waits before returning to a node that rejected it.',
      after: { backOff: [{ guard: 'namedLiveNode', target: 'rerouted' }, { target: 'awaitingNodes' }] },
    },
    rerouted: {
      description: 'Has a new node.',
      on: { DISPATCH: 'dispatched' },
    },
    done: { type: 'final' },
    skipped: { type: 'final' },
    failed: { type: 'final' },
    cancelled: { type: 'final' },
  },
});
