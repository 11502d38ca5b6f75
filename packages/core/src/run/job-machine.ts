import { type AnyEventObject, and, assign, type EventObject, fromPromise, setup } from 'xstate';
import { directCalls } from '../charts/chart.js';
import { type GridError, messageOf } from '../errors.js';
import { failoverRefused, type JobStory, noNodeFits, policyFailed } from '../job-errors.js';
import type { GridNode } from '../job-result.js';
import type { FailoverInput, FailoverLogic } from '../spi.js';
import type { DropEvent, FailureEvent, JobEvent, ReturnEvent, SentAttempt, ValueEvent, Verdict } from './job-events.js';

/** `just-left` is a node that the policy was offered, and `gone` one that had left before. */
export type NodeStanding = 'live' | 'just-left' | 'gone' | 'unknown';

/** What the job's chart may ask about the job. */
export interface JobSituation extends JobStory {
  readonly policyTimeout: number;
  /** In ms. With `Infinity` it waits without limit. */
  readonly topologyWait: number;
  /** Whether its task has nodes, and none has what this job needs. */
  readonly isOversized: boolean;
  /** Completes "It needs …". */
  explainUnmet(): string;
  /** Why the policy is being asked. A job that was stolen or handed back has done nothing wrong. */
  readonly reasonToMove: 'failed' | 'stolen' | 'handed-back';
  /** The node that the policy last chose. */
  readonly destination: GridNode | undefined;
  /** How many times in a row nodes have rejected the job. */
  readonly rejections: number;
  readonly hadBackup: boolean;
  /** Asks `result()`, once for each event. */
  verdictOn(event: ValueEvent | FailureEvent): Verdict;
  /** Whether the policy has anything to decide: there is a node, or it refuses regardless. */
  canAskPolicy(): boolean;
  policyInput(): FailoverInput;
  standingOf(answer: unknown): NodeStanding;
}

/** What the job's chart may tell the job to do. */
export interface JobActions {
  beginAttempt(attempt: SentAttempt): void;
  acceptValue(event: ValueEvent): void;
  discardValue(event: ValueEvent): void;
  recordFailure(event: ValueEvent | FailureEvent): void;
  recordLostCopy(event: FailureEvent): void;
  recordReturn(event: ReturnEvent): void;
  recordDrop(event: DropEvent): void;
  requestBackup(): void;
  reroute(node: GridNode): void;
  forgetFailures(): void;
}

export interface JobChartContext {
  readonly job: () => JobSituation & JobActions;
  /** What the policy last answered. */
  readonly answer?: unknown;
  readonly staleAnswers?: number;
  readonly error?: GridError;
}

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

/** What the guard and action of the policy's `onDone` are given. */
type Answer = AnyEventObject & { readonly output?: unknown };

const call = directCalls<JobChartContext, EventObject, JobSituation & JobActions>(({ job }) => job());
const verdictIs = (one: Verdict, other: Verdict) =>
  call((job, event: ValueEvent | FailureEvent) => {
    const verdict = job.verdictOn(event);
    return verdict === one || verdict === other;
  });

const parts = setup({
  types: { context: {} as JobChartContext, input: {} as JobChartContext, events: {} as JobEvent },
  actors: {
    /** Replaced with the task's own policy by `provide`. */
    policy: fromPromise<GridNode | null, FailoverInput>(async () => null) as unknown as FailoverLogic,
  },
  guards: {
    accepted: verdictIs('accept', 'finish'),
    unwanted: verdictIs('skip', 'finish'),
    failsOver: verdictIs('failover', 'unjudged'),
    placedByPolicy: call((job) => job.destination !== undefined),
    hadNoBackup: call((job) => !job.hadBackup),
    isOversized: call((job) => job.isOversized),
    fitsSomeNode: call((job) => !job.isOversized),
    waitIsLimited: ({ context }) => Number.isFinite(context.job().topologyWait),
    canAskPolicy: call((job) => job.canAskPolicy()),
    namedWillingNode: call((job, { output }: Answer) => job.rejections === 0 && job.standingOf(output) === 'live'),
    refused: ({ context }) => context.answer === null,
    stolenFromBalancer: ({ context: { job } }) => job().reasonToMove === 'stolen' && !job().destination,
    mayStay: ({ context: { job } }) =>
      job().reasonToMove === 'stolen' ||
      (job().reasonToMove === 'handed-back' && job().standingOf(job().destination) === 'live'),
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
    beginAttempt: call((job, { attempt }: Extract<JobEvent, { type: 'DISPATCH' }>) => job.beginAttempt(attempt)),
    acceptValue: call((job, event: ValueEvent) => job.acceptValue(event)),
    discardValue: call((job, event: ValueEvent) => job.discardValue(event)),
    recordFailure: call((job, event: ValueEvent | FailureEvent) => job.recordFailure(event)),
    recordLostCopy: call((job, event: FailureEvent) => job.recordLostCopy(event)),
    recordReturn: call((job, event: ReturnEvent) => job.recordReturn(event)),
    recordDrop: call((job, event: DropEvent) => job.recordDrop(event)),
    requestBackup: call((job) => job.requestBackup()),
    forgetFailures: call((job) => job.forgetFailures()),
    takeChoice: call((job, { output }: Answer) => job.reroute(output as GridNode)),
    takeAnswer: ({ context }) => context.job().reroute(context.answer as GridNode),
    countStaleAnswer: assign({ staleAnswers: ({ context }) => (context.staleAnswers ?? 0) + 1 }),
    blameNeeds: assign({ error: ({ context: { job } }) => noNodeFits(job(), job().explainUnmet()) }),
    blamePolicy: assign({
      error: ({ context }, { fault, cause }: { fault: string; cause?: unknown }) =>
        policyFailed(context.job(), fault, cause),
    }),
  },
  delays: {
    policyTimeout: ({ context }) => context.job().policyTimeout,
    topologyWait: ({ context: { job } }) => (Number.isFinite(job().topologyWait) ? job().topologyWait : 0),
    backOff: ({ context }) => Math.min(LONGEST_BACK_OFF, FIRST_BACK_OFF * 2 ** (context.job().rejections - 1)),
  },
});

const DISPATCH = { target: 'dispatched', actions: 'beginAttempt' } as const;
const TAKE_ANSWER = { guard: 'namedLiveNode', target: 'rerouted', actions: 'takeAnswer' } as const;
const GIVE_UP = { target: 'failed', actions: 'recordDrop' } as const;
const NO_NODE_CAME = { topologyWait: { guard: 'waitIsLimited', target: 'failed', actions: 'blameNeeds' } } as const;
const ACCEPTED = { guard: 'accepted', target: 'done', actions: 'acceptValue' } as const;
const UNWANTED = { guard: 'unwanted', target: 'skipped', actions: 'discardValue' } as const;

/**
 * How an attempt's outcome moves a job. A job that is not on a node can get one too: from a journal, or because the
 * node that `map` chose has left.
 */
const OUTCOMES = {
  VALUE: [
    ACCEPTED,
    UNWANTED,
    { guard: 'failsOver', target: 'awaitingNodes', actions: 'recordFailure' },
    { target: 'failed' },
  ],
  FAILURE: [
    { guard: 'failsOver', target: 'awaitingNodes', actions: 'recordFailure' },
    { guard: 'unwanted', target: 'skipped', actions: 'recordFailure' },
    { target: 'failed', actions: 'recordFailure' },
  ],
} as const;

/** One job, on its origin. Until it needs a timer or a policy that may wait, a virtual actor takes its transitions. */
export const jobMachine = parts.createMachine({
  id: 'job',
  context: ({ input }) => input,
  initial: 'pending',
  on: {
    CANCEL: { target: '.cancelled', actions: 'recordDrop' },
    SKIP: { target: '.skipped', actions: 'recordDrop' },
  },
  states: {
    pending: {
      description: 'Waits for a node with room.',
      on: { DISPATCH, NODES_CHANGED: { guard: 'isOversized', target: 'oversized' }, ...OUTCOMES },
    },
    oversized: {
      description: 'Needs more resources than any node has.',
      on: { NODES_CHANGED: { guard: 'fitsSomeNode', target: 'pending' } },
      after: NO_NODE_CAME,
    },
    dispatched: {
      description: 'Waits or runs on a node.',
      on: {
        ...OUTCOMES,
        RETURN: [
          { guard: 'placedByPolicy', target: 'awaitingNodes', actions: 'recordReturn' },
          { target: 'pending', actions: 'recordReturn' },
        ],
        OVERDUE: { guard: 'hadNoBackup', actions: 'requestBackup' },
        DISPATCH: { ...DISPATCH, target: 'racing' },
      },
    },
    racing: {
      description: 'Runs on two nodes. The first accepted value wins, and if one copy fails the other carries on.',
      on: {
        VALUE: [
          ACCEPTED,
          UNWANTED,
          { guard: 'failsOver', target: 'dispatched', actions: 'recordFailure' },
          { target: 'failed' },
        ],
        FAILURE: { target: 'dispatched', actions: 'recordLostCopy' },
        RETURN: { target: 'dispatched', actions: 'recordReturn' },
      },
    },
    awaitingNodes: {
      description: 'Needs its policy, and there is no node to offer it.',
      always: [
        { guard: 'canAskPolicy', target: 'failingOver' },
        { guard: 'isOversized', target: 'outgrown' },
      ],
      on: {
        NODES_CHANGED: [
          { guard: 'canAskPolicy', target: 'failingOver' },
          { guard: 'isOversized', target: 'outgrown' },
        ],
        RETRY: { target: 'pending', actions: 'forgetFailures' },
        DISPATCH,
        GIVE_UP,
        ...OUTCOMES,
      },
    },
    outgrown: {
      description: 'Needs its policy, and its next attempt needs more resources than any node has.',
      on: { NODES_CHANGED: { guard: 'fitsSomeNode', target: 'awaitingNodes' } },
      after: NO_NODE_CAME,
    },
    failingOver: {
      description: "Asks the task's failover policy.",
      invoke: {
        id: 'policy',
        src: 'policy',
        input: call((job) => job.policyInput()),
        onDone: [
          { guard: 'namedWillingNode', target: 'rerouted', actions: 'takeChoice' },
          { target: 'checkingAnswer', actions: assign({ answer: ({ event }) => event.output }) },
        ],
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
        { guard: and(['refused', 'stolenFromBalancer']), target: 'pending' },
        { guard: and(['refused', 'mayStay']), target: 'rerouted' },
        {
          guard: 'refused',
          target: 'failed',
          actions: assign({ error: ({ context }) => failoverRefused(context.job()) }),
        },
        { guard: 'namedNodeThatJustLeft', target: 'awaitingNodes' },
        { guard: 'namedDepartedNode', target: 'awaitingNodes', actions: 'countStaleAnswer' },
        { guard: and(['namedLiveNode', 'namedNodeThatRejectedIt']), target: 'backingOff' },
        TAKE_ANSWER,
        {
          target: 'failed',
          actions: { type: 'blamePolicy', params: ({ context }) => ({ fault: describeBadAnswer(context) }) },
        },
      ],
    },
    backingOff: {
      description: 'Waits before returning to a node that rejected it.',
      after: { backOff: [TAKE_ANSWER, { target: 'awaitingNodes' }] },
    },
    rerouted: {
      description: 'Waits for room on the node that its policy chose.',
      on: { DISPATCH, RETURN: { target: 'awaitingNodes', actions: 'recordReturn' } },
    },
    done: { type: 'final' },
    skipped: { type: 'final' },
    failed: { type: 'final' },
    cancelled: { type: 'final' },
  },
});
